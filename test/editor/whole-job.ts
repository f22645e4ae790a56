import { expect } from 'vitest';
import type { Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { git, writeFiles } from '../support/repository';
import { until } from '../support/until';
import { firstWork, followUp, readAndEdit, review } from './shop';

export async function wholeJob(editor: Editor, window: EditorWindow) {
  const { model, folder, finished } = editor;
  model.when('After login', firstWork);
  model.when('Three more things', '@SAY All three are noted.');

  await window.write(
    'New Task',
    'New Task in',
    'After login, go back to the page that the user asked for in @logi',
  );
  await window.sees(window.choices.first(), '@shop/login.py');
  await window.shot('completion');
  await window.input.press('Enter');
  await until(async () => (await window.input.inputValue()).endsWith('in @shop/login.py '));
  await window.input.fill('After login, go back to the page that the user asked for');
  await window.sees(window.choices.first(), 'Claude Code');
  await window.choices.first().getByRole('button', { name: 'Model, Effort and Mode' }).click();
  await window.sees(window.choices, 'plan first', 'Haiku');
  await window.shot('options');
  await window.choose('Haiku');
  await window.sees(window.choices.first(), 'Claude Code', 'haiku');
  await window.input.press('Enter');
  const task = await editor.latestTask();
  await finished(task, 1, 1);
  await window.sees(window.terminal, 'should also expire');
  expect(model.requests.at(-1).body.model).toContain('haiku');

  await window.write('Continue Task', 'Continue Task', '');
  await window.paste(followUp);
  await window.box.getByRole('button', { name: 'Keep the Pasted Line Breaks' }).click();
  await window.sees(window.box, '4 lines');
  await window.box.getByRole('button', { name: /^Write in an Editor Tab/ }).click();
  await window.sees(window.editor, 'Three more things', 'Paste images and files');
  await window.pasteImage();
  await window.sees(window.editor, '[image.png]');
  await window.shot('message-tab');
  await window.page.keyboard.press('Control+Enter');
  await window.sees(window.box, 'with image.png', '4 lines');
  await window.sees(window.choices.first(), 'Send to Claude Code', '“Three more things');
  await window.shot('follow-up');
  await window.input.press('Enter');
  await finished(task, 1, 2);
  expect(model.prompts().at(-1)).toContain(followUp);
  expect(model.requests.at(-1).whole).toContain('"media_type":"image/');

  await window.write('Remember', 'Remember', 'The kiosk build is still on Python 3.8');
  await window.sees(window.choices, `For #${task}`, 'For every task in shop');
  await window.shot('remember');
  await window.choose('For every task in shop');
  await until(async () => (await editor.call('task.brief', { task })).includes('Python 3.8'));

  model.when('', '@SAY I have read the brief.');
  await window.say('retry', 'Retry');
  await finished(task, 2, 1);
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'claude',
    prompt: expect.stringContaining('After login'),
  });

  await window.write('Hand Off', `Hand Off #${task}`, '');
  await window.choose('Codex');
  await finished(task, 3, 1);
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'codex',
    whole: expect.stringMatching(/shop\/login\.py.*data:image\//),
  });

  expect(model.requests.at(-1).whole).toContain('still on Python 3.8');

  await window.say('hand it off to claude', 'Claude Code');
  await finished(task, 4, 1);
  expect(model.requests.at(-1).agent).toBe('claude');
  await window.sees(window.terminal, 'I have read the brief.');
  await window.shot('handed-back');

  await window.showTerminal(`#${task} Codex`);
  await window.sees(window.terminal, 'Claude Code has taken over');
  await window.page.keyboard.press('Enter');
  await window.confirm('has taken over', 'Cancel');
  expect((await editor.runsOf(task)).map(({ launch }) => launch !== undefined)).toEqual([
    false,
    false,
    false,
    true,
  ]);

  // The task's changes are those of its first run, three runs ago.
  model.when('', `@SAY ${review}`);
  await window.say('review it with codex too', `Review #${task}`);
  await finished(task, 5, 1);
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'codex',
    whole: expect.stringContaining("+    page = request.args.get('next'"),
  });
  await window.row(new RegExp(`^#${task} Return .*\\+2 −1`)).waitFor();
  await window.command('Devam: Show Changes');
  await window.sees(window.editor, 'request.args.get');
  expect(await window.changedFiles()).toEqual(['login.py']);
  await window.sees(window.threads, 'Open redirect');
  await window.shot('diff');
  await window.pressInThread('Open redirect', 'Tick Finding');
  await window
    .row(/^Open redirect/)
    .getByRole('checkbox', { checked: true })
    .waitFor();

  // The same file in a second diff, which is that of the first run.
  await window.unfold(/^Claude Code · work/, /^login\.py, \+2 −1/);
  await window.row(/^login\.py/).click();
  await window.sees(window.activeTab, 'login.py');
  await window.sees(window.thread('Open redirect'), 'Ticked');
  await window.comment('request.args.get', 'Call it next_page.');
  await window.command('Comments: Focus on Comments View');
  await window.sees(window.panel, 'Call it next_page.');
  await window.shot('comments');
  expect((await window.panel.innerText()).match(/Open redirect/g)).toHaveLength(1);

  model.when('', `${readAndEdit('(page)', '(local(page))')} @SAY Only pages of this site are followed now.`);
  await window.say('fix those', /findings/i);
  await window.sees(window.box, `Send Findings of #${task}`, 'No test covers', '2 Selected');
  await window.input.press('Enter');
  await finished(task, 4, 2);
  expect(model.prompts().at(-1)).toMatch(/login\.py:9[^]*Open redirect[^]*login\.py:8[^]*next_page/);

  model.when('', '@SAY No findings.');
  await window.command('Devam: Review Again');
  await finished(task, 5, 2);
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'codex',
    prompt: expect.stringContaining('local(page)'),
  });

  writeFiles(folder, { 'mine.txt': 'Mine, and staged.\n', 'loose.txt': 'Mine, and not staged.\n' });
  git(folder, 'add', 'mine.txt');
  await window.command('Devam: Open Task Page');
  await window.sees(window.taskPage, 'Only pages of this site');
  await window.shot('page');
  await window.taskPage.getByRole('button', { name: 'Finish', exact: true }).click();
  await window.sees(window.toasts, 'Staged 1 file', 'mine.txt');
  await window.sees(window.sideBar, 'Return to the requested');
  await window.shot('finish');
  expect(git(folder, 'diff', '--cached', '--name-only')).toBe('mine.txt\nshop/login.py');

  await window.command('Devam: Finish Task');
  await window.answer('already staged', 'Copy PR Description');
  await until(async () => (await window.clipboard()).includes('Reviewed by Codex'));

  git(folder, 'commit', '--message=Login');
  await window.openFile('login.py:8');
  await window.command('Devam: Why Is This Here?');
  await window.sees(window.choices.first(), `#${task} `, 'Turn 1', '“After login, go back');
  await window.shot('why');
  await window.input.press('Escape');

  // That commit left its draft in the box, and the next task's takes its place.
  const next = await editor.begin('Add a sale banner', 'Add a banner', 'shell');
  writeFiles(folder, { 'banner.txt': 'Sale\n' });
  await window.command('Devam: Finish Task');
  await window.sees(window.choices, `#${task} `);
  await window.choose(`#${next} `);
  await window.sees(window.toasts, `Staged 1 file of #${next}. Read the message`);
  await window.sees(window.sideBar.locator('.scm-editor'), 'Add a sale banner');
}
