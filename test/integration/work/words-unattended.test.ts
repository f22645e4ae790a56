import { expect, test } from 'vitest';
import { until } from '../../support/until';
import { hostedOwner } from '../forge/hosted';

test('words set up a night of work, and the digest tells what came of it', async () => {
  const { owner, github } = await hostedOwner({ settings: { check: 'test ! -e broken' } });
  const say = (text, caller = {}) => owner.call('words.say', { text, directory: owner.repo }, caller);
  const summaryOf = (task) => owner.call('task.summary', { task });
  github.addIssue(42, 'Zebra stripes vanish', 'The giraffe column is gone.');
  owner.model.when('Resolve issue 42', '@WRITE table.js back @SAY The zebra is back.');
  owner.model.when('tidy the footer', '@WRITE broken yes');
  owner.model.when('test ! -e broken', '@RUN rm broken @WRITE footer.js tidy');
  owner.model.when('rename the tables', '@FAIL 500');

  const { task: footer } = await say('new task for later: tidy the footer');
  const { task: tables } = await say('new task for later: rename the tables');

  await expect(say('work through the backlog', { insideRun: true })).rejects.toMatchObject({
    code: 'refused',
  });
  expect((await say('work through the backlog until green')).recall.text).toContain('#1 tidy the footer');
  const { task: docs } = await say(`after #${tables} update the docs`);
  const { task: weekly } = await say('every monday at 9 list outdated packages');
  expect((await summaryOf(weekly)).waiting).toMatchObject({
    repeats: { cron: '0 9 * * 1', timeZone: 'UTC' },
  });

  await expect(say('start issue 42', { channel: 'web' })).rejects.toMatchObject({ code: 'refused' });
  const { task: zebra } = await say('start issue 42');
  await owner.settled(zebra);
  expect(await owner.call('task.find', { words: 'zebra stripes giraffe' })).toEqual([]);
  expect(await owner.call('task.find', { words: 'issue 42' })).toMatchObject([{ number: zebra }]);
  expect((await say('run the checks')).summary).toBe(`The check of #${zebra} Zebra stripes vanish passes.`);
  for (const caller of [{ channel: 'web' }, { insideRun: true }])
    await expect(say('open a pull request', caller)).rejects.toMatchObject({ code: 'refused' });
  expect(github.pulls).toEqual([]);
  await say('open a pull request');
  github.comment(7, 'Name this.', { path: 'table.js', line: 1 });
  await owner.call('pr.refresh', { task: zebra });

  await until(async () => (await summaryOf(footer)).check?.state === 'passed');
  await until(async () => (await summaryOf(docs)).waiting.state === 'held');
  const { sections } = (await say('what happened overnight?')).recall;
  const told = Object.fromEntries(
    sections.flatMap(({ heading, items }) => items.map(({ task, text }) => [task, `${heading}: ${text}`])),
  );
  expect(told[footer]).toMatch(/^In progress: [^]*Its check passes, after 1 failure\./);
  expect(told[tables]).toMatch(/^Blocked: .*Waits for a retry or a hand-off/);
  expect(told[docs]).toMatch(new RegExp(`^Held: .*#${tables}`));
  expect(told[weekly]).toMatch(/^Still to start: /);
  expect(told[zebra]).toMatch(/Pull request 7 is open\. 1 finding came from it: 1 open\.$/);
});

test('a step waits for the check to be green, and with no check "run the checks" is for the agent', async () => {
  const { owner } = await hostedOwner();
  const say = (text) => owner.call('words.say', { text, directory: owner.repo });
  const task = await owner.begin('Billing migration');
  expect(await say('run the checks')).toMatchObject({ action: 'continue', task });

  await owner.addProject(owner.repo, { settings: { check: 'test ! -e broken' } });
  owner.model.when('fix the totals', '@WRITE broken yes');
  await say("fix the totals and when that's green mark this done");
  await until(async () => (await owner.show(task)).check?.state === 'failed');
  expect(await owner.call('words.pending')).toMatchObject([{ task }]);
  expect((await say('what happened overnight?')).recall.text).toMatch(
    /Blocked\n.*: Done\.\n +Its check fails\.$/,
  );
  await owner.call('run.continue', { task, text: '@RUN rm broken @WRITE totals.js right' });
  await until(async () => (await owner.show(task)).status === 'done');
});

test('words change a model, and start a written-down task later, and Undo takes each back', async () => {
  const { owner } = await hostedOwner();
  const say = (text, caller = {}) => owner.call('words.say', { text, directory: owner.repo }, caller);
  const summaryOf = (task) => owner.call('task.summary', { task });
  const task = await owner.begin('Billing migration');
  const optionsNow = async () => (await owner.show(task)).runs[0].options;

  expect(await say('go into plan mode')).toMatchObject({ action: 'configure', task });
  expect(await optionsNow()).toEqual({ mode: 'plan' });
  await owner.call('words.undo');
  expect(await optionsNow()).toBeUndefined();
  expect(await say('switch to auto mode')).toMatchObject({ action: 'ask' });
  await expect(say('go into ask mode', { insideRun: true })).rejects.toMatchObject({ code: 'refused' });

  const { task: later } = await say('new task for later: tidy the footer');
  await expect(say(`start #${later} in 2 hours`, { insideRun: true })).rejects.toMatchObject({
    code: 'refused',
  });
  await say(`start #${later} in 2 hours`);
  expect((await summaryOf(later)).waiting.state).toBe('scheduled');
  await owner.call('words.undo');
  expect((await summaryOf(later)).waiting.state).toBe('written');

  await say(`start #${later} in 2 hours`);
  owner.clock.advance(2 * 3_600_000);
  await until(async () => (await owner.show(later)).runs.length === 1);
});
