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

test('plain words in Continue Task reach the right work', async () => {
  const editor = await startEditor('words', { files: { 'shop/login.py': login }, title: 'Login routing' });
  const { model } = editor;
  const edit = `sed -i "s|return redirect('/')|page = request.args.get('next', '/')\\n    return redirect(page)|" shop/login.py`;
  model.when('Fix the routing', `@RUN ${edit} @SAY Login now returns to the page that asked for it.`);
  const window = await editor.open();
  await window.openView();
  await window.newTask('Fix the routing after login', 'Codex');
  await window.row(/^Codex · work, (idle|finished) · 1 turn/).waitFor();

  await window.write('New Task', 'New Task in', 'Export orders as CSV');
  await window.choose('Shell');
  await window.row(/^#2 Export orders as CSV/).waitFor();

  await window.say('continue the routing task', '#1');
  await window.sees(window.status, '#1');
  await window.sees(window.terminal, 'Login now returns');

  model.when('', '@SAY `next` is not checked, so a link can send a user to another site after login.');
  await window.write('Continue Task', 'Continue Task', 'review it with cc too');
  await window.sees(window.choices.first(), /Review #1 .* with Claude Code/);
  await window.page.keyboard.press('Escape');
  await window.command('Devam: Show Changes');
  await window.sees(window.editor, 'request.args.get');
  await window.command('Devam: Continue Task');
  await window.sees(window.choices.first(), /Review #1 .* with Claude Code/);
  expect(await window.input.inputValue()).toBe('review it with cc too');
  await window.page.keyboard.press('End');
  await window.shot('readings');
  await window.page.keyboard.press('Enter');
  await window.sees(window.terminal, 'is not checked');
  await window.row(/^Claude Code · review, .*1 turn/).waitFor();
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'claude',
    whole: expect.stringContaining('request.args.get'),
  });
  await window.shot('review');

  // Enter comes while the rows still read the older text.
  model.when('make the button green', '@ASK touch approved.txt @SAY It is green.');
  await window.write('Continue Task', 'Continue Task', 'review it with cc too');
  await window.sees(window.choices.first(), 'Review #1');
  await window.input.fill('make the button green');
  await window.page.keyboard.press('Enter');
  await window.row(/^Codex · work, waiting for you/).waitFor();
  await window.shot('approval');
  await window.menu(/^Codex · work/, 'Answer Request');
  await window.sees(window.dialog, 'touch approved.txt', editor.folder);
  await window.shot('approval-dialog');
  await window.dialog.getByRole('button', { name: 'Allow' }).click();
  await window.row(/^Codex · work, (idle|finished) · 2 turns/).waitFor();
  expect(fs.existsSync(path.join(editor.folder, 'approved.txt'))).toBe(true);

  // With the person elsewhere, the request comes as a notification.
  model.when('tidy up', '@HOLD away @ASK rm approved.txt @SAY Left as it was.');
  await window.say('tidy up');
  await window.row(/^Codex · work, working/).waitFor();
  await window.command('Terminal: Kill the Active Terminal Instance');
  await window.row(/^Shell · work/).click();
  await window.sees(window.terminal, /shop[$#]/);
  model.release('away');
  await window.sees(window.toasts, 'rm approved.txt');
  await window.shot('approval-notification');
  await window.answer('rm approved.txt', 'Deny');
  await window.row(/^Codex · work, (idle|finished) · 3 turns/).waitFor();
  expect(fs.existsSync(path.join(editor.folder, 'approved.txt'))).toBe(true);

  const asked = model.requests.length;
  await window.say('what happened with that thing?');
  await window.sees(window.editor, '#1', 'Continue #1', 'Show Changes');
  await window.shot('recall');
  await window.editor.getByRole('button', { name: 'Copy' }).click();
  await until(async () => (await window.page.evaluate(() => navigator.clipboard.readText())).includes('#1'));
  expect(model.requests).toHaveLength(asked);

  // The other reading is one arrow key away.
  await window.write('Continue Task', 'Continue Task', 'show me the diff');
  await window.sees(window.choices.first(), 'Show the changes');
  await window.page.keyboard.press('ArrowDown');
  await window.page.keyboard.press('Enter');
  await until(() => model.prompts().at(-1).endsWith('show me the diff'));
});
