import { createHash } from 'node:crypto';
import { startGeneration } from '../../src/store/backups';
import { put } from '../../src/store/change';
import { formatAfter, migrations } from '../../src/store/migrations';
import { emptyImage } from '../../src/store/snapshot';

/**
 * Writes a store at `place` with tasks numbered 1 to `tasks` and 30 records for each, the same for the same
 * arguments. The tasks span the year before `now`; the newest tenth are open. Open it with `Store.open`.
 */
export async function realisticStore(
  place,
  tasks,
  { projectId = 'shop', root = '/shop', now = Date.now() } = {},
) {
  const year = 365 * 24 * 3600_000;
  const image = await emptyImage(place.dist, formatAfter(migrations));
  image.tables.apply([put('project', { id: projectId, name: 'shop', notes: '', createdAt: now - year })]);
  for (let number = 1; number <= tasks; number++) {
    const at = now - 3600_000 - Math.round((year * (tasks - number)) / tasks);
    const status = number > tasks * 0.9 ? 'open' : number % 5 === 0 ? 'archived' : 'done';
    image.tables.apply(realisticTask({ number, at, status, root }));
  }
  startGeneration(place, image);
  image.tables.close();
}

/** The 30 records of one task: itself, 2 runs, 2 sessions, 6 messages, 6 turns, 11 files, an approval and a finding. */
export function realisticTask({ number, at, status = 'open', root = '/shop' }) {
  let state = number;
  const random = (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
  const any = (list) => list[random(list.length)];
  const hash = () =>
    createHash('sha256')
      .update(`${number}/${random(2 ** 32)}`)
      .digest('hex');
  const newId = () => hash().slice(0, 20);
  const phrase = () => `${any(verbs)} the ${any(areas)} ${any(things)}`;
  const prose = (sentences) =>
    Array.from({ length: sentences }, () => `${phrase()} ${any(reasons)}.`).join(' ');

  const [taskId, title] = [newId(), phrase()];
  const goal = `${title}. ${prose(1 + random(3))}`;
  const touchedAt = at + 6 * minute;
  const closedAt = status === 'open' ? undefined : touchedAt;
  const task = {
    id: taskId,
    number,
    title,
    goal,
    status,
    directory: root,
    createdAt: at,
    touchedAt,
    closedAt,
  };
  const changes = [put('task', { ...task, titledBy: 'prompt', formerTitles: [], notes: '' })];

  const addTurn = (of, sessionId, turn, startedAt, text, files) => {
    const [id, endedAt] = [newId(), startedAt + minute / 2];
    const position = { branch: 'main', head: hash().slice(0, 40) };
    const usage = { input: 9000 + random(90_000), cached: random(9000), output: random(4000) };
    const outcome = { state: 'completed', answer: prose(2 + random(12)), usage, unseen: false };
    const delivery = { channel: 'editor', state: 'delivered', sentAt: startedAt, offeredAt: startedAt };
    const span = { startedAt, endedAt, before: position, after: position };
    changes.push(put('message', { id: newId(), ...of, turnId: id, text, ...delivery }));
    changes.push(put('turn', { id, ...of, sessionId, number: turn, ...span, ...outcome }));
    const [area, first] = [any(areas), random(things.length)];
    for (let file = 0; file < files; file++) {
      const path = `src/${area}/${things[(first + file) % things.length]}.ts`;
      const version = () => ({ mode: 'file', size: random(20_000), hash: hash() });
      const lines = { binary: false, added: random(80), removed: random(30), marks: [] };
      changes.push(
        put('file', { id: newId(), ...of, turnId: id, path, before: version(), after: version(), ...lines }),
      );
    }
  };
  const addRun = (run, createdAt) => {
    const [runId, sessionId] = [newId(), newId()];
    const ended = { state: 'stopped', endedAt: touchedAt, ending: { reason: 'idle' } };
    changes.push(put('run', { id: runId, taskId, directory: root, createdAt, toldUntil: touchedAt, ...run }));
    changes.push(
      put('session', {
        id: sessionId,
        runId,
        providerId: hash().slice(0, 36),
        createdAt,
        openedAt: createdAt,
        ...ended,
      }),
    );
    return [{ taskId, runId }, sessionId];
  };

  const [work, workSession] = addRun({ number: 1, agent: any(['claude', 'codex']), role: 'work' }, at);
  [4, 3, 2, 1, 1].forEach((files, turn) => {
    addTurn(work, workSession, turn + 1, at + turn * minute, turn === 0 ? goal : prose(1), files);
  });
  const follows = { relation: 'review', runId: work.runId };
  const [review, reviewSession] = addRun(
    { number: 2, agent: 'claude', role: 'review', follows },
    at + 5 * minute,
  );
  addTurn(review, reviewSession, 1, at + 5 * minute, 'review it', 0);

  const ask = { kind: 'command', command: `npm test -- ${any(areas)}`, directory: root };
  const answered = { answer: { decision: 'allow' }, channel: 'editor', at };
  const remark = { reviewerId: review.runId, severity: 'medium', text: prose(2), ticked: false };
  changes.push(
    put('approval', {
      id: newId(),
      ...work,
      launchId: newId(),
      ask,
      state: 'resolved',
      askedAt: at,
      answered,
    }),
  );
  changes.push(put('finding', { id: newId(), ...work, ...remark, state: 'resolved', createdAt: touchedAt }));
  return changes;
}

const minute = 60_000;
const words = (text) => text.split(/\s+/);
const verbs = words(
  'fix add remove rename refactor document test cache validate translate simplify migrate log profile',
);
const areas =
  words(`checkout routing search billing login profile cart invoice shipping catalog inventory coupon review
  upload export import admin dashboard email webhook session payment refund tax currency theme onboarding audit`);
const things =
  words(`button form page handler query schema timeout banner dialog table filter worker endpoint parser
  report menu queue token layout spinner tooltip client index template`);
const reasons = [
  'so that it works on a slow connection',
  'because the old one fails on empty input',
  'and keep the public interface as it is',
  'before the next release goes out',
  'without changing what the tests expect',
  'as the error shows only in production',
];
