import fc from 'fast-check';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { JsonFile } from '../../../src/store/json-file';
import { openRecord } from '../../support/record';
import { repository } from '../../support/scratch';

const prompts = (run) => run.turns.map(({ number, messages }) => `${number} ${messages[0].text}`);
const focusOf = (record) => record.work.person.get().focus;

/** #1 drifts from the login to the footer and is reviewed after each; #2 is about the footer. */
async function drifted() {
  const record = await openRecord();
  await record.task('Fix the login', [
    { prompt: 'Fix the login', files: { 'login.ts': [undefined, 'a\n'] } },
  ]);
  await record.run(1, [{ prompt: 'review the login' }], { reviews: 1 });
  await record.call('findings.add', { task: 1, text: 'About the login' });
  await record.task('Footer links', [{ prompt: 'Footer links' }]);
  await record.turns(1, 1, [
    { prompt: 'Now the copyright line', files: { 'footer.ts': [undefined, 'b\n'] } },
    { prompt: 'Make it grey', files: { 'footer.css': [undefined, 'c\n'] } },
  ]);
  await record.run(1, [{ prompt: 'review the footer' }], { reviews: 1 });
  await record.call('findings.add', { task: 1, text: 'About the footer' });
  await record.call('task.notes', { task: 1, notes: 'Keep the old URL' });
  return record;
}

test('a run moves with its reviews, findings and the focus, and goes on being recorded there', async () => {
  const record = await drifted();
  const { project, launchId, turnId } = await record.turns(1, 1, [{ prompt: 'still at it', running: true }]);
  await record.call('task.status', { task: 2, status: 'done' });
  const request = { id: 'once', task: 1, to: 2 };
  const [moved, again] = await Promise.all([
    record.call('tidy.move', request),
    record.call('tidy.move', request),
  ]);
  expect(moved).toMatchObject({ from: 1, task: 2, run: 2 });
  expect(again).toEqual(moved);
  expect(focusOf(record)).toMatchObject({ task: 2, run: 2 });

  const outcome = { state: 'completed', answer: 'Finished after the move' };
  await record.emit(project, launchId, { type: 'turn-ended', turnId, outcome, changes: { files: [] } });
  expect(await record.show(1)).toMatchObject({ runs: [], findings: [] });
  expect(await record.show(2)).toMatchObject({
    status: 'open',
    runs: [
      { number: 1 },
      { launch: launchId, turnCount: 4, fileCount: 3 },
      { follows: { run: 2 } },
      { follows: { run: 2 } },
    ],
    findings: [{ run: 2 }, { run: 2 }],
  });
  expect(await record.call('search.text', { query: 'finished after' })).toMatchObject([
    { task: 2, run: 2, turn: 4 },
  ]);
});

test('a split gives the later turns, their review and the conversation to a new task', async () => {
  const record = await drifted();
  const [{ providerId }] = (await record.show(1)).runs[0].sessions;
  expect(await record.call('tidy.split', { task: 1, turn: 2 })).toMatchObject({ task: 3, run: 1 });
  const [old, made] = [await record.show(1), await record.show(3)];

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
  const record = await drifted();
  await record.task('Something else');
  await record.call('tidy.merge', { task: 1, into: 2 });
  expect(await record.show(1)).toMatchObject({ title: 'Merged into #2', status: 'archived', runs: [] });
  expect(await record.show(2)).toMatchObject({
    formerTitles: ['Fix the login'],
    notes: 'From #1 Fix the login:\nKeep the old URL',
    runs: { length: 4 },
  });
  expect(await record.call('search.text', { query: 'fix the login' })).toMatchObject([{ task: 2 }]);
  for (const text of ['continue #1', 'continue the login task']) {
    const { question, choices } = await record.call('words.read', { text });
    expect([question, choices[0].intent.task], text).toEqual([undefined, 2]);
  }
  await expect(record.call('tidy.move', { task: 2, to: 1 })).rejects.toThrow('#1 was merged into #2');
});

test.each([
  ['renamed', 'task.rename', { title: 'The old login work' }],
  ['reopened', 'task.status', { status: 'open' }],
])('a merged task still leads on after it is %s', async (_how, operation, input) => {
  const record = await drifted();
  await record.call('tidy.merge', { task: 1, into: 2 });
  await record.call(operation, { task: 1, ...input });
  expect((await record.call('words.read', { text: 'continue #1' })).choices[0].intent.task).toBe(2);
});

test('a task that Move Run empties leads to its run, until that is undone', async () => {
  const record = await drifted();
  const leadsTo = async () =>
    (await record.call('words.read', { text: 'continue #1' })).choices[0].intent.task;
  const moved = await record.call('tidy.move', { task: 1, to: 2 });
  expect(moved.summary).toContain('#1 has no other run, and now leads there.');
  expect([await leadsTo(), (await record.show(1)).status]).toEqual([2, 'archived']);
  await record.call('tidy.undo', moved);
  expect([await leadsTo(), (await record.show(1)).title]).toEqual([1, 'Fix the login']);
});

test('any series of tidyings, undone in reverse after a restart, leaves the record as it was', async () => {
  const record = await drifted();
  await record.task('Only written down');
  await record.call('task.status', { task: 2, status: 'done' });
  const before = await record.everything();
  const step = fc.record({
    kind: fc.constantFrom('move', 'split', 'merge'),
    a: fc.nat(),
    b: fc.nat(),
    turn: fc.integer({ min: 1, max: 3 }),
  });
  const done = new Set();
  for (const steps of fc.sample(fc.array(step, { minLength: 6, maxLength: 8 }), { seed: 7, numRuns: 8 })) {
    for (const { kind, a, b, turn } of steps) {
      const numbers = (await record.everything()).task.map(({ number }) => number).sort();
      const [task, to] = [numbers[a % numbers.length], numbers[b % numbers.length]];
      await record.call(`tidy.${kind}`, { task, to, into: to, turn }).then(
        () => done.add(kind),
        (error) => expect(['bad-input', 'not-found', 'conflict']).toContain(error.code),
      );
    }
    await record.restart();
    for (const { id } of await record.call('tidy.list')) await record.call('tidy.undo', { id });
    expect(await record.everything()).toEqual(before);
  }
  expect(done.size).toBe(3);
});

test('undoing keeps the turns, runs and notes that came after, on both sides', async () => {
  const record = await drifted();
  const split = await record.call('tidy.split', { task: 1, turn: 2 });
  await record.turns(1, 1, [{ prompt: 'login again' }]);
  await record.run(1, [{ prompt: 'a third run here' }]);
  await record.turns(3, 1, [{ prompt: 'footer again' }]);
  await record.call('task.notes', { task: 3, notes: 'Grey 600' });
  const merge = await record.call('tidy.merge', { task: 3, into: 2 });
  await record.turns(2, 2, [{ prompt: 'after the merge' }]);
  await expect(record.call('tidy.undo', split)).rejects.toThrow('Undo the later merge first');

  await record.call('tidy.undo', merge);
  const [undone, again] = await Promise.all([
    record.call('tidy.undo', split),
    record.call('tidy.undo', split),
  ]);
  expect(again).toEqual(undone);
  const { runs, notes } = await record.show(1);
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
  expect(await record.show(2)).toMatchObject({ notes: '', formerTitles: [], runs: { length: 1 } });
  await expect(record.show(3)).rejects.toThrow('There is no task #3');
  expect(focusOf(record)).toMatchObject({ task: 1, run: 1 });
});

test('the log agrees with the store when either write fails', async () => {
  const record = await drifted();
  const { project } = await record.work.projects.task(1);
  const dies = () => {
    throw new Error('No space');
  };
  vi.spyOn(project.store, 'commit').mockImplementationOnce(dies);
  await expect(record.call('tidy.merge', { task: 1, into: 2 })).rejects.toThrow('No space');
  expect(await record.call('tidy.list')).toEqual([]);

  const set = vi.spyOn(JsonFile.prototype, 'set');
  const stop = record.work.projects.changes.add(() => set.mockImplementation(dies));
  await expect(record.call('tidy.merge', { id: 'cut-short', task: 1, into: 2 })).rejects.toThrow('No space');
  stop();
  set.mockRestore();
  await record.restart();
  await record.call('tidy.undo', { id: 'cut-short' });
  expect(await record.show(1)).toMatchObject({ title: 'Fix the login', runs: { length: 3 } });
});

test('what cannot be tidied is refused with the reason, and opposite requests do not deadlock', async () => {
  const record = await drifted();
  const other = repository(undefined, path.join(record.root, 'blog'));
  await record.addProject(other);
  await record.task('Elsewhere', [], { directory: other });
  const before = await record.everything();
  for (const [name, input, reason] of [
    ['tidy.move', { task: 1, to: 1 }, 'That is #1 itself'],
    ['tidy.move', { task: 1, to: 9 }, 'There is no task #9'],
    ['tidy.move', { task: 1, run: 2, to: 2 }, 'is a review of run 1'],
    ['tidy.merge', { task: 1, into: 3 }, 'only move within one project'],
    ['tidy.split', { task: 1, turn: 4 }, 'has no turn 4. It has 3 turns'],
    ['tidy.split', { task: 1, turn: 1 }, 'would leave nothing in #1'],
    ['tidy.undo', { id: 'unknown' }, 'no record of that'],
  ])
    await expect(record.call(name, input)).rejects.toThrow(reason);
  expect(await record.everything()).toEqual(before);

  const both = [
    record.call('tidy.merge', { task: 1, into: 2 }),
    record.call('tidy.merge', { task: 2, into: 1 }),
  ];
  expect((await Promise.allSettled(both)).map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
});
