import { Contents } from '../../../src/changes/contents';
import { AgentSettings } from '../../../src/model/agent';
import { Catalog } from '../../../src/store/catalog';
import { put } from '../../../src/store/change';
import { Store } from '../../../src/store/store';
import { openOwner } from '../owner';
import { dist } from '../scratch';

const minute = 60_000;

/** A real owner on a store that holds task #41 as `tell` writes it, a minute for each step. Returns a connection. */
export async function seededDesk(tell, fields = {}) {
  const desk = await openOwner({ registered: false });
  await desk.stop();
  const { home, repo } = desk;
  const directory = home.store('shop');
  Catalog.open(home).save({
    id: 'shop',
    name: 'shop',
    root: repo,
    storeDirectory: directory,
    trusted: true,
    settings: AgentSettings.parse({}),
  });
  const hash = await new Contents(home.contents('shop')).write(Buffer.from('line\n'.repeat(200)));
  const version = { mode: 'file', size: 1000, hash };

  const changes = [];
  let now = Date.now() - 24 * 60 * minute;
  let runs = 0;
  const add = (kind, record) => {
    const whole = { id: `${kind}-${changes.length}`, taskId: 'task', ...record };
    changes.push(put(kind, whole));
    return whole;
  };

  add('task', {
    id: 'task',
    number: 41,
    title: 'Login redirect',
    titledBy: 'person',
    formerTitles: [],
    goal: 'Fix the login redirect.',
    notes: '',
    status: 'open',
    directory: repo,
    createdAt: now,
    touchedAt: Date.now(),
    ...fields,
  });
  tell({
    run(agent, more = {}) {
      const role = more.follows?.relation === 'review' ? 'review' : 'work';
      const run = add('run', {
        number: ++runs,
        agent,
        role,
        directory: repo,
        createdAt: (now += minute),
        toldUntil: now,
        ...more,
      });
      const session = add('session', { runId: run.id, state: 'stopped', createdAt: now, openedAt: now });
      return { ...run, sessionId: session.id, turns: 0 };
    },
    turn(run, text, { files = {}, ...outcome }) {
      const { id: runId, sessionId } = run;
      const startedAt = (now += minute);
      const after = { branch: run.worktree?.branch ?? 'fix/login' };
      const { id: turnId } = add('turn', {
        runId,
        sessionId,
        number: ++run.turns,
        state: 'completed',
        startedAt,
        endedAt: startedAt + 42_000,
        after,
        unseen: false,
        ...outcome,
      });
      add('message', { runId, turnId, channel: 'editor', text, state: 'delivered', sentAt: startedAt });
      for (const [path, [added, removed]] of Object.entries(files)) {
        add('file', {
          runId,
          turnId,
          path,
          before: removed ? version : undefined,
          after: version,
          binary: false,
          added,
          removed,
          marks: [],
        });
      }
    },
    finding: (author, reviewer, finding) =>
      add('finding', {
        runId: author.id,
        reviewerId: reviewer.id,
        anchor: hash,
        state: 'open',
        ticked: false,
        createdAt: now + 42_000,
        ...finding,
      }),
    revert: (run, path) =>
      add('revert', {
        runId: run.id,
        createdAt: (now += minute),
        files: [{ path, before: version, binary: false, added: 0, removed: 1, marks: [] }],
      }),
  });

  const store = await Store.create({ directory, backups: home.backups('shop'), dist, log: console });
  store.commit(changes);
  await store.close();
  await desk.start();
  return desk.connect();
}
