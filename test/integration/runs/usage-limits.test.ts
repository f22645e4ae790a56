import { expect, test } from 'vitest';
import { withCost } from '../../../src/work/core/cost';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';

const hour = 3600_000;

/** A task whose turn has hit a limit that resets in two hours, with one message behind it. */
async function atLimit() {
  const owner = await openOwner();
  const task = await owner.begin('@HOLD limit @FAIL 429', { agent: 'claude' });
  await owner.call('run.continue', { task, text: 'then add a test' });
  owner.model.release('limit');
  await until(async () => (await owner.show(task)).runs[0].held === 1);
  await owner.settled(task);
  return { owner, task };
}

const turnsOf = async (owner, task) => (await owner.settled(task)).runs[0].turns.map(({ state }) => state);

test('at a limit the task says when it goes on, and then does, with what was held and without taking the focus', async () => {
  const { owner, task } = await atLimit();
  const { need, runs } = await owner.show(task);
  expect(need.text).toMatch(/goes on by itself at \w+,? \d\d:\d\d/);
  expect(Math.round((runs[0].resumesAt - owner.clock.now()) / hour)).toBe(2);
  const other = await owner.begin('Another task', { agent: 'codex' });
  await owner.settled(other);

  owner.clock.advance(hour);
  expect(await turnsOf(owner, task)).toEqual(['failed']);
  owner.clock.advance(hour);
  await until(() => owner.model.prompts().length === 4);
  expect(owner.model.prompts().slice(2)).toEqual([
    expect.stringContaining('has now reset'),
    'then add a test',
  ]);
  expect(await turnsOf(owner, task)).toEqual(['failed', 'completed', 'completed']);
  expect((await owner.call('overview')).focus.task.number).toBe(other);
});

test('it goes on once, after a restart of the computer', async () => {
  const { owner, task } = await atLimit();
  await owner.loseSessions();
  await owner.stop();
  owner.clock.advance(3 * hour);
  await owner.start();
  await until(() => owner.model.prompts().length === 3);
  await owner.settled(task);
  await owner.restart();
  expect(await turnsOf(owner, task)).toEqual(['failed', 'completed', 'completed']);
});

test.each([
  ['run.stop', {}],
  ['task.status', { status: 'done' }],
  ['run.follow', { relation: 'handoff' }],
])('%s ends the wait', async (name, input) => {
  const { owner, task } = await atLimit();
  await owner.call(name, { task, ...input }, { channel: name === 'run.stop' ? 'cli' : 'web' });
  expect((await owner.settled(task)).runs[0].resumesAt).toBeUndefined();
  owner.clock.advance(3 * hour);
  await owner.restart();
  expect(await turnsOf(owner, task)).toEqual(['failed']);
});

test("the context and each vendor's latest windows are shown, without those that have reset", async () => {
  const { begin, settled, run, devam } = await openOwner();
  const report = async (gauges) =>
    settled(await begin(`@TOOL Gauges ${JSON.stringify(gauges)}`, { agent: 'claude' }));
  await report({ windows: [{ minutes: 300, usedPercent: 10 }] });
  const week = { minutes: 10_080, usedPercent: 41.6 };
  const { number } = await report({
    context: { used: 50_000, size: 200_000 },
    windows: [{ minutes: 300, usedPercent: 99, resetsAt: 1000 }, week],
  });
  expect((await run(['show', number])).stdout).toContain('  context 25% full · 42% of 7 days used\n');
  expect(await devam('limits')).toMatchObject([{ agent: 'claude', windows: [week] }]);
});

test('a cost that the agent does not report is estimated from list prices, and marked', async () => {
  const { begin, settled, run } = await openOwner();
  const usage = {
    model: 'claude-sonnet-4-5',
    input: 2_000_000,
    cached: 1_000_000,
    cacheWritten: 500_000,
    output: 100_000,
  };
  const costOf = async (more) =>
    (await settled(await begin(`@TOOL Usage ${JSON.stringify({ ...usage, ...more })}`, { agent: 'claude' })))
      .usage;
  // For a million tokens: $3 in, $0.30 read from the cache, $3.75 written to it and $15 out.
  expect(await costOf({})).toMatchObject({
    costUsd: expect.closeTo(1.5 + 0.3 + 1.875 + 1.5),
    estimated: true,
  });
  expect((await run(['usage', 1])).stdout).toMatch(/~\$5\.1750[^]*estimate/);
  expect(await costOf({ costUsd: 2 })).toEqual({
    input: 2_000_000,
    cached: 1_000_000,
    output: 100_000,
    costUsd: 2,
  });
  expect(withCost({ ...usage, model: 'our-own-model' }, Date.now()).costUsd).toBeUndefined();
});
