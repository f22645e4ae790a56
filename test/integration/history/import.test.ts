import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { exchange, fixture, keep, lines, zstd } from '../../support/history/past';
import { openOwner } from '../../support/owner';
import { git, repository, scratch } from '../../support/scratch';
import { until } from '../../support/until';

async function open() {
  const owner = await openOwner();
  const {
    repo,
    environment: { HOME: home },
  } = owner;
  return {
    ...owner,
    home,
    importAll: (id = randomUUID()) => owner.call('history.import', { id, project: owner.project }),
    claude: (text, directory = repo, id = undefined) => keep(home, 'claude', directory, text, id),
    codex: (text, id = undefined) => keep(home, 'codex', repo, text, id),
    titles: async () => (await owner.call('task.list', { part: 'all' })).map(({ title }) => title).reverse(),
  };
}

const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ reason, count }) => [reason, count]));
const prompts = ({ runs }) => runs.flatMap(({ turns }) => turns.map(({ messages }) => messages[0].text));

test('past sessions become archived tasks that have no diff, and importing twice changes nothing', async () => {
  const { repo, home, call, work, project, claude, codex, importAll, show, titles } = await open();
  claude(fixture('claude', repo), repo, 'cart');
  claude(fixture('claude-fork', repo));
  codex(fixture('codex', repo), 'price');
  codex(fixture('codex-fork', repo));
  fs.writeFileSync(
    path.join(home, '.codex/session_index.jsonl'),
    lines({ id: 'price', thread_name: 'Pricing' }),
  );
  expect(await call('task.find', { words: 'cart' })).toEqual([]);

  expect(await call('history.count', { project })).toMatchObject({ sessions: 4 });
  expect(await importAll()).toMatchObject({
    imported: 4,
    turns: 6,
    skipped: [],
    summary: 'Imported 4 sessions.',
  });
  expect(await titles()).toEqual(['Add a cart', 'Try another way', 'Pricing', 'Try another way']);
  expect(await show(1)).toMatchObject({
    status: 'archived',
    usage: { input: 200, cached: 20, output: 40 },
    runs: [
      {
        agent: 'claude',
        outside: 'imported',
        directory: repo,
        sessions: [{ providerId: 'cart', configDirectory: path.join(home, '.claude'), state: 'stopped' }],
        turns: [
          { answer: 'Added the cart.', files: [{ path: 'cart.js' }], messages: [{ channel: 'terminal' }] },
          { state: 'failed' },
        ],
      },
    ],
  });
  expect(prompts(await show(2))).toEqual(['Try another way']);
  expect((await call('overview', {})).needsYou).toEqual([]);
  expect(await call('task.find', { words: 'cart' })).toMatchObject([{ number: 1 }]);

  fs.writeFileSync(path.join(repo, 'cart.js'), 'one\n');
  const noDiff = expect.stringContaining('there is no diff');
  expect(await call('changes.patch', { task: 1 })).toMatchObject({
    patch: '',
    diff: { files: [], notes: [noDiff] },
  });
  await expect(call('revert', { id: 'revert', task: 1 })).rejects.toThrow('there is no diff');
  expect(await call('task.finish', { task: 1 })).toMatchObject({ commitMessage: 'Add a cart' });
  expect(git(repo, 'status', '--short')).toBe('?? cart.js');
  expect(await call('task.brief', { task: 1 })).toMatch(/Added the cart[^]*Files changed so far: cart\.js/);
  const recalled = await call('words.say', {
    id: 'ask',
    text: 'what happened with #1?',
    directory: repo,
  });
  expect(recalled.recall.text).toContain('Add a cart');

  const changed = [];
  work.projects.changes.add((task) => changed.push(task));
  expect(await importAll()).toMatchObject({ imported: 0, updated: 0, unchanged: 4, turns: 0 });
  expect(await call('history.count', { project })).toEqual({ sessions: 0, agents: [] });
  expect(changed).toEqual([]);
});

test('an imported session remembers its last plan, to-do list and compaction summary', async () => {
  const { repo, call, claude, codex, importAll } = await open();
  const used = (name, input, is_error = false) => [
    { type: 'assistant', message: { content: [{ type: 'tool_use', id: name, name, input }] } },
    {
      type: 'user',
      message: { role: 'user', content: [{ tool_use_id: name, type: 'tool_result', is_error }] },
    },
  ];
  const summary = 'This session is being continued from a previous conversation.\n\nSummary:\nHalf done.';
  const file = claude(
    exchange(repo, 'Plan the cart', 'Planned.', 1000) +
      lines(
        ...used('ExitPlanMode', { plan: 'Use a table.' }),
        ...used('ExitPlanMode', { plan: 'A rejected plan.' }, true),
        ...used('TodoWrite', { todos: [{ content: 'Write it', status: 'pending' }] }),
        { type: 'user', isCompactSummary: true, message: { content: summary } },
      ),
  );
  const row = (type, payload) => ({ timestamp: '2026-12-25T11:00:00.000Z', type, payload });
  const plan = JSON.stringify({ plan: [{ step: 'Write it', status: 'completed' }] });
  codex(
    fixture('codex', repo) +
      lines(
        row('event_msg', { type: 'item_completed', item: { type: 'Plan', text: 'Use a table.' } }),
        row('response_item', {
          type: 'function_call',
          name: 'update_plan',
          call_id: 'call',
          arguments: plan,
        }),
        row('compacted', {
          message: 'Another language model started to solve this problem. Here it is:\nHalf done.',
        }),
      ),
  );
  await importAll();
  fs.appendFileSync(
    file,
    lines(...used('TodoWrite', { todos: [{ content: 'Write it', status: 'completed' }] })),
  );
  await importAll();

  for (const task of [1, 2]) {
    const reported = (await call('memory.read', { task })).lines.filter(({ agent }) => agent);
    expect(reported.sort((a, b) => a.kind.localeCompare(b.kind))).toMatchObject([
      { kind: 'plan', text: 'Use a table.' },
      { kind: 'steps', steps: [{ text: 'Write it', state: 'done' }] },
      { kind: 'summary', text: 'Half done.' },
    ]);
  }
});

test("an imported session has an estimated cost, by each request's model", async () => {
  const { repo, claude, importAll, show } = await open();
  const usage = { input_tokens: 1000, output_tokens: 1000 };
  const reply = {
    type: 'assistant',
    message: { id: 'paid', model: 'claude-sonnet-4-20250514', content: 'Yes.', usage },
  };
  claude(exchange(repo, 'Costly', 'Yes.') + lines(reply));
  await importAll();
  expect((await show(1)).usage).toMatchObject({ costUsd: expect.closeTo(0.018, 6), estimated: true });
});

test('a rollout that Codex compressed is imported once, and a cut-off one is reported', async () => {
  const { repo, codex, importAll, show } = await open();
  const padding = lines({ type: 'world_state', text: randomBytes(300_000).toString('hex') });
  const text = fixture('codex', repo).replace('\n', `\n${padding}`);
  const compress = (file, bytes) => {
    fs.writeFileSync(`${file}.zst`, bytes);
    fs.rmSync(file);
  };
  compress(codex('', 'price'), zstd(text));
  expect(await importAll()).toMatchObject({ imported: 1, turns: 2, skipped: [] });
  expect(prompts(await show(1))).toEqual(['Add a price', 'Rename it']);

  compress(codex('', 'cut'), zstd(text).subarray(0, 200_000));
  expect(await importAll()).toMatchObject({
    imported: 0,
    updated: 0,
    unchanged: 1,
    skipped: [{ reason: 'unreadable', count: 1 }],
  });
});

test("only the project's own folders count, and the summary says what was skipped", async () => {
  const { repo, claude, codex, importAll, addProject, show, titles } = await open();
  const worktree = path.join(scratch(), 'fix');
  git(repo, 'worktree', 'add', '--quiet', worktree);
  const nested = repository(undefined, path.join(repo, 'vendor'));
  const registered = repository(undefined, path.join(repo, 'site'));
  await addProject(registered);
  const places = {
    root: repo,
    gone: path.join(repo, 'a/b'),
    worktree,
    nested,
    registered,
    twin: `${repo}-old`,
  };
  Object.entries(places).forEach(([name, cwd], at) => claude(exchange(cwd, name, 'Yes.', 1000 + at), cwd));
  claude('');
  claude('\0\0\0 not a transcript\n');
  claude(lines({ type: 'summary', summary: 'A title' }));
  claude(exchange(repo, 'Write a short title for the following conversation: hi', 'Hi'));
  claude(exchange(repo, 'Warmup', 'Ready.', 0, { isSidechain: true }));
  codex(fixture('codex', repo).replace('"source":"exec"', '"source":{"subagent":"review"}'));
  const torn = claude(`${exchange(repo, 'torn', 'Yes.')}{"type":"us`);

  const summary = await importAll();
  expect(await titles()).toEqual(['root', 'gone', 'worktree', 'torn']);
  expect((await show(3)).runs[0].directory).toBe(worktree);
  expect(reasons(summary)).toEqual({
    empty: 1,
    unreadable: 1,
    'title-writing': 2,
    'sub-agent': 2,
    'unfinished-line': 1,
  });
  expect(summary.skipped.find(({ reason }) => reason === 'unfinished-line').files).toEqual([torn]);
});

test('a transcript that grew adds its new turns wherever its run is now, and a deleted one stays away', async () => {
  const { repo, call, work, project, claude, importAll, show } = await open();
  const [asked, answered] = exchange(repo, 'one', 'First.').split(/(?<=\n)/);
  const file = claude(asked + answered.slice(0, 20));
  await importAll();
  expect((await show(1)).runs[0].turns).toMatchObject([{ state: 'interrupted' }]);

  const { task: other } = await call('task.create', {
    id: 'other',
    directory: repo,
    prompt: 'Other',
    start: false,
  });
  const { store } = await work.projects.open(project);
  for (const kind of ['run', 'turn', 'message'] as const)
    store.commit(store.find(kind).map((record) => put(kind, { ...record, taskId: 'other' })));
  const later = Array.from({ length: 120 }, (_, index) => `more ${index}`);
  fs.appendFileSync(file, answered.slice(20) + later.map((text) => exchange(repo, text, 'Yes.')).join(''));
  expect(await importAll()).toMatchObject({ imported: 0, updated: 1, turns: 120 });
  const record = await show(other);
  expect(prompts(record)).toEqual(['one', ...later]);
  expect(record.runs[0].turns[0]).toMatchObject({ state: 'completed', answer: 'First.' });

  await call('task.delete', { task: other });
  expect(await importAll()).toMatchObject({ imported: 0, skipped: [{ reason: 'deleted', count: 1 }] });
});

test('a cancelled import keeps what came in, and two at once bring the rest once', async () => {
  const { repo, call, connect, work, project, claude, importAll } = await open();
  for (let at = 0; at < 150; at++) claude(exchange(repo, `task ${at}`, 'Yes.', at * 10));
  const window = await connect();
  work.projects.changes.add(() => void call('history.cancel', { id: 'first' }));

  const first = await window.call('history.import', { id: 'first', project });
  expect(first.cancelled).toBe(true);
  expect(first.imported).toBeGreaterThan(0);
  expect(first.imported).toBeLessThan(150);
  expect(window.events).toContainEqual({ type: 'progress', id: 'first', text: 'Reading session 1 of 150' });
  const rest = await Promise.all([importAll(), importAll()]);
  expect(first.imported + rest[0].imported + rest[1].imported).toBe(150);
  expect((await work.projects.open(project)).store.count('task')).toBe(150);
});

test('a conversation that a live run may have begun is left alone until the run names its own', async () => {
  const { repo, call, work, project, claude, importAll } = await open();
  await call('task.create', { id: 'task', directory: repo, prompt: 'Mine', start: false });
  const { store } = await work.projects.open(project);
  const session = { id: 'session', runId: 'run', state: 'starting', createdAt: 5, openedAt: 5 } as const;
  const ids = { taskId: 'task', runId: 'run', sessionId: 'session' };
  store.commit([
    put('run', {
      id: 'run',
      ...ids,
      number: 1,
      agent: 'claude',
      role: 'work',
      directory: repo,
      createdAt: 5,
      toldUntil: 5,
    }),
    put('session', session),
    put('launch', { id: 'launch', ...ids, recorded: 0, activity: 'starting', since: 5, missing: [] }),
  ]);
  claude(exchange(repo, 'Mine', 'Yes.'), repo, 'mine');
  claude(exchange(repo, 'Theirs', 'Yes.'));
  expect(await importAll()).toMatchObject({ imported: 0, skipped: [{ reason: 'own', count: 2 }] });
  store.commit([put('session', { ...session, providerId: 'mine' })]);
  expect(await importAll()).toMatchObject({ imported: 1, skipped: [{ reason: 'own', count: 1 }] });
});

test('watching needs consent, outlives the owner, and leaves older sessions to an import', async () => {
  const { repo, project, claude, call, stop, start, titles, show } = await open();
  fs.utimesSync(claude(exchange(repo, 'old', 'Yes.', 1000)), 1, 1);
  expect(await call('history.watching', { project })).toBe('unasked');
  await call('history.watch', { project, on: true });
  await stop();

  claude(exchange(repo, 'meanwhile', 'Yes.'));
  await start();
  expect(await call('history.watching', { project })).toBe('on');
  await until(async () => (await titles()).length > 0);
  expect(await titles()).toEqual(['meanwhile']);
  expect(await show(1)).toMatchObject({ status: 'open', runs: [{ outside: 'imported' }] });
  await call('history.watch', { project, on: false });
  expect(await call('history.watching', { project })).toBe('off');
});
