import { expect, test } from 'vitest';
import { accessibilityFaults, screenshot, sharedBrowser } from '../../support/browser';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { openPhone } from '../../support/phone';
import { openTaskPage } from '../../support/task-page/open-task-page';
import { until } from '../../support/until';

needs('chromium');

const files = { 'src/checkout/totals.ts': 'export {};\n', 'README.md': '# Shop\n' };
const png =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const photo = { name: 'bug.png', mimeType: 'image/png', buffer: Buffer.from(png, 'base64') };

async function withPhone() {
  const owner = await openOwner({ files });
  const phone = await openPhone(await sharedBrowser(), (await owner.call('web.pair')).url);
  return { owner, phone, page: phone.page, model: owner.model };
}

test('a task starts on the phone with options, a file and a photo, and its plan, rules and limit are handled there', async () => {
  const { owner, phone, page, model } = await withPhone();
  const plan = '## Plan\n\n1. Round after tax\n2. Add a test';
  const gauges = { context: { used: 84_000, size: 200_000 }, windows: [{ minutes: 300, usedPercent: 80 }] };
  model.when(
    'Fix the rounding',
    `@TOOL Gauges ${JSON.stringify(gauges)}\n@TOOL ExitPlanMode ${JSON.stringify({ plan })}\n@ASK echo checked one\n@ASK echo checked two`,
  );

  await page.getByRole('link', { name: 'New task' }).click();
  const prompt = page.getByLabel('What should it do?');
  await prompt.fill('Fix the rounding in @tot');
  await page.getByRole('option', { name: '@src/checkout/totals.ts' }).click();
  const picker = page.locator('input[type=file]');
  await picker.setInputFiles({
    name: 'film.mov',
    mimeType: 'video/quicktime',
    buffer: Buffer.alloc(9 * 1024 * 1024),
  });
  await page.getByRole('alert').getByText('film.mov').waitFor();
  await picker.setInputFiles(photo);
  await page.getByText('Model, effort and mode').click();
  await page.getByRole('combobox', { name: 'Model' }).selectOption('opus');
  await page.getByRole('combobox', { name: /^Mode(?!l)/ }).selectOption('plan');
  await phone.button('Remove bug.png').waitFor();
  await page.reload();
  await phone.sees('Attach these again: bug.png');
  await picker.setInputFiles(photo);
  await page.getByText('opus · plan first').click();
  await page.getByRole('combobox', { name: 'Effort' }).selectOption('high');
  await phone.inspect('new-task');
  await phone.button('Start').click();

  const card = page.getByRole('group', { name: 'Claude Code has a plan' });
  await card.getByRole('listitem').getByText('Round after tax').waitFor();
  expect(model.requests).toMatchObject([
    {
      prompt: expect.stringContaining('Fix the rounding in @src/checkout/totals.ts'),
      options: { model: 'opus', effort: 'high', mode: 'plan' },
      parts: expect.arrayContaining([expect.objectContaining({ type: 'image' })]),
    },
  ]);
  await phone.inspect('plan');
  await phone.button('Go ahead').click();
  await phone.button('Always in this task…').click();
  await phone.sees(/always allow.*echo checked/);
  await phone.inspect('always');
  expect(await owner.call('rule.list', {})).toEqual([]);
  await phone.button('Yes, always').click();
  await owner.settled(1);

  await page.getByRole('main').getByText('context 42% full').click();
  const rules = page.getByRole('group', { name: 'Always allowed in this task' });
  await rules.getByText('echo checked').waitFor();
  await phone.inspect('settings');
  await phone.button('Revoke').click();
  await rules.waitFor({ state: 'detached' });
  expect(await owner.call('rule.list', { task: 1 })).toEqual([]);
  await page
    .getByRole('list', { name: 'Timeline' })
    .getByRole('button', { name: /^Fix the rounding/ })
    .click();
  await phone.sees('Allowed by a rule');
  await until(() =>
    page.getByRole('img', { name: 'Attached image' }).evaluate((image) => image.naturalWidth === 1),
  );

  await phone.box.fill('this is how it looks now');
  await picker.setInputFiles(photo);
  await phone.button('Remove bug.png').waitFor();
  await phone.button('Send').click();
  await until(() => model.requests.length === 2);
  expect(model.requests[1].parts.map(({ type }) => type)).toContain('image');
  await owner.settled(1);

  await phone.goHome();
  await owner.turn(1, '@FAIL 429');
  await phone.sees('Claude Code waiting for its limit to reset');
  await phone.sees(/Claude Code · 80% of 5 hours used/);
  await phone.inspect('limit');
  await phone.button('Hand off to the other agent').click();
  await until(() => model.requests.at(-1).agent === 'codex');
  expect(phone.complaints).toEqual([]);
});

test('the task page completes commands, takes a pasted image, steers, reorders and changes options', async () => {
  const owner = await openOwner({ files });
  const { model } = owner;
  const task = await owner.begin('Fix the rounding\n@HOLD turn');
  const { page, button, complaints } = await openTaskPage(await sharedBrowser(), await owner.connect(), task);
  await page.setViewportSize({ width: 980, height: 640 });
  const box = page.getByRole('textbox', { name: 'Message to Claude Code' });
  const queue = page.getByRole('list', { name: 'Messages that wait' }).getByRole('listitem');
  const enqueue = async (text) => {
    await box.fill(text);
    await button(/^Queue$/).click();
    await queue.getByText(text).waitFor();
  };

  await box.fill('Use banker’s rounding');
  await box.evaluate((field, png) => {
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0));
    clipboardData.items.add(new File([bytes], 'image.png', { type: 'image/png' }));
    for (let times = 0; times < 2; times++)
      field.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  }, png);
  await button('Remove image-2.png').click();
  await button('Send now').click();
  await until(() => model.requests.length === 2);
  expect(model.requests[1].steered).toBe(true);
  expect(model.requests[1].parts.filter(({ type }) => type === 'image')).toHaveLength(1);
  await button('Remove image.png').waitFor({ state: 'detached' });

  for (const text of ['Update the changelog', 'Add a test']) await enqueue(text);
  await button('Move up').click();
  await queue.first().getByText('Add a test').waitFor();
  await button('Edit', queue.first()).click();
  await queue.getByRole('textbox').fill('Add two tests');
  await button('Save').click();
  await queue
    .first()
    .filter({ hasText: /^queued.*Add two tests/ })
    .waitFor();
  await box.fill('/');
  await page.getByRole('option', { name: /greet/ }).waitFor();
  await screenshot(page, 'task-page/completion');
  expect(await accessibilityFaults(page)).toEqual([]);
  await box.pressSequentially('gr');
  await box.press('Tab');
  await box.pressSequentially('Ada');
  await box.press('Control+Enter');
  await queue.getByText('/greet Ada').waitFor();
  model.release('turn');
  await owner.settled(task);
  expect(model.prompts().slice(2, 4)).toEqual(['Add two tests', 'Update the changelog']);
  expect(model.requests.at(-1).parts).toMatchObject([{ type: 'command', name: 'greet' }]);

  await page.getByRole('tab', { name: 'Settings' }).click();
  await page.getByRole('combobox', { name: 'Model' }).selectOption('sonnet');
  await page.getByRole('banner').getByText('sonnet').waitFor();
  await screenshot(page, 'task-page/settings');
  await owner.turn(task, 'Go on');
  expect(model.requests.at(-1).options).toEqual({ model: 'sonnet' });
  expect(complaints).toEqual([]);
});

test('the phone’s box completes a task’s number, and a step that waits is listed and cancelled', async () => {
  const { owner, phone, page, model } = await withPhone();
  const task = await owner.begin('Fix the rounding\n@HOLD turn');
  await owner.begin('Write the release notes', { start: false });
  await phone.box.fill('#round');
  await page.getByRole('option', { name: 'Fix the rounding' }).click();
  expect(await phone.box.inputValue()).toBe(`#${task} `);

  await phone.openTask(task);
  await phone.say('add a test, then mark it done');
  const step = page
    .getByRole('list', { name: 'Messages that wait' })
    .getByRole('listitem')
    .filter({ hasText: 'done' });
  await step.waitFor();
  await phone.inspect('step');
  await step.getByRole('button', { name: /^Cancel/ }).click();
  await step.waitFor({ state: 'detached' });
  model.release('turn');
  expect((await owner.settled(task)).status).toBe('open');
});
