import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { newId } from '../../src/platform/ids';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { startGitHub } from '../support/github';
import { git, repository, writeFiles } from '../support/scratch';
import { until } from '../support/until';
import { letSetupPass } from './shop';

export async function checks(editor: Editor, window: EditorWindow) {
  const { model, finished } = editor;
  model.when('Add a total', '@WRITE total.txt 41 @SAY Added.');
  await window.newTask('Add a total', 'Codex');
  const task = await editor.latestTask();
  await finished(task, 1, 1);

  await window.command('Devam: Run Check');
  await window.sees(window.box, 'Which command tests this project?', 'npm test');
  await window.shot('offer');
  await window.choose('npm test');
  await window.answer('failed', 'Show Output');
  await window.sees(window.editor, 'npm test', 'The total is not 42');
  await window.row(/^Check failed/).waitFor();
  await window.shot('check-failed');
  expect(JSON.parse(editor.read('.vscode/settings.json'))).toEqual({ 'devam.check': 'npm test' });

  model.when('Make it 42', '@RUN echo 42 > total.txt @SAY Mended.');
  await window.say('Make it 42', 'Send to Codex');
  await window.row(new RegExp(`^#${task} .*Check passed`)).waitFor();
  await window.shot('check-passed');

  await window.openFile('wrap.sh');
  await window.page.keyboard.type('# ');
  await window.page.keyboard.press('Control+S');
  await window.row(/^Check is stale/).waitFor();
  await window.say('run the checks', /^Run /);
  await window.row(/^Check passed/).waitFor();
}

export async function backlog(editor: Editor, window: EditorWindow) {
  const { call, folder, model } = editor;
  letSetupPass(editor);
  const order = async () => (await call('backlog.list', {})).map(({ title }) => title).join();

  await window.write('New Task', 'New Task in', 'Wishlist');
  await window.chooseWhen('Later, from the backlog');
  await window.sees(window.box, 'for the backlog', 'Codex');
  await window.choose('Codex');
  await window.row(/^Backlog, 1/).waitFor();
  await call('task.create', {
    id: newId(),
    directory: folder,
    prompt: 'Coupons',
    agent: 'codex',
    start: false,
  });
  await window.row(/^#\d+ Coupons/).dragTo(window.row(/^#\d+ Wishlist/));
  await until(async () => (await order()) === 'Coupons,Wishlist');
  await window.sees(window.sideBar, /Coupons[^]*Wishlist/);
  await window.menu(/^#\d+ Coupons/, 'Move Down');
  await window.sees(window.sideBar, /Wishlist[^]*Coupons/);

  await window.write('New Task', 'New Task in', 'Update the dependencies');
  await window.chooseWhen('Again and again');
  await window.sees(window.box, 'Start How Often?');
  await window.input.fill('now and then');
  await window.input.press('Enter');
  await window.sees(window.box, 'New Task in shop · now and then', 'Codex');
  await window.choose('Codex');
  await window.sees(window.toasts, 'is not a schedule');
  await window.chooseWhen('Again and again');
  await window.sees(window.box, 'Start How Often?');
  await window.input.fill('every weekday at 9');
  await window.input.press('Enter');
  await window.sees(window.box, 'New Task in shop · every weekday at 9', 'Codex');
  await window.choose('Codex');
  await window.row(/^Schedules, 1/).waitFor();
  await window.shot('backlog');
  await window.menu(/^#\d+ Update the/, 'Pause Schedule');
  await window.row(/^#\d+ Update the.*Paused/).waitFor();
  await window.menu(/^#\d+ Update the/, 'Delete Schedule');
  await window.confirm('Delete the schedule', 'Delete');
  await window.row(/^Schedules/).waitFor({ state: 'hidden' });

  await window.menu(/^#\d+ Coupons/, 'Put After Another Task…');
  await window.choose('Wishlist');
  await window.row(/^#\d+ Coupons, after #\d+/).waitFor();
  model.when('Wishlist', '@HOLD wishlist @WRITE wishlist.txt Tea @SAY Added.');
  await window.command('Devam: Work Through the Backlog');
  await window.choose('Start the backlog');
  await window.row(/^Codex · work, working/).waitFor();
  await window.row(/^Backlog, 1/).waitFor();
  await window.shot('backlog-underway');
  model.release('wishlist');
  await until(async () => (await call('backlog.list', {})).length === 0);
  await editor.finished(await editor.latestTask(), 1, 1);
}

export async function pullRequest(editor: Editor, window: EditorWindow) {
  const { call, folder, model, finished } = editor;
  const github = await startGitHub();
  github.host(folder);
  onTestFinished(() => void git(folder, 'remote', 'remove', 'origin'));
  letSetupPass(editor);
  const server = `require('http').createServer((_, response) => response.end('The shop')).listen(process.env.DEVAM_PORT)`;
  const settings = {
    'terminal.integrated.env.linux': github.environment,
    'devam.worktreeRun': `node -e "${server}"`,
  };
  writeFiles(folder, { '.vscode/settings.json': JSON.stringify(settings) });
  await until(() => call('forge.host', { directory: folder }));
  github.addIssue(41, '$(bug) [Click](command:devam.stopAll)', 'Nothing.');
  github.addIssue(42, 'Tea is too cheap', 'It should cost five.');

  model.when('Resolve issue 42', `@RUN sed -i 's/3$/5,/' prices.json @SAY Tea costs five.`);
  await window.command('Devam: New Task from GitHub Issue');
  await window.sees(window.choices, 'Tea is too cheap', '(bug) [Click]');
  await window.shot('issues');
  await window.choose('Tea is too cheap');
  await window.sees(window.box, 'issue 42', 'Codex');
  await window.chooseWhen('In a new worktree');
  await window.sees(window.box, 'issue 42 · in a worktree', 'Codex');
  await window.choose('Codex');
  const task = await editor.latestTask();
  await finished(task, 1, 1);
  expect(model.prompts().at(-1)).toContain('> It should cost five.');

  const opening = window.page.context().waitForEvent('page');
  await window.command('Devam: Run and Preview Worktree');
  const preview = await opening;
  await window.sees(preview.locator('body'), 'The shop');
  await preview.close();

  writeFiles(folder, { 'news.txt': 'From the base.\n' });
  git(folder, 'add', 'news.txt');
  git(folder, 'commit', '--message=News');
  git(folder, 'push', '--quiet');
  await window.command('Devam: Update Worktree from Its Base');
  const [{ directory }] = await editor.runsOf(task);
  await until(() => fs.existsSync(path.join(directory, 'news.txt')));

  await window.command('Devam: Open Pull Request');
  await window.choose('Open a pull request');
  await window.row(/^Pull request 7/).waitFor();
  github.comment(7, 'Four would do.', { path: 'prices.json', line: 2 });
  github.check(7, 'test', 'failure', { log: 'FAIL prices\n##[error]Process completed with exit code 1.' });
  await window.menu(/^Pull request 7/, 'Read the Pull Request Again');
  await window.row(/^Pull request 7, checks fail/).waitFor();
  await window.row(/^Four would do/).click({ position: { x: 120, y: 10 } });
  await window.sees(window.threads, '@reviewer', 'Four would do.');
  await window.shot('pull-request');

  model.when('Four would do', `@RUN sed -i 's/5,$/4,/' prices.json @SAY Tea costs four.`);
  await window.menu(/^Pull request 7/, 'Send Findings');
  await window.sees(window.box, 'Four would do', 'The check');
  await window.box.getByRole('checkbox', { name: 'Toggle all checkboxes' }).check();
  await window.box.getByRole('button', { name: 'OK' }).click();
  await finished(task, 1, 2);
  expect(model.prompts().at(-1)).toContain('FAIL prices');
  await window.say('open a pull request', /pull request/i);
  await until(() => git(github.remote, 'show', `${github.pulls[0].head}:prices.json`).includes('"tea": 4'));

  await window.tidyUp();
  github.merge(7);
  await call('pr.refresh', { task });
  await window.answer('was merged', 'Remove Worktree');
  await window.confirm('Remove the worktree', 'Remove');
  await until(() => !fs.existsSync(directory));
}

export async function furtherDirectory(editor: Editor, window: EditorWindow) {
  const { model, finished } = editor;
  const library = repository({ 'round.js': 'round down\n' });
  const propose = '@TOOL mcp__devam__propose_task {"goal":"Test the rounding"}';
  model.when('Round up', `@RUN sed -i s/down/up/ ${library}/round.js ${propose} @SAY Rounded.`);
  await window.write('New Task', 'New Task in', 'Round up');
  await window.chooseWhen('With further directories');
  await window.sees(window.box, 'Further Directories', '..');
  await window.input.fill(`${library}/`);
  await window.sees(window.choices, '.git');
  await window.box.getByRole('button', { name: 'OK' }).click();
  await window.sees(window.box, `+ ${path.basename(library)}`, 'Codex');
  await window.choose('Codex');
  const task = await editor.latestTask();
  await finished(task, 1, 1);

  await window.menu(/^#\d+ Test the round.*Proposed/, 'Accept Proposal');
  await until(async () => (await editor.call('backlog.list', {}))[0].waiting.state === 'written');

  await window.unfold(/^Codex · work/, /^round\.js/);
  await window.row(/^round\.js/).click({ position: { x: 100, y: 10 } });
  await window.sees(window.editor, 'round down', 'round up');
  await window.shot('further-directory');
  await window.menu(/^round\.js/, 'Open File');
  await window.sees(window.activeTab, /^round\.js\s*M?$/);
  await window.menu(/^round\.js/, 'Revert');
  await window.confirm('round.js', 'Revert');
  await until(() => git(library, 'status', '--short') === '');

  await window.menu(/^#\d+ Test the round/, 'Start Now');
  await finished(task + 1, 1, 1);
  expect(model.prompts().at(-1)).toContain('Test the rounding');
}
