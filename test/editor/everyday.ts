import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { keeperRecords } from '../../src/keeper/folder';
import { newId } from '../../src/platform/ids';
import type { Editor } from '../support/editor/editor';
import { patience, type EditorWindow } from '../support/editor/editor-window';
import { claudeOnce, runOutside } from '../support/history/outside';
import { writeFiles } from '../support/repository';
import { until } from '../support/until';
import { letSetupPass } from './shop';

export async function composers(editor: Editor, window: EditorWindow) {
  const { model, finished } = editor;
  const typed = (text) =>
    until(async () => (await window.input.inputValue()) === text, { seconds: patience });
  await window.write('New Task', 'New Task in', '/shi');
  await window.sees(window.choices.first(), '/ship', 'Ships the shop');
  await window.shot('command');
  await window.input.press('Enter');
  await typed('/ship ');
  await window.page.keyboard.type('staging');
  await window.sees(window.choices.first(), 'Claude Code');
  await window.input.press('Enter');
  const task = await editor.latestTask();
  await finished(task, 1, 1);
  expect(model.requests.at(-1).whole).toContain('Ship it to staging.');
  await editor.call('task.rename', { task, title: 'Release notes' });

  await window.write('Continue Task', 'Continue Task', 'tell #rel');
  await window.sees(
    window.choices.filter({ has: window.page.locator('.codicon-tasklist') }),
    'Release notes',
  );
  await window.input.press('Enter');
  await typed(`tell #${task} `);
  await window.input.fill('Compare these');

  await window.box.getByRole('button', { name: /^Write in an Editor Tab/ }).click();
  await window.sees(window.editor, 'Compare these');
  await window.page.keyboard.type(' with @pric');
  await window.sees(window.page.locator('.suggest-widget'), '@prices.json');
  await window.page.keyboard.press('Tab');
  await window.dropFile('from outside.txt', 'The heron is grey.');
  await window.sees(window.editor, '@prices.json', '[from outside.txt]');
  await window.command('View: Show Explorer');
  await window.row(/^old name\.txt/).hover();
  await window.page.mouse.down();
  await window.page.keyboard.down('Shift');
  await window.page.mouse.move(900, 160, { steps: 5 });
  await window.page.mouse.up();
  await window.page.keyboard.up('Shift');
  await window.sees(window.editor, '[old name.txt]');
  await window.shot('dropped');
  await window.page.keyboard.press('Control+Enter');
  await window.sees(window.box, 'with from outside.txt, old name.txt');
  await window.choose('Send to Claude Code');
  await finished(task, 1, 2);
  expect(model.requests.at(-1).whole).toMatch(/The heron is grey/);
}

export async function options(editor: Editor, window: EditorWindow) {
  const { model, finished } = editor;
  const plan = (text) => {
    const [file] = /[\w/.-]+\/plans\/[\w-]+\.md/.exec(model.requests.at(-1).whole);
    return `@WRITE ${file} ${text} @TOOL ExitPlanMode {}`;
  };
  await window.newTask('Think about the colours', 'careful');
  const task = await editor.latestTask();
  await finished(task, 1, 1);
  expect(model.requests.at(-1).body.model).toContain('sonnet');

  // Its own terminal would answer for it, so the person looks elsewhere.
  model.when('Plan it', `@HOLD plan ${plan('# Colours\\n\\n1. Paint it green.\\n2. Test it.')}`);
  await editor.call('run.continue', { id: newId(), task, text: 'Plan it' });
  await window.openFile('prices.json');
  await window.editor.getByText('"tea"').click();
  model.release('plan');
  await window.toasts.getByRole('link', { name: 'Read the Plan' }).click();
  await window.sees(window.taskPage.getByRole('listitem'), 'Paint it green.');
  await window.shot('plan');
  await window.toasts.getByRole('link', { name: 'Send Back…' }).click();
  await window.sees(window.box, 'Send the Plan Back');
  await window.input.fill('Blue, please');
  await window.input.press('Enter');
  await until(() => model.requests.at(-1).whole.includes('Blue, please'));
  await until(async () => (await editor.runsOf(task))[0].standing.match(/idle|unread/));

  model.when('Plan again', plan('# Colours\\n\\n1. Paint it blue.\\n2. Test it.'));
  await editor.call('run.continue', { id: newId(), task, text: 'Plan again' });
  await window.sees(window.taskPage.getByRole('listitem'), 'Paint it blue.');
  await window.taskPage.getByRole('button', { name: 'Go ahead' }).click();
  await finished(task, 1, 3);
  await window.command('Devam: Make Tasks from the Plan');
  await window.sees(window.box, 'Paint it blue.', '2 Selected');
  await window.input.press('Enter');
  await window.row(/^Backlog, 2/).waitFor();

  await window.menu(/^Claude Code · work/, 'Change Model, Effort or Mode');
  await window.choose(/^Opus/);
  await window.row(/^Claude Code · work.*opus/).waitFor();
  await window.say('now the footer', 'Send to Claude Code');
  await until(() => model.requests.at(-1).prompt.includes('now the footer'));
  expect(model.requests.at(-1).body.model).toContain('opus');
}

export async function undo(editor: Editor, window: EditorWindow) {
  const { model, call } = editor;
  const statusOf = async (task) => (await call('task.summary', { task })).status;
  const billing = await editor.begin('Billing migration', 'Migrate the billing', 'codex');
  const login = await editor.begin('Login redirect', 'Fix the redirect', 'codex');
  await Promise.all([editor.finished(billing, 1, 1), editor.finished(login, 1, 1)]);
  await window.tidyUp();

  model.when('skip tenant 42', '@WRITE tenants.txt 42 @SAY Skipped.');
  await window.say('skip tenant 42', `#${login}`);
  await editor.finished(login, 1, 2);
  await window.status.getByRole('button', { name: /Undo/ }).waitFor();
  await window.shot('sent');
  model.when('', '@SAY Done.');
  await window.say('wrong task, I meant billing', `#${billing}`);
  await editor.finished(billing, 1, 2);
  await window.shot('moved');
  await window.answer(`#${billing}`, /^Revert/);
  await until(() => !fs.existsSync(path.join(editor.folder, 'tenants.txt')));

  await window.say('mark the billing task as done', `#${billing}`);
  await until(async () => (await statusOf(billing)) === 'done');
  await window.shot('done');
  await window.answer('done', 'Undo');
  await until(async () => (await statusOf(billing)) === 'open');
}

export async function limit(editor: Editor, window: EditorWindow) {
  const { model, environment } = editor;
  // Only a subscription has a limit that resets.
  const claudeAiOauth = {
    accessToken: 'made-up',
    expiresAt: Date.now() + 1e9,
    scopes: ['user:inference'],
    subscriptionType: 'max',
  };
  writeFiles(environment.CLAUDE_CONFIG_DIR, { '.credentials.json': JSON.stringify({ claudeAiOauth }) });
  onTestFinished(() => fs.rmSync(path.join(environment.CLAUDE_CONFIG_DIR, '.credentials.json')));
  writeFiles(editor.folder, {
    '.vscode/settings.json': JSON.stringify({
      'terminal.integrated.env.linux': { ANTHROPIC_API_KEY: null },
      'devam.defaultAgent': 'codex',
    }),
  });
  await editor.hasDefaultAgent('codex');
  await window.openFile('prices.json');

  model.when('Add a wishlist', `@HOLD limit @FAIL 429 resets ${Math.floor(Date.now() / 1000) + 7200}`);
  await window.newTask('Add a wishlist', 'Claude Code');
  const task = await editor.latestTask();
  await window.sees(window.terminal, 'Add a wishlist');
  await window.editor.getByText('"tea"').click();
  model.release('limit');
  await window.row(/^Claude Code · work, goes on/).waitFor();
  await window.shot('limit');
  model.when('', '@SAY I have taken over.');
  await window.answer('Claude Code', 'Hand Off to Codex');
  await editor.finished(task, 2, 1);
  expect(model.requests.at(-1)).toMatchObject({ agent: 'codex', whole: expect.stringContaining('wishlist') });
  expect((await editor.runsOf(task))[0].resumesAt).toBeUndefined();
}

export async function menus(editor: Editor, window: EditorWindow) {
  const { model, call, folder } = editor;
  model.when('Raise the price', `@RUN sed -i 's/3$/5/' prices.json @SAY Raised.`);
  const request = { id: newId(), directory: folder, prompt: 'Raise the price', agent: 'codex' };
  letSetupPass(editor);
  const { task } = await call('task.create', { ...request, worktree: true });
  await editor.finished(task, 1, 1);
  await call('task.seen', { task });
  const row = new RegExp(`^#${task} `);
  await window.row(/^Needs you/).waitFor({ state: 'hidden' });

  await window.row(row).click({ button: 'right', position: { x: 80, y: 10 } });
  await window.page.getByRole('menuitem', { name: 'Rename Task' }).waitFor();
  await window.shot('menu');
  await window.page.keyboard.press('Escape');
  await window.menu(row, 'Show Changes');
  await window.sees(window.editor, '"tea": 5');
  await window.comment('"tea": 5', 'Too dear.');
  await window.pressInThread('Too dear.', 'Dismiss Finding');
  await window.thread('Too dear.').waitFor({ state: 'hidden' });
  expect(await call('findings.list', { task })).toMatchObject([{ state: 'dismissed' }]);

  writeFiles(folder, { 'prices.json': editor.read('prices.json').replace('3', '9') });
  await window.menu(row, 'Attempts and Worktrees', 'Apply Worktree to Checkout');
  await window.sees(window.editor, '<<<<<<<', '"tea": 9', '"tea": 5');
  await window.shot('conflict');
  await window.answer('1 conflict to resolve', 'Undo');
  await until(() => !editor.read('prices.json').includes('<<<'));
  expect(editor.read('prices.json')).toContain('"tea": 9');

  const other = await editor.begin('By hand', 'Tidy up', 'shell');
  await window.command('Devam: Stop All');
  await window.confirm(`#${other} By hand`, 'Stop All');
  await until(async () => (await call('overview', {})).live.length === 0);
  await window.say(`continue #${task}`, `#${task}`);
  await window.sees(window.terminal, 'Raised.');
}

export async function watching(editor: Editor, window: EditorWindow) {
  await window.command('Devam: Watch Outside Sessions');
  await window.choose('Sessions that you start in any terminal');
  await window.sees(window.status, 'Watching');
  editor.model.when('Count the stock', '@HOLD stock @SAY Counted.');
  const outside = runOutside(editor.environment, editor.folder, claudeOnce('Count the stock'));
  await window.row(/^#\d+ Count the.*watch only/).waitFor();
  await window.shot('watched');
  editor.model.release('stock');
  await outside;
  await window.row(/^#\d+ Count the/).click({ position: { x: 80, y: 10 } });
  await window.sees(window.taskPage, 'Counted.');
  await window.command('Devam: Watch Outside Sessions');
  await window.choose('Do Not Watch');
}

export async function flood(editor: Editor, window: EditorWindow) {
  await window.newTask('Print a lot', 'Shell');
  const loud = await editor.latestTask();
  await window.page
    .locator(`.terminal-wrapper.active textarea[aria-label*="#${loud} "]:focus`)
    .waitFor({ state: 'attached' });
  await window.sees(window.terminal, /shop[$#]/);
  await window.page.keyboard.type('yes "$(printf "line %s " 1 2 3 4 5 6 7 8)"\n');
  await window.sees(window.terminal, 'line 7 line 8');

  await window.write('Rename Task', `Rename #${loud}`, 'Still printing');
  await window.input.press('Enter');
  await window.row(/^#\d+ Still printing/).waitFor();
  await window.write('Continue Task', 'Continue Task', 'what needs me');
  await window.sees(window.choices.first(), /needs/i);
  await window.input.fill('');
  await window.input.press('Escape');

  await window.terminal.click({ position: { x: 5, y: 5 }, force: true });
  await window.page.keyboard.press('Control+C');
  await window.sees(window.terminal, /shop[$#]/);
}

export async function turkish(editor: Editor) {
  editor.model.when('Kargo', '@WRITE kargo.txt 5 @SAY Kargo ücreti eklendi.');
  const task = await editor.begin('Kargo ücreti', 'Kargo ücreti ekle', 'codex');
  await editor.finished(task, 1, 1);
  const window = await editor.open(editor.folder, 'tr');
  onTestFinished(() => window.page.close());
  await window.openView();
  await window.sees(window.sideBar, /görevler/i, '1 tur');
  await window.row(new RegExp(`^#${task} Kargo ücreti,.*\\+1`)).click({ position: { x: 80, y: 10 } });
  await window.sees(window.taskPage, 'Kargo ücreti eklendi.', 'Hedef');
  await window.page.keyboard.press('F1');
  await window.input.fill('>Devam: ');
  await window.sees(window.choices, 'Görev');
  await window.shot('turkish-palette');
  await window.page.keyboard.press('Escape');
  await window.page.keyboard.press('Control+Alt+K');
  await window.input.fill('kargoda kdv dahil olsun');
  await window.sees(window.choices.first(), /gönder/i, `#${task}`);
  await window.shot('turkish');
}

export async function restart(editor: Editor, window: EditorWindow) {
  const { model, home } = editor;
  model.when('Add a footer', '@HOLD footer @WRITE footer.txt Footer @SAY The footer is in.');
  await window.newTask('Add a footer', 'Codex');
  const task = await editor.latestTask();
  await window.row(/^Codex · work, working/).waitFor();
  await window.write('Continue Task', 'Continue Task', 'and centre it');
  await window.sees(window.choices.first(), 'and centre it');
  const keepers = () => keeperRecords(home).map(({ process }) => process.pid);
  const before = keepers();

  await editor.restart(window, async () => {
    model.release('footer');
    await until(() => fs.existsSync(path.join(editor.folder, 'footer.txt')));
  });
  await window.sees(window.terminal, 'The footer is in.');
  await window.openView();
  await window.row(new RegExp(`^#${task} .*\\+1`)).waitFor();
  expect(keepers()).toEqual(before);
  await window.command('Devam: Continue Task');
  await window.sees(window.choices.first(), '“and centre it”');
  await window.input.press('Enter');
  await editor.finished(task, 1, 2);
}

export async function slowStart(editor: Editor, window: EditorWindow) {
  await window.write('New Task', 'New Task in', 'Add a footer');
  await window.chooseWhen('In a new worktree');
  await window.sees(window.box, 'in a worktree', 'Codex');
  await window.choose('Codex');
  await window.sees(window.status, 'Installing');
  await window.openFile('prices.json');

  letSetupPass(editor);
  await window.sees(window.status, 'Started');
  await editor.finished(await editor.latestTask(), 1, 1);
  await window.page.keyboard.type('12');
  await window.page.keyboard.press('Control+S');
  await until(() => editor.read('prices.json').includes('12'), { seconds: patience });
}
