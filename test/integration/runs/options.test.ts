import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';

const profiles = { deep: { agent: 'claude', model: 'opus', effort: 'high' }, broken: { mode: 'yolo' } };
const lastOptions = ({ model }) => model.requests.at(-1).options;

test("a run's options reach its agent, change later, and last through a resume, a retry and a hand-off", async () => {
  const owner = await openOwner({ settings: { profiles } });
  const { devam, call, run, settled, turn } = owner;
  const { task } = await devam('new', '--profile', 'deep', '--mode', 'edits', 'Add a footer');
  await settled(task);
  expect(lastOptions(owner)).toEqual({ model: 'opus', effort: 'high', mode: 'edits' });
  expect((await run(['show', task])).stdout).toContain('Claude Code · opus · high effort · accept edits');

  const changed = { model: 'sonnet', mode: 'ask' };
  await devam('set', task, '--model', 'sonnet', '--effort', 'default', '--mode', 'ask');
  await turn(task, 'make it grey');
  expect(lastOptions(owner)).toEqual(changed);
  await devam('stop', task);
  await turn(task, 'make it blue');
  expect(lastOptions(owner)).toEqual(changed);

  for (const relation of ['retry', 'review', 'handoff']) {
    await call('run.follow', { task, relation });
    await settled(task);
  }
  expect((await settled(task)).runs.map(({ options }) => options)).toEqual([
    changed,
    changed,
    undefined,
    { mode: 'ask' },
  ]);
  expect(lastOptions(owner)).toEqual({ mode: 'ask' });
  await devam('set', task, '--mode', 'edits');
  await call('run.follow', { task, relation: 'handoff' });
  expect((await settled(task)).runs.at(-1).options).toBeUndefined();
});

test('a task that was written down starts with its options', async () => {
  const owner = await openOwner();
  const { task } = await owner.devam('new', '--no-run', '--mode', 'plan', 'Add a footer');
  await owner.devam('set', task, '--model', 'opus');
  await owner.turn(task, undefined);
  expect(lastOptions(owner)).toEqual({ model: 'opus', mode: 'plan' });
});

test('a wrong choice is refused with its cause before anything starts, and an unlisted model only warns', async () => {
  const { run, devam, call, settled } = await openOwner({ settings: { profiles } });
  for (const [flags, cause] of [
    ['--mode bypassPermissions', 'no mode "bypassPermissions". Choose one of: plan, ask, edits, auto'],
    ['--profile broken', 'no mode "yolo"'],
    ['--profile toString', 'has: deep, broken'],
    ['--profile deep --agent codex', 'is for claude'],
    ['--agent shell --model opus', 'has no option "model"'],
    ['--model opus --effort extreme', 'Choose one of: low, medium, high'],
    ['--model=--dangerously-skip-permissions', 'must be one word'],
  ]) {
    expect(await run(['new', ...flags.split(' '), 'Add a footer'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(await devam('list', '--all')).toEqual([]);

  const { task, warnings } = await devam('new', '--model', 'opus-2026', 'Add a footer');
  expect(warnings).toEqual([expect.stringContaining('It lists: default, opus, sonnet')]);
  await settled(task);
  await expect(call('run.follow', { task, relation: 'review', options: { mode: 'auto' } })).rejects.toThrow(
    'read-only',
  );
  const fromRun = call('run.configure', { task, options: { mode: 'auto' } }, { insideRun: true });
  await expect(fromRun).rejects.toMatchObject({ code: 'refused' });
  expect((await settled(task)).runs).toMatchObject([{ options: { model: 'opus-2026' } }]);
  expect((await run(['models'])).stdout).toMatch(
    /^opus .*low, medium, high$[^]*^--profile deep {2}claude · opus · high$/m,
  );
});

test('a plan is sent back with words, and approving the next one ends plan mode', async () => {
  const owner = await openOwner();
  const plan = (text) => `@TOOL ExitPlanMode {"plan":"${text}"}`;
  const { task } = await owner.devam(
    'new',
    '--mode',
    'plan',
    `${plan('Add a column')} ${plan('Use a view')}`,
  );
  const waiting = (text) =>
    until(async () => (await owner.devam('approvals')).find(({ ask }) => ask.plan === text));
  await waiting('Add a column');
  await owner.call('run.continue', { task, text: 'no new columns' });
  await owner.devam('approve', (await waiting('Use a view')).id);
  const { runs, approvals } = await owner.settled(task);
  expect(approvals[0].answered.answer).toEqual({ decision: 'deny', reason: 'no new columns' });
  expect(runs[0].options).toEqual({});
});
