import { expect, test } from 'vitest';
import { nextOverview } from '../../../src/contract/overview';
import { put } from '../../../src/store/change';
import { writeTurns } from '../../support/long-task';
import { openOwner } from '../../support/owner';

const numbersIn = ({ runs }) => runs[0].turns.map(({ number }) => number);

test('a long task is read in pages that add up to its whole record', async () => {
  const owner = await openOwner();
  const task = await owner.begin('one');
  await owner.settled(task);
  const context = await owner.work.projects.task(task);
  const { store } = context.project;
  const turn = (number) => ({
    prompt: `step ${number}`,
    answer: number < 49 ? `did ${number}` : undefined,
  });
  writeTurns(
    context,
    Array.from({ length: 49 }, (_, at) => turn(at + 2)),
  );
  const tenth = store.first('turn', { number: 10 });
  const asked = {
    taskId: tenth.taskId,
    runId: tenth.runId,
    launchId: 'gone',
    askedAt: tenth.startedAt,
  };
  context.project.commit(context.task, [
    put('turn', { ...tenth, usage: { input: 7000, cached: 0, output: 1 } }),
    put('approval', { id: 'old', ...asked, ask: { kind: 'plan', plan: 'Go.' }, state: 'resolved' }),
  ]);
  const page = (turns) => owner.call('task.show', { task, turns });
  const whole = await owner.show(task);
  expect(whole.usage.input).toBeGreaterThanOrEqual(7000);

  const newest = await page({ limit: 4 });
  expect(numbersIn(newest)).toEqual([47, 48, 49, 50]);
  expect(newest).toMatchObject({
    window: { earlier: 46, later: 0, unseen: true },
    usage: whole.usage,
    approvals: [],
  });
  expect(numbersIn(await page({ limit: 0 }))).toEqual([48, 50]);

  const middle = await page({ limit: 4, around: { run: 1, turn: 10 } });
  expect(numbersIn(middle)).toEqual([8, 9, 10, 11, 48, 50]);
  expect(middle).toMatchObject({ window: { earlier: 7, later: 39 }, approvals: [{ id: 'old' }] });
  expect(numbersIn(await page({ limit: 3, around: { run: 1, turn: 1 } }))).toEqual([1, 2, 3, 48, 50]);

  const turns = new Map();
  for (let window = { earlier: 1, from: undefined }; window.earlier > 0;) {
    const record = await page({ limit: 7, before: window.from });
    for (const each of record.runs[0].turns) turns.set(each.number, each);
    window = record.window;
  }
  expect([...turns.values()].sort((a, b) => a.number - b.number)).toEqual(whole.runs[0].turns);
});

test('an overview that follows the changed tasks stays equal to one that is read whole', async () => {
  const owner = await openOwner();
  const devam = { call: owner.call };
  let { overview } = await nextOverview(devam, undefined, undefined);
  const follow = async (task) => {
    ({ overview } = await nextOverview(devam, overview, [task]));
    expect(overview).toEqual(await owner.call('overview'));
    return overview.needsYou.map(({ number }) => number);
  };
  for (const prompt of ['one', 'two']) await follow((await owner.settled(await owner.begin(prompt))).number);

  // One task's many unread turns must not crowd the others out.
  const { project, task } = await owner.work.projects.task(2);
  writeTurns({ project, task }, Array(120).fill({ prompt: 'more', answer: 'Done.' }));
  const unread = project.store
    .find('turn', { taskId: task.id })
    .map((turn) => put('turn', { ...turn, unseen: true }));
  project.commit(task, unread);
  expect(await follow(2)).toEqual([1, 2]);

  await owner.call('task.seen', { task: 1 });
  expect(await follow(1)).toEqual([2]);
  await owner.call('task.delete', { task: 2 });
  expect(await follow(2)).toEqual([]);
});
