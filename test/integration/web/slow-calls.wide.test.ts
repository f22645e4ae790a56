import { expect, test } from 'vitest';
import { sharedBrowser } from '../../support/browser';
import { needs } from '../../support/parts';
import { openPhone } from '../../support/phone';
import { until } from '../../support/until';
import { withCheck } from '../work/unattended';

needs('chromium');

test('"run the check" waits for a check that takes minutes', async () => {
  const { owner, runs, hold } = await withCheck();
  await owner.settled(await owner.begin('@SAY Only talk.'));
  const phone = await openPhone(await sharedBrowser(), (await owner.call('web.pair')).url);
  await phone.page.clock.install();
  await phone.page.reload();
  await phone.reaches('Online');
  const release = hold();
  const reply = phone.say('run the check');
  await until(() => runs().length === 1);
  // Each rename is a sign of life on the stream, as its heartbeat would be.
  for (const seconds of [20, 40, 60, 80]) {
    await owner.call('task.rename', { task: 1, title: `After ${seconds} seconds` });
    await phone.sees(`After ${seconds} seconds`);
    await phone.page.clock.fastForward(20_000);
  }
  release();
  expect(await reply).toContain('passes');
});
