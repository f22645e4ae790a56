import { expect, test } from 'vitest';
import { accessibilityFaults, screenshot, sharedBrowser } from '../../support/browser';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { openPhone } from '../../support/phone';
import { openTaskPage } from '../../support/task-page/open-task-page';
import { until } from '../../support/until';

needs('chromium');

const show = (entry) => `@TOOL Show ${JSON.stringify(entry)}`;
const paragraphs = (word) =>
  Array.from({ length: 30 }, (_, at) => `${word} paragraph ${at + 1}.\\n\\n`).join('');
const hunks = [
  { oldStart: 7, newStart: 7, lines: [' const tax = 0.2;', '-return sum;', '+return round(sum); // <b>'] },
];
const edit = {
  type: 'tool',
  key: 'edit',
  title: 'Edit cart.js',
  kind: 'edit',
  diffs: [{ path: 'cart.js', added: 1, removed: 1, hunks }],
};
const steps = [
  { text: 'Find the rounding', state: 'done' },
  { text: 'Round after tax', state: 'doing' },
];

test('an agent with no terminal is followed, answered and interrupted by keyboard, and the phone shares it', async () => {
  const [owner, browser] = await Promise.all([openOwner(), sharedBrowser()]);
  const { model } = owner;
  model.when(
    'Fix the rounding',
    [
      ...Array.from({ length: 205 }, (_, at) => show({ type: 'notice', text: `Remark ${at + 1}.` })),
      show({ type: 'plan', key: 'plan', steps }),
      `@STREAM ${paragraphs('Early')}`,
      '@HOLD early',
      `@STREAM ${paragraphs('Late')}`,
      '@HOLD late',
      show({ ...edit, status: 'completed' }),
      '@ASK echo checked',
      show({ type: 'tool', key: 'test', title: 'npm test', kind: 'execute', status: 'running', diffs: [] }),
      '@HOLD forever',
    ].join('\n'),
  );
  const task = await owner.begin('Fix the rounding', { agent: 'gemini' });
  await until(
    async () => (await owner.call('conversation.read', { task, run: 1 })).items.at(-1).entry.type === 'text',
  );
  const { page, button, complaints } = await openTaskPage(browser, await owner.connect(), task);
  const log = page.getByRole('log');
  const box = page.locator('.composer textarea');
  const position = () =>
    log.evaluate(({ scrollTop, scrollHeight, clientHeight }) => ({
      top: scrollTop,
      fromEnd: scrollHeight - clientHeight - scrollTop,
    }));
  const followsEnd = () => until(async () => (await position()).fromEnd < 1);

  await log.getByText('Early paragraph 30.').waitFor();
  await followsEnd();
  await page.getByText('Plan: 1 of 2 done · Round after tax').waitFor();
  await page.locator('.composer textarea:focus').waitFor();
  await page.keyboard.press('PageUp');
  await button('Latest').waitFor();
  await button('Show earlier').focus();
  const placeOf = async (text) => Math.round((await log.getByText(text).boundingBox()).y);
  const place = await placeOf('Remark 10.');
  await page.keyboard.press('Enter');
  await log.getByText('Remark 1.').waitFor();
  await until(async () => (await placeOf('Remark 10.')) === place);
  const { top } = await position();
  model.release('early');
  await log.getByText('Late paragraph 30.').waitFor();
  expect((await position()).top).toBe(top);
  await button('Latest').press('Enter');
  model.release('late');

  const approval = page.getByRole('group', { name: /wants to run/ });
  await page.locator('.approvals:not(.settling)').waitFor();
  await followsEnd();
  expect(await button('Show terminal').count()).toBe(0);
  // Under a terminal there is little room, and the buttons must not be in sight without what they allow.
  const size = page.viewportSize();
  await page.setViewportSize({ width: 930, height: 390 });
  await followsEnd();
  expect((await approval.boundingBox()).y).toBeGreaterThan((await log.boundingBox()).y);
  await page.setViewportSize(size);
  await followsEnd();
  await box.press('ArrowUp');
  await screenshot(page, 'task-page/conversation');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press('1');
  await approval.waitFor({ state: 'detached' });
  await log.getByText(/^Allowed · editor/).waitFor();
  await log.getByRole('img', { name: 'running' }).waitFor();
  await page.locator('.composer textarea:focus').waitFor();
  await page.keyboard.press('Escape');
  await log.getByRole('img', { name: 'interrupted' }).waitFor();

  await log.locator('summary', { hasText: 'Edit cart.js' }).press('Enter');
  expect(await log.locator('.diff-line[data-sign="+"]').innerText()).toMatch(
    /^8\s+\+\s+return round\(sum\); \/\/ <b>$/,
  );
  await box.press('ArrowUp');
  expect(await box.inputValue()).toBe('Fix the rounding');
  // Elsewhere these words would close the task.
  await box.fill('mark it done');
  await box.press('Enter');
  await until(() => model.prompts().at(-1) === 'mark it done');
  await followsEnd();
  await page.getByRole('link', { name: 'Overview' }).press('Enter');
  await page.getByRole('list', { name: 'Timeline' }).waitFor();
  expect(complaints).toEqual([]);

  const phone = await openPhone(browser, (await owner.call('web.pair')).url);
  await phone.openTask(task);
  model.when(
    'and the invoices',
    '@STREAM Looking at the invoices.\n@ASK echo invoices\n@SAY Both are right.',
  );
  await phone.page.getByRole('log').getByText('mark it done').waitFor();
  await phone.box.fill('and the invoices');
  await phone.button('Send').click();
  await phone.sees('Looking at the invoices.');
  await phone.approval('echo invoices').waitFor();
  await phone.inspect('conversation');
  await phone.allow('echo invoices');
  await phone.sees('Both are right.');
  expect(phone.complaints).toEqual([]);
});
