import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { accessibilityFaults, screenshot, sharedBrowser } from '../../support/browser';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { openTaskPage } from '../../support/task-page/open-task-page';
import { until } from '../../support/until';

needs('chromium');

test('from the page alone: approve, answer, queue, interrupt, send findings, review again and undo', async () => {
  const [desk, browser] = await Promise.all([openOwner(), sharedBrowser()]);
  const { model, repo } = desk;
  const devam = await desk.connect();
  const command = `echo 'export const next = 1;' > auth.ts`;
  const question = {
    header: 'Page',
    multiSelect: false,
    options: ['Home', 'Cart'].map((label) => ({ label, description: `The ${label} page` })),
  };
  model.when(
    'Fix the login',
    `@ASK ${command}\n@TOOL AskUserQuestion ${JSON.stringify(['Which page?', 'Which tone?', 'Which font?'].map((text) => ({ questions: [{ ...question, question: text }] })))}\n@HOLD forever\n@SAY Late.`,
  );
  model.when('Wrap it up', '@SAY Wrapped up.');
  model.when('Review the changes', '@SAY - [high] auth.ts:1 open redirect\\n- [low] gone.ts:9 naming');
  model.when('Please fix', '@WRITE guard.ts export const guard = true;\n@SAY Guarded.');
  model.when('Review again', '@SAY - [low] guard.ts:1 wants a comment');

  const { task } = await desk.devam('new', '--no-run', 'Fix the login redirect');
  const { page, actions, complaints, button } = await openTaskPage(browser, devam, task);
  const box = page.locator('footer textarea');
  await box.fill('Start with the form.');
  await box.press('Control+Enter');

  const approval = page.getByRole('group', { name: 'Claude Code wants to run' });
  expect(await approval.locator('pre').innerText()).toBe(command);
  expect(await approval.innerText()).toContain(repo);
  await until(async () => (await box.inputValue()) === '');
  await screenshot(page, 'task-page/approval');
  await button('Allow once').press('Enter');
  await page.getByRole('radio', { name: 'Cart' }).check();
  await screenshot(page, 'task-page/question');
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(/^Answer$/).click();
  await page.getByRole('group', { name: 'Which tone?' }).getByRole('textbox').fill('Dry');
  await button(/^Answer$/).click();
  await page.getByRole('group', { name: 'Which font?' }).waitFor();
  await box.fill('Whatever the header uses');
  await button('Answer with this').click();
  const answers = await until(async () => {
    const settled = (await desk.show(task)).approvals.filter(({ state }) => state === 'resolved');
    return settled.length === 4 && settled.slice(1).map(({ answered }) => answered.answer.choices);
  });
  expect(answers).toEqual([[['Cart']], [['Dry']], [['Whatever the header uses']]]);

  const queue = page.getByRole('list', { name: 'Messages that wait' });
  await box.fill('Add a spinner');
  await button(/^Queue$/).click();
  await button('Cancel', queue).click();
  await queue.waitFor({ state: 'detached' });
  await box.fill('Add a test');
  await box.press('Enter');
  await queue.getByText('Add a test').waitFor();
  await box.fill('Wrap it up');
  await button('Interrupt and send').click();
  await page.getByRole('region', { name: 'Latest answer' }).getByText('Wrapped up.').waitFor();
  await desk.settled(task);
  expect(model.prompts().slice(1)).toEqual(['Add a test', 'Wrap it up']);

  await box.fill('review it with codex');
  await page.locator('.preview', { hasText: /^Review #1/ }).waitFor();
  await button('Send to Claude Code as written').waitFor();
  await box.press('Enter');
  await page.getByRole('checkbox', { name: 'open redirect' }).check();
  await button('Send 1 to Claude Code').click();
  await page.getByRole('region', { name: 'Latest answer' }).getByText('Guarded.').waitFor();
  const asked = model.prompts().findLast((prompt) => prompt.includes('Please fix'));
  expect([asked.includes('open redirect'), asked.includes('naming')]).toEqual([true, false]);
  await button(/^Sent 1 finding/).waitFor();
  await button('Review again').click();
  await page.getByRole('checkbox', { name: 'wants a comment' }).waitFor();
  await page.getByText('2 resolved or dismissed').waitFor();

  await desk.settled(task);
  await devam.call('revert', { id: 'revert', task, run: 1, turn: 4 });
  expect(fs.existsSync(path.join(repo, 'guard.ts'))).toBe(false);
  await button(/^Undo$/, page.getByRole('list', { name: 'Timeline' })).click();
  await until(() => actions.at(-1)?.kind === 'undo');
  await devam.call('revert.undo', { task, revert: actions.at(-1).revert });
  await button(/^Reverted 1 file undone/).waitFor();
  expect(fs.existsSync(path.join(repo, 'guard.ts'))).toBe(true);

  await button(/^Fix the login redirect/).click();
  await page.getByText(/^Allowed · editor/).waitFor();
  await screenshot(page, 'task-page/loop');
  expect(complaints).toEqual([]);
});
