import path from 'node:path';
import { expect, test } from 'vitest';
import { sharedBrowser } from '../../support/browser';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { openPhone } from '../../support/phone';
import { repository, scratch } from '../../support/scratch';
import { until } from '../../support/until';
import { openTunnel } from '../../support/web/tunnel';

needs('chromium');

async function withPhone() {
  const owner = await openOwner();
  const tunnel = await openTunnel((await owner.call('web.configure', { on: true })).port);
  const { code } = await owner.call('web.pair', { publicAddress: tunnel.url });
  const phone = await openPhone(await sharedBrowser(), `${tunnel.url}#pair=${code}`);
  return { owner, tunnel, phone, page: phone.page, model: owner.model };
}

const textsOf = ({ runs }) =>
  runs.flatMap((run) => [...run.turns, run].flatMap(({ messages }) => messages.map(({ text }) => text)));

test('an approval that arrives while calls fail is shown, and an answer that loses says what won', async () => {
  const { owner, tunnel, phone, page } = await withPhone();
  await phone.sees('Nothing needs you');
  await page.clock.install();
  tunnel.failsCalls = true;
  const task = await owner.begin('@ASK touch deployed');
  const [approval] = await until(async () => {
    const asked = await owner.call('approval.list');
    return asked.length > 0 && asked;
  });
  await phone.reaches('Unreachable');
  tunnel.failsCalls = false;
  await page.clock.fastForward(2000);
  await phone.approval('touch deployed').waitFor();
  await phone.reaches('Online');

  const release = await phone.delay('approval.answer');
  await phone.button('Deny').click();
  await owner.call(
    'approval.answer',
    { approval: approval.id, answer: { decision: 'allow' } },
    { channel: 'web', name: 'Tablet' },
  );
  await phone.approval('touch deployed').waitFor({ state: 'detached' });
  release();
  expect(await page.getByRole('alert').innerText()).toMatch(
    /^Already allowed on the web page \(Tablet\).*touch deployed/s,
  );
  await owner.settled(task);
  await phone.inspect('too-late');

  owner.clock.advance(31 * 24 * 3600_000);
  await page.reload();
  await phone.sees('not used for 30 days');
});

test('words go to the task that they were written for, once, and what is typed meanwhile stays apart', async () => {
  const { owner, tunnel, phone, page, model } = await withPhone();
  const blog = repository(undefined, path.join(scratch(), 'blog'));
  await owner.addProject(blog);
  const feed = await owner.begin('Cache the feed', { directory: blog });
  const cart = await owner.begin('Speed up the cart');
  await page.getByPlaceholder(`#${cart}`).waitFor();

  tunnel.failsCalls = true;
  await phone.box.fill('make the button green');
  await phone.button('Send').click();
  await phone.sees('This may not have arrived');
  await owner.turn(feed, 'Use an ETag');
  tunnel.failsCalls = false;
  await page.reload();
  await page.locator('.preview', { hasText: `#${cart} Speed up the cart` }).waitFor();
  await phone.inspect('resend');

  const release = await phone.delay('words.say');
  await phone.button('Send').click();
  await phone.box.pressSequentially('and rounder');
  release();
  await phone.sees(`Sent to #${cart}`);
  expect(await phone.box.inputValue()).toBe('and rounder');
  expect(textsOf(await owner.settled(cart))).toEqual(['Speed up the cart', 'make the button green']);

  await phone.openTask(feed);
  await page.getByRole('heading', { name: 'Cache the feed' }).waitFor();
  expect(await phone.reply.count()).toBe(0);
  const changes = await page.context().newPage();
  await changes.goto(`${tunnel.url}#view=changes&task=${feed}`);
  await changes.getByText('No file was changed').waitFor();
  await owner.call('task.delete', { task: feed });
  for (const main of [page, changes].map((each) => each.getByRole('main'))) {
    await main.getByText(`There is no task #${feed}`).waitFor();
    expect(await main.innerText()).not.toMatch(/feed|ETag/);
  }
  await changes.close();

  await page.getByRole('link', { name: 'New task' }).click();
  await page.getByRole('combobox', { name: 'Project' }).selectOption({ label: 'blog' });
  await page.getByRole('combobox', { name: 'Agent' }).selectOption({ label: 'Codex' });
  await page.getByRole('checkbox').check();
  await page.getByLabel('What should it do?').fill('Add a sitemap');
  await page.reload();
  await phone.button('Start').click();
  await until(() => model.prompts().at(-1).includes('Add a sitemap'));
  expect(await owner.settled(cart + 1)).toMatchObject({
    project: { name: 'blog' },
    runs: [{ agent: 'codex', worktree: { branch: expect.any(String) } }],
  });
});

test('a review is shown as at work, quick ticks hold still, and Review again after a lost answer is one review', async () => {
  const { owner, tunnel, phone, page, model } = await withPhone();
  model.when('Fix the login', '@WRITE auth.ts export {};');
  model.when(
    'Review the changes',
    '@HOLD review\n@SAY - [high] auth.ts:1 open redirect\\n- [low] auth.ts:1 naming',
  );
  const task = await owner.begin('Fix the login');
  await owner.settled(task);
  await owner.call('run.follow', { task, relation: 'review', agent: 'codex' });
  await phone.sees('shop · Codex reviewing');
  await phone.openTask(task);
  await page.getByRole('main').getByText('shop · Codex reviewing').waitFor();
  model.release('review');

  // The record is read again between the two ticks, and knows only of the first.
  const [first, second] = ['open redirect', 'naming'].map((name) => page.getByRole('checkbox', { name }));
  await first.check();
  await until(async () => (await owner.show(task)).findings[0].ticked);
  const release = await phone.delay('findings.mark');
  await second.check();
  await owner.call('task.rename', { task, title: 'Login' });
  await page.getByRole('heading', { name: '#1 Login' }).waitFor();
  expect([await first.isChecked(), await second.isChecked()]).toEqual([true, true]);
  release();
  await phone.button('Send 2 to Claude Code').click();
  await until(() => model.prompts().length === 3);
  await owner.settled(task);

  model.when('Review again', '@SAY Nothing more.');
  tunnel.losesAnswerTo = 'findings.recheck';
  await phone.button('Review again').click();
  await page.getByRole('main').getByText('Your computer did not answer').waitFor();
  await owner.settled(task);
  tunnel.losesAnswerTo = undefined;
  await page.reload();
  await Promise.all([page.waitForResponse('**/findings.recheck'), phone.button('Review again').click()]);
  expect((await owner.settled(task)).runs[1].turnCount).toBe(2);
});
