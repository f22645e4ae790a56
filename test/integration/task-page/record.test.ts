import fs from 'node:fs';
import { expect, test } from 'vitest';
import { accessibilityFaults, screenshot, sharedBrowser } from '../../support/browser';
import { needs } from '../../support/parts';
import { openTaskPage, themeNames } from '../../support/task-page/open-task-page';
import { richTask } from '../../support/task-page/rich-task';
import { seededDesk } from '../../support/task-page/seeded-desk';
import { until } from '../../support/until';

needs('chromium');

test('a busy task reads well in every theme, and each control asks the editor for the right thing', async () => {
  const devam = await richTask();
  const { page, host, actions, complaints, setTheme, button } = await openTaskPage(
    await sharedBrowser(),
    devam,
    41,
    { presence: 'shown' },
  );
  const unseen = async () => (await devam.call('task.show', { task: 41 })).runs[1].turns[1].unseen;
  await page.getByRole('region', { name: 'Latest answer' }).getByText('Redirect fixed.').waitFor();
  expect(await unseen()).toBe(true);
  host.setPresence('watched');
  await until(async () => !(await unseen()));

  await button(/^Finish the redirect/).press('Enter');
  for (const theme of themeNames) {
    await setTheme(theme);
    await screenshot(page, `task-page/${theme}`);
    expect.soft(await accessibilityFaults(page), theme).toEqual([]);
  }

  const timeline = page.getByRole('list', { name: 'Timeline' });
  const rival = page.getByRole('group', { name: 'Codex · rival' });
  const turn = { of: 'turn', run: 2, turn: 1 };
  const controls = [
    [button('Continue'), { kind: 'continue' }],
    [button(/^Review$/), { kind: 'review' }],
    [button(/^Changes$/), { kind: 'changes', scope: { of: 'task' } }],
    [button(/^Finish$/), { kind: 'finish' }],
    [button('Copy a pull request description'), { kind: 'copy-description' }],
    [button('src/auth.ts:88'), { kind: 'finding', id: expect.any(String) }],
    [button('Open diff'), { kind: 'changes', scope: turn }],
    [button(/^debug.log$/, timeline), { kind: 'file', scope: turn, path: 'debug.log' }],
    [button('Revert debug.log'), { kind: 'revert', run: 2, turn: 1, path: 'debug.log' }],
    [button('Revert turn'), { kind: 'revert', run: 2, turn: 1 }],
    [button('Compare', rival), { kind: 'compare', run: 3, against: 2 }],
    [button('Keep', rival), { kind: 'keep', run: 3 }],
    [button('Apply', rival), { kind: 'apply', run: 3 }],
  ];
  for (const [control] of controls) await control.press('Enter');
  await until(() => actions.length >= controls.length);
  expect(actions).toEqual(controls.map(([, action]) => action));

  fs.rmSync((await devam.call('task.show', { task: 41 })).runs[2].directory, { recursive: true });
  await devam.call('task.notes', { task: 41, notes: 'The rival is gone.' });
  await page.getByText('worktree removed').waitFor();
  expect(await button('Apply').count()).toBe(0);

  const unanchored = page.getByRole('listitem').filter({ hasText: 'src/routes.ts:12' });
  expect(await unanchored.innerText()).toContain('not found in the changes');
  expect(await button('src/routes.ts:12').count()).toBe(0);
  await button('Dismiss', unanchored).press('Enter');
  await page.getByText('1 resolved or dismissed').waitFor();
  await page.getByRole('checkbox', { name: /No test covers/ }).press('Space');
  await button('Send 2 to Claude Code').waitFor();

  await setTheme('vscode-light');
  await page.setViewportSize({ width: 360, height: 800 });
  expect(await page.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  await screenshot(page, 'task-page/narrow');
  await page.getByRole('tab', { name: 'Timeline' }).press('End');
  expect(await page.getByRole('row', { name: /^Total/ }).innerText()).toMatch(
    /6\s+197,400\s+157,920\s+9,870\s+\$0.55/,
  );
  await page.keyboard.press('ArrowLeft');
  await page.getByRole('tabpanel', { name: 'Settings' }).waitFor();
  expect(complaints).toEqual([]);
});

test('typing outlives live updates, other writers and reloads, and an answer stays harmless', async () => {
  const answer = [
    '<script>document.title = "ran"</script> <img src="http://127.0.0.1/html.png">',
    '![chart](http://127.0.0.1/remote.png) [quit](command:workbench.action.quit) [run](javascript:alert(1))',
    '[file](/shop/auth.ts) README.md [the docs](https://docs.invalid/login)',
  ].join('\n\n');
  const devam = await seededDesk(({ run, turn }) => {
    const only = run('claude');
    turn(only, '<b>Explain</b>', { answer });
    turn(only, 'Go on', {
      state: 'failed',
      failure: { kind: 'usage-limit', message: 'The limit resets at 5.' },
    });
  });
  const { page, actions, strays, complaints, reload, button } = await openTaskPage(
    await sharedBrowser(),
    devam,
    41,
  );
  const saved = () => devam.call('task.show', { task: 41 });

  const latest = page.getByRole('region', { name: 'Latest answer' });
  expect(await latest.innerText()).toMatch(/<script>.*\[image: chart\] quit/s);
  expect(await latest.locator('img, script, [href]').allInnerTexts()).toEqual([
    'http://127.0.0.1/html.png',
    'the docs',
  ]);
  await latest.getByRole('link', { name: 'the docs' }).press('Enter');
  await button('Hand Off', page.getByRole('group', { name: 'Claude Code failed' })).click();
  await until(() => actions.length === 2);
  expect(actions).toEqual([
    { kind: 'link', url: 'https://docs.invalid/login' },
    { kind: 'handoff', run: 1 },
  ]);

  const message = page.getByRole('textbox', { name: 'Message to Claude Code' });
  const notes = page.getByRole('textbox', { name: 'Task notes' });
  await message.fill('A long message,\nnot sent yet');
  await page.getByRole('tab', { name: 'Notes' }).click();
  await page.getByRole('textbox', { name: 'Notes for shop' }).fill('Use pnpm.');
  await notes.fill('Keep the');
  await devam.call('task.rename', { task: 41, title: 'Renamed meanwhile' });
  await page.getByRole('heading', { name: 'Renamed meanwhile' }).waitFor();
  await page.keyboard.type(' API.');
  await until(async () => (await saved()).notes === 'Keep the API.');
  expect((await saved()).projectNotes).toBe('Use pnpm.');

  const tooLong = 'x'.repeat(20_001);
  await notes.fill(tooLong);
  await page.getByRole('alert').getByText('the limit is 20000').waitFor();
  await devam.call('task.notes', { task: 41, notes: 'From the phone.' });
  await page.getByRole('alert').getByText('From the phone.').waitFor();
  await reload();
  await page.getByRole('tab', { name: 'Notes' }).click();
  expect(await message.inputValue()).toBe('A long message,\nnot sent yet');
  expect(await notes.inputValue()).toBe(tooLong);
  await notes.fill('Mine.');
  await screenshot(page, 'task-page/notes');
  expect(await accessibilityFaults(page)).toEqual([]);
  expect((await saved()).notes).toBe('From the phone.');
  await button('Keep mine').click();
  await until(async () => (await saved()).notes === 'Mine.');

  await devam.call('task.delete', { task: 41 });
  await page.getByRole('alert').getByText('There is no task #41').waitFor();
  expect(await page.locator('body').innerText()).not.toMatch(/Renamed meanwhile|Explain/);
  expect([...strays, ...complaints]).toEqual([]);
});

test('a task of 1,000 turns draws only a window of them, and opens at any one', async () => {
  const devam = await seededDesk(({ run, turn }) => {
    const only = run('claude');
    for (let step = 1; step <= 1000; step++) turn(only, `Step ${step}.`, { answer: `Did ${step}.` });
  });
  const { page, host, button } = await openTaskPage(await sharedBrowser(), devam, 41, {
    spot: { run: 1, turn: 300 },
  });
  const rows = page.getByRole('list', { name: 'Timeline' }).getByRole('listitem');
  const focused = (text) => page.locator('button:focus', { hasText: text });

  await focused('Step 300.').waitFor();
  expect(await focused('Step 300.').getAttribute('aria-expanded')).toBe('true');
  expect(await rows.count()).toBe(50);
  await button('Show earlier').press('Enter');
  await focused('Step 275.').waitFor();
  await button('Step 250.').waitFor();
  await button('Show later').press('Enter');
  await focused('Step 299.').waitFor();
  host.reveal({ turn: 1000 });
  await focused('Step 1000.').waitFor();
  expect([await rows.count(), await button('Show later').count()]).toEqual([50, 0]);
});
