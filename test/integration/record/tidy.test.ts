import fc from 'fast-check';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { put } from '../../../src/store/change';
import { JsonFile } from '../../../src/store/json-file';
import { kinds } from '../../../src/store/schema';
import { refreshTotals } from '../../../src/work/changes/totals';
import { openOwner } from '../../support/owner';
import { repository } from '../../support/scratch';
import { until } from '../../support/until';

const prompts = (run) => run.turns.map(({ number, messages }) => `${number} ${messages[0].text}`);
const focusOf = (owner) => owner.work.person.get().focus;

async function everything(owner) {
  const projects = await owner.work.projects.all();
  const sorted = (kind) => projects.flatMap(({ store }) => store.find(kind, {}, { order: 'id' }));
  return Object.fromEntries(kinds.map((kind) => [kind, sorted(kind)]));
}

async function follow(owner, relation, text) {
  await owner.call('run.follow', { task: 1, relation, text });
  await owner.settled(1);
}

/** #1 drifts from the login to the footer and is reviewed after each; #2 is about the footer. No agent is left alive. */
async function drifted() {
  const owner = await openOwner();
  const { model } = owner;
  model.when('Fix the login', '@WRITE login.ts a');
  model.when('Now the copyright line', '@WRITE footer.ts b');
  model.when('Make it grey', '@WRITE footer.css c');
  model.when('The brief below', '@SAY No findings.');
  await owner.settled(await owner.begin('Fix the login'));
  await follow(owner, 'review', 'review the login');
  await owner.call('findings.add', { task: 1, text: 'About the login' });
  await owner.call('memory.remember', { task: 1, text: 'Sessions last an hour' });
  await owner.settled(await owner.begin('Footer links'));
  for (const text of ['Now the copyright line', 'Make it grey']) await owner.turn(1, text);
  await follow(owner, 'review', 'review the footer');
  await owner.call('findings.add', { task: 1, text: 'About the footer' });
  await owner.call('memory.remember', { task: 1, text: 'The year is computed' });
  await owner.call('task.notes', { task: 1, notes: 'Keep the old URL' });
  for (const task of [1, 2]) await owner.devam('stop', task);
  return owner;
}

test('a run moves with its reviews, findings and the focus, and its emptied task leads to it until that is undone', async () => {
  const owner = await drifted();
  const leadsTo = async () =>
    (await owner.call('words.read', { text: 'continue #1' })).choices[0].intent.task;
  await owner.call('task.status', { task: 2, status: 'done' });
  await owner.call('run.continue', { task: 1, text: '@HOLD move\n@SAY Finished\\nafter the move' });
  await until(async () => (await owner.show(1)).runs[0].turns.length === 4);
  const request = { id: 'once', task: 1, to: 2 };
  const [moved, again] = await Promise.all([
    owner.call('tidy.move', request),
    owner.call('tidy.move', request),
  ]);
  expect(moved).toMatchObject({
    from: 1,
    task: 2,
    run: 2,
    summary:
      'Moved run 1 of #1 to #2 Footer links, as run 2. Its reviews went with it. #1 has no other run, and now leads there.',
  });
  expect(again).toEqual(moved);
  expect(focusOf(owner)).toMatchObject({ task: 2, run: 2 });

  owner.model.release('move');
  expect(await owner.settled(2)).toMatchObject({
    status: 'open',
    runs: [{ number: 1 }, { turnCount: 4, fileCount: 3 }, { follows: { run: 2 } }, { follows: { run: 2 } }],
    findings: [{ run: 2 }, { run: 2 }],
  });
  expect(await owner.show(1)).toMatchObject({ status: 'archived', runs: [], findings: [] });
  expect(await owner.call('search.text', { query: 'finished after' })).toMatchObject([
    { task: 2, run: 2, turn: 4 },
  ]);
  expect(await leadsTo()).toBe(2);
  expect(await owner.call('tidy.undo', moved, { language: 'tr' })).toMatchObject({
    summary: 'Geri alındı. İş yeniden #1 Fix the login görevinde.',
  });
  expect(await leadsTo()).toBe(1);
});

test('a split gives the later turns, their review and the conversation to a new task', async () => {
  const owner = await drifted();
  const [{ providerId }] = (await owner.show(1)).runs[0].sessions;
  expect(await owner.call('tidy.split', { task: 1, turn: 2 })).toMatchObject({ task: 3, run: 1 });
  const [old, made] = [await owner.show(1), await owner.show(3)];

  expect(old.runs.map(prompts)).toEqual([['1 Fix the login'], ['1 review the login']]);
  expect(made.runs.map(prompts)).toEqual([
    ['1 Now the copyright line', '2 Make it grey'],
    ['1 review the footer'],
  ]);
  expect(old).toMatchObject({
    runs: [{ fileCount: 1 }, { follows: { run: 1 } }],
    findings: [{ text: 'About the login' }],
  });
  expect(made).toMatchObject({
    title: 'Now the copyright line',
    runs: [{ fileCount: 2, sessions: [{ providerId }] }, { follows: { run: 1 } }],
    findings: [{ text: 'About the footer' }],
  });
  expect(old.runs[0].sessions.map((session) => session.providerId)).toEqual([undefined]);
});

test("a merged task's number and title lead to the task that has its work", async () => {
  const owner = await drifted();
  await owner.begin('Something else', { start: false });
  await owner.call('tidy.merge', { task: 1, into: 2 });
  expect(await owner.show(1)).toMatchObject({ title: 'Merged into #2', status: 'archived', runs: [] });
  expect(await owner.show(2)).toMatchObject({
    formerTitles: ['Fix the login'],
    notes: 'From #1 Fix the login:\nKeep the old URL',
    runs: { length: 4 },
  });
  expect(await owner.call('search.text', { query: 'fix the login' })).toMatchObject([{ task: 2 }]);
  for (const text of ['continue #1', 'continue the login task']) {
    const { question, choices } = await owner.call('words.read', { text });
    expect([question, choices[0].intent.task], text).toEqual([undefined, 2]);
  }
  await expect(owner.call('tidy.move', { task: 2, to: 1 })).rejects.toThrow('#1 was merged into #2');

  await owner.call('task.rename', { task: 1, title: 'The old login work' });
  await owner.call('task.status', { task: 1, status: 'open' });
  expect((await owner.call('words.read', { text: 'continue #1' })).choices[0].intent.task).toBe(2);
});

test('memory follows a split, a merge and their undoing, and a forgotten line stays forgotten', async () => {
  const owner = await drifted();
  const linesOf = async (task) => (await owner.call('memory.read', { task })).lines;
  const textsOf = async (task) => (await linesOf(task)).map(({ text }) => text);
  const { project, task } = await owner.work.projects.task(1);
  for (const { id: turnId, runId, number, startedAt } of project.store.find('turn', {
    runId: project.store.first('run', { taskId: task.id }).id,
  })) {
    const fact = { id: `turn-${number}`, kind: 'decision', agent: 'Claude Code', text: `Decided ${number}` };
    project.commit(task, [put('fact', { ...fact, taskId: task.id, runId, turnId, createdAt: startedAt })]);
  }
  for (const { id, text } of await linesOf(1))
    if (['Fix the login', 'Now the copyright line'].includes(text))
      await owner.call('memory.amend', { line: id, forgotten: true });
  const before = await textsOf(1);

  const split = await owner.call('tidy.split', { task: 1, turn: 2 });
  const early = ['Decided 1', 'review the login', 'Sessions last an hour'];
  expect(await textsOf(1)).toEqual(early);
  expect((await textsOf(3)).sort()).toEqual([
    'Decided 2',
    'Decided 3',
    'Make it grey',
    'The year is computed',
    'review the footer',
  ]);
  const merge = await owner.call('tidy.merge', { task: 1, into: 2 });
  expect(await textsOf(2)).toEqual(['Footer links', ...early]);

  for (const tidying of [merge, split]) await owner.call('tidy.undo', tidying);
  expect([await textsOf(1), await textsOf(2)]).toEqual([before, ['Footer links']]);
});

test("an agent cannot bring its run under another task's rules", async () => {
  const owner = await openOwner();
  await owner.settled(await owner.begin('@ASK echo ok'));
  const [{ id }] = await owner.call('approval.list');
  await owner.call('approval.answer', { approval: id, answer: { decision: 'allow', choice: 'always' } });
  await owner.settled(await owner.begin('another task'));
  for (const [name, input] of [
    ['tidy.move', { task: 2, to: 1 }],
    ['tidy.merge', { task: 1, into: 2 }],
  ])
    await expect(owner.call(name, input, { insideRun: true })).rejects.toThrow('only you can move work');
});

test('any series of tidyings, undone in reverse after a restart, leaves the record as it was', async () => {
  const owner = await drifted();
  await owner.begin('Only written down', { start: false });
  await owner.call('task.status', { task: 2, status: 'done' });
  // A tidying counts the diff of a run that never changed a file, which nothing else does.
  await refreshTotals(owner.work, await owner.work.projects.task(2));
  const before = await everything(owner);
  const step = fc.record({
    kind: fc.constantFrom('move', 'split', 'merge'),
    a: fc.nat(),
    b: fc.nat(),
    turn: fc.integer({ min: 1, max: 3 }),
  });
  const done = new Set();
  for (const steps of fc.sample(fc.array(step, { minLength: 6, maxLength: 8 }), { seed: 7, numRuns: 4 })) {
    for (const { kind, a, b, turn } of steps) {
      const numbers = (await everything(owner)).task.map(({ number }) => number).sort();
      const [task, to] = [numbers[a % numbers.length], numbers[b % numbers.length]];
      await owner.call(`tidy.${kind}`, { task, to, into: to, turn }).then(
        () => done.add(kind),
        (error) => expect(['bad-input', 'not-found', 'conflict']).toContain(error.code),
      );
    }
    await owner.restart();
    for (const { id } of await owner.call('tidy.list')) await owner.call('tidy.undo', { id });
    expect(await everything(owner)).toEqual(before);
  }
  expect(done.size).toBe(3);
});

test('undoing keeps the turns, runs and notes that came after, on both sides', async () => {
  const owner = await drifted();
  const split = await owner.call('tidy.split', { task: 1, turn: 2 });
  await owner.turn(1, 'login again', { run: 1 });
  await follow(owner, 'rival', 'a third run here');
  await owner.turn(3, 'footer again', { run: 1 });
  await owner.call('task.notes', { task: 3, notes: 'Grey 600' });
  const merge = await owner.call('tidy.merge', { task: 3, into: 2 });
  await owner.turn(2, 'after the merge', { run: 2 });
  await expect(owner.call('tidy.undo', split)).rejects.toThrow('Undo the later change first');

  await owner.call('tidy.undo', merge);
  const [undone, again] = await Promise.all([owner.call('tidy.undo', split), owner.call('tidy.undo', split)]);
  expect(again).toEqual(undone);
  const { runs, notes } = await owner.show(1);
  expect(runs.map(prompts)).toEqual([
    [
      '1 Fix the login',
      '2 Now the copyright line',
      '3 Make it grey',
      '4 login again',
      '5 footer again',
      '6 after the merge',
    ],
    ['1 review the login'],
    ['1 a third run here'],
    ['1 review the footer'],
  ]);
  expect(notes).toMatch(/Keep the old URL.*Grey 600/s);
  expect(await owner.show(2)).toMatchObject({ notes: '', formerTitles: [], runs: { length: 1 } });
  await expect(owner.show(3)).rejects.toThrow('There is no task #3');
  expect(focusOf(owner)).toMatchObject({ task: 1, run: 1 });
});

test('what cannot be tidied is refused, and the log agrees with the store when either write fails', async () => {
  const owner = await drifted();
  const other = repository(undefined, path.join(owner.root, 'blog'));
  await owner.addProject(other);
  await owner.begin('Elsewhere', { directory: other, start: false });
  const before = await everything(owner);
  for (const [name, input, reason] of [
    ['tidy.move', { task: 1, to: 1 }, 'That is #1 itself'],
    ['tidy.move', { task: 1, to: 9 }, 'There is no task #9'],
    ['tidy.move', { task: 1, run: 2, to: 2 }, 'is a review of run 1'],
    ['tidy.merge', { task: 1, into: 3 }, 'only move within one project'],
    ['tidy.split', { task: 1, turn: 4 }, 'has no turn 4. It has 3 turns'],
    ['tidy.split', { task: 1, turn: 1 }, 'would leave nothing in #1'],
    ['tidy.undo', { id: 'unknown' }, 'no record of that'],
  ])
    await expect(owner.call(name, input)).rejects.toThrow(reason);
  expect(await everything(owner)).toEqual(before);

  const { project } = await owner.work.projects.task(1);
  const dies = () => {
    throw new Error('No space');
  };
  vi.spyOn(project.store, 'commit').mockImplementationOnce(dies);
  await expect(owner.call('tidy.merge', { task: 1, into: 2 })).rejects.toThrow('No space');
  expect(await owner.call('tidy.list')).toEqual([]);

  const set = vi.spyOn(JsonFile.prototype, 'set');
  const stop = owner.work.projects.changes.add(() => set.mockImplementation(dies));
  await expect(owner.call('tidy.merge', { id: 'cut-short', task: 1, into: 2 })).rejects.toThrow('No space');
  stop();
  set.mockRestore();
  await owner.restart();
  await owner.call('tidy.undo', { id: 'cut-short' });
  expect(await owner.show(1)).toMatchObject({ title: 'Fix the login', runs: { length: 3 } });

  // Opposite requests do not deadlock.
  const both = [
    owner.call('tidy.merge', { task: 1, into: 2 }),
    owner.call('tidy.merge', { task: 2, into: 1 }),
  ];
  expect((await Promise.allSettled(both)).map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
});

test('a merge takes the pull request and the further directories along, stops a schedule, and is undone', async () => {
  const owner = await openOwner();
  for (const prompt of ['Source', 'Target']) await owner.begin(prompt, { start: false });
  const read = async (number) => (await owner.work.projects.task(number)).task;
  const { project, task } = await owner.work.projects.task(1);
  const repository = { api: 'http://127.0.0.1', owner: 'acme', name: 'shop' };
  const pushed = { commit: 'a'.repeat(40), described: '', openedAt: 1, pushedAt: 1, state: 'closed' };
  const pullRequest = { repository, number: 7, url: repository.api, branch: 'b', base: 'main', ...pushed };
  const startsAt = owner.clock.now() + 3600_000;
  project.commit(task, [
    put('task', { ...task, pullRequest, addDirs: [owner.root], queued: 'alone', startsAt }),
  ]);
  const [source, target] = [await read(1), await read(2)];

  await expect(owner.call('tidy.merge', { task: 1, into: 2 }, { insideRun: true })).rejects.toThrow(
    'different directories',
  );
  const { id } = await owner.call('tidy.merge', { task: 1, into: 2 });
  expect(await read(2)).toMatchObject({ pullRequest, addDirs: [owner.root] });
  expect(Object.keys(await read(1)).filter((field) => /pullRequest|queued|startsAt/.test(field))).toEqual([]);
  await owner.call('tidy.undo', { id });
  expect([await read(1), await read(2)]).toEqual([{ ...source, queued: undefined }, target]);
});
