import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startEditor } from '../support/editor/editor';
import { needs } from '../support/parts';
import { until } from '../support/until';

needs('agents', 'code-server', 'chromium');

const login = `from flask import redirect, request, session

from .users import authenticate


def log_in():
    user = authenticate(request.form)
    if user is None:
        return redirect('/login')

    session['user'] = user.id
    return redirect('/')
`;

const review = [
  'The redirect works, but it trusts its input.',
  '',
  '- [high] shop/login.py:13 Open redirect: next is not checked, so a link can send the user to another site.',
  '- [medium] shop/login.py:9 A failed attempt loses the page to return to.',
  '- [low] No test covers the new redirect.',
];

test('Codex reviews Claude, the person ticks the findings, and Claude fixes them', async () => {
  const editor = await startEditor('review-loop', {
    files: { 'shop/login.py': login },
    title: 'Login redirect',
  });
  const { model } = editor;
  const edit = (from, to) =>
    `@TOOL Edit ${JSON.stringify({ file_path: 'shop/login.py', old_string: from, new_string: to })}`;
  const read = '@TOOL Read {"file_path":"shop/login.py"}';
  const work = edit(
    "return redirect('/')",
    "page = request.args.get('next', '/')\n    return redirect(page)",
  );
  const fix = `${edit('(page)', '(local(page))')} ${edit('from .users', 'from .links import local\nfrom .users')}`;
  model.when('After login', `${read} ${work} @SAY Login now returns to the page that asked for it.`);
  model.when('Review the changes', `@SAY ${review.join('\\n')}`);
  model.when('Please fix', `${fix} @SAY Only pages of this site are followed now.`);
  model.when('Review again', '@SAY No findings.');

  const window = await editor.open();
  await window.openView();
  await window.newTask('After login, go back to the page that the user asked for', 'Claude Code');
  await window.row(/^Claude Code · work, (idle|finished) · 1 turn/).waitFor();
  await window.write('Review', 'Review #1', '');
  await window.choose('Codex');
  await window.row(/^Codex · review, .*3 findings/).waitFor();
  await window.row(/^Open redirect/).waitFor();
  await window.widenSideBar(50);
  await window.hidePanel();

  await window.command('Devam: Show Changes');
  await window.sees(window.threads, 'Open redirect', 'A failed attempt');
  expect(await window.threads.count()).toBe(2);
  await window.pressInThread('Open redirect', 'Tick Finding');
  await window.sees(window.thread('Open redirect'), 'Ticked');
  await window
    .row(/^Open redirect/)
    .getByRole('checkbox', { checked: true })
    .waitFor();
  await window.unfold(/^Claude Code · work/, /^login\.py, \+2 −1/);
  await window.shot('findings');

  await window.comment('request.args.get', 'Call it next_page.');
  await window.sees(window.thread('Call it next_page.'), 'You', 'Ticked');
  await window.shot('own-comment');

  await window.reload();
  await window.sees(window.terminal, 'No test covers');
  await window.hidePanel();
  await window.openView();
  await window.unfold(/^Claude Code · work/, /^login\.py/);
  await window.row(/^Open redirect/).click();
  await window.sees(window.threads, 'Open redirect', 'Call it next_page.');
  await window.sees(window.thread('Open redirect'), 'Ticked');
  await window.page.mouse.move(24, 600);
  await window.shot('one-file');

  // A finding with no place leads to the page.
  await window.row(/^No test covers/).click();
  await window.sees(window.taskPage, 'No test covers', 'Send 2 to Claude Code');
  await window
    .row(/^No test covers/)
    .getByRole('checkbox')
    .click();
  await window.sees(window.taskPage, 'Send 3 to Claude Code');
  await window.page.mouse.move(24, 600);
  await window.shot('page');

  await window.say('fix those', /findings/i);
  await window.sees(window.box, 'Send Findings of #1', 'No test covers', '3 Selected');
  await window.shot('pick');
  await window.page.keyboard.press('Enter');
  await window.row(/^Claude Code · work, (idle|finished) · 2 turns/).waitFor();
  const sent = model.prompts().findLast((prompt) => prompt.includes('Please fix'));
  expect(sent).toMatch(
    /login\.py:13[^]*Open redirect[^]*No test covers[^]*login\.py:12 \(from me\)[^]*next_page/,
  );
  expect(sent).not.toContain('A failed attempt');

  // The file has changed, and the finding that was not sent has moved with its line.
  await window.command('Devam: Show Changes Since I Last Looked');
  await window.sees(window.editor, 'from .links import local');
  await window.shot('since-last-looked');
  await window.row(/^A failed attempt/).click();
  await window.sees(window.status, 'Ln 10,');
  await window.pressInThread('A failed attempt', 'Dismiss Finding');
  await window.thread('A failed attempt').waitFor({ state: 'hidden' });

  await window.command('Devam: Review Again');
  await window.row(/^Codex · review, (idle|finished) · 2 turns/).waitFor();
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'codex',
    prompt: expect.stringContaining('+from .links'),
  });

  fs.writeFileSync(path.join(editor.folder, 'mine.txt'), 'Not the task’s.\n');
  await window.row(/^#1 Login redirect, .*\+3 −1/).click();
  await window.hidePanel();
  await window.sees(window.taskPage, 'Only pages of this site');
  await window.shot('page-at-the-end');
  await window.taskPage.getByRole('button', { name: 'Finish', exact: true }).click();
  await window.sees(window.sideBar, 'Staged Changes', 'Login redirect', 'Only pages of this site');
  const staged = execFileSync('git', ['diff', '--cached', '--name-only'], {
    cwd: editor.folder,
    env: editor.environment,
  });
  expect(String(staged)).toBe('shop/login.py\n');
  await window.shot('finish');
  await window.answer('Staged 1 file', 'Mark Done');
  await window.sees(window.status, 'is done');
  await window.command('Devam: Copy Pull Request Description');
  await until(async () => (await window.clipboard()).includes('Reviewed by Codex.'));
});

test('a task from a problem is reverted, put back, retried in a worktree, compared and applied', async () => {
  const editor = await startEditor('review-attempts', {
    files: { 'prices.json': '{\n  "tea": 3\n  "coffee": 4\n}\n' },
    settings: {
      'files.autoSave': 'off',
      'devam.worktreeSetup': 'echo Installing; until [ -e "$HOME/installed" ]; do sleep 0.2; done',
    },
    title: 'Price list',
  });
  const { model } = editor;
  const prices = () => fs.readFileSync(path.join(editor.folder, 'prices.json'), 'utf8');
  model.when('Expected comma', `@RUN sed -i 's/3$/3,/' prices.json @SAY Added the comma.`);
  model.when('Is this right', '@SAY It is.');

  const window = await editor.open();
  await window.openView();
  await window.openFile('prices.json');
  await window.editor.locator('.squiggly-error').waitFor();
  await until(async () => {
    await window.page.keyboard.press('Escape');
    await window.editor.locator('.view-line').getByText('"coffee"').click({ timeout: 3000 });
    await window.page.keyboard.press('Control+.');
    await window.page
      .locator('.action-widget')
      .getByText('Fix in a new Devam task')
      .waitFor({ timeout: 3000 });
    return true;
  });
  await window.shot('quick-fix');
  await window.page.keyboard.press('Enter');
  await window.sees(window.box, 'New Task about prices.json:3');
  await window.choose('Claude Code');
  await window.row(/^Claude Code · work, (idle|finished) · 1 turn/).waitFor();
  expect(model.prompts().join()).toMatch(/In prices\.json:3:[^]*"coffee": 4[^]*reports: Expected comma/);

  await window.sees(window.editor, '"tea": 3,');
  await window.editor.getByText('"tea"').dblclick();
  await window.write('Send Selection to a Task', 'Send prices.json:2', 'Is this right?');
  await window.choose('#1');
  await window.row(/^Claude Code · work, (idle|finished) · 2 turns/).waitFor();
  expect(model.requests.at(-1).prompt).toMatch(/Is this right\?[^]*prices\.json:2[^]*"tea": 3,/);

  // An edit that is not saved yet outlives the revert.
  await window.editor.getByText('"tea"').click();
  await window.page.keyboard.press('Control+End');
  await window.page.keyboard.press('Enter');
  await window.command('Devam: Revert');
  await window.sees(window.choices, 'The whole run', 'Turn 1', 'prices.json');
  await window.shot('revert');
  await window.choose('Turn 1');
  await window.confirm('Revert turn 1', 'Revert');
  await window.sees(window.dialog, 'Save your edits');
  await window.shot('save-first');
  await window.confirm('prices.json', 'Save and Continue');
  await window.sees(window.toasts, 'Reverted 1 file');
  expect(prices()).toBe('{\n  "tea": 3\n  "coffee": 4\n}\n\n');
  await window.answer('Reverted 1 file', 'Undo');
  await until(() => prices() === '{\n  "tea": 3,\n  "coffee": 4\n}\n\n');

  model.when('', `@RUN sed -i 's/3$/5,/' prices.json @SAY Tea costs five.`);
  await window.command('Devam: Retry');
  await window.choose('In a fresh worktree');
  await window.sees(window.page.locator('.part.statusbar, .notifications-toasts'), 'Installing');
  await window.shot('set-up');
  fs.writeFileSync(path.join(editor.environment.HOME, 'installed'), '');
  await window.row(/^Claude Code · retry, (idle|finished) · 1 turn/).waitFor();
  await window.command('Devam: Compare Attempts');
  await window.sees(window.editor, '"tea": 3,', '"tea": 5,');
  await window.shot('compare');

  await window.command('Devam: Keep This Attempt');
  await window.choose('Run 2');
  await window.answer('goes on with run 2', 'Apply to Checkout');
  await window.sees(window.toasts, '1 conflict to resolve');
  await window.sees(window.editor, '<<<<<<<');
  await window.shot('conflict');

  await window.command('Devam: Remove Worktree');
  await window.confirm('Files that git ignores', 'Remove');
  await window.sees(window.toasts, 'Removed the worktree');
  expect(fs.readdirSync(editor.home.worktrees)).toEqual([]);

  await window.openView();
  await window.command('Devam: Run Side by Side');
  await window.sees(window.box, 'Side by Side', '1 Selected');
  await window.page.keyboard.press('Enter');
  await window.row(/^Codex · rival/).waitFor();
  await window.shot('rival');
});
