import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { startEditor } from '../support/editor/editor';
import { needs } from '../support/parts';
import { git } from '../support/repository';
import { files, firstWork, followUp, readAndEdit, review } from './shop';

needs('agents', 'code-server', 'chromium');

/** The shortest way through the packaged extension and both agents. `journeys.wide.test.ts` has all the rest. */
test('the main job: a new task, a long follow-up, a review by the other agent, the diff, the fix', async () => {
  const editor = await startEditor('main-job', {
    files,
    settings: { 'devam.notifications': false },
    isBare: true,
  });
  onTestFinished(() => editor.close());
  onTestFailed(() => editor.saveEvidence());
  const { model, finished } = editor;
  const window = await editor.open();
  await window.openView();

  model.when('After login', firstWork);
  await window.newTask('After login, go back to the page that the user asked for', 'Claude Code');
  await window.sees(window.terminal, 'should also expire');
  await finished(1, 1, 1);

  model.when('Three more things', '@SAY All three are noted.');
  await window.write('Continue Task', 'Continue Task', '');
  await window.paste(followUp);
  await window.box.getByRole('button', { name: 'Keep the Pasted Line Breaks' }).click();
  await window.sees(window.box, '4 lines', 'Send to Claude Code');
  await window.input.press('Enter');
  await finished(1, 1, 2);
  expect(model.prompts().at(-1)).toContain(followUp);

  model.when('', `@SAY ${review}`);
  await window.say('review it with codex too', 'Review #1');
  await finished(1, 2, 1);
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'codex',
    whole: expect.stringContaining("+    page = request.args.get('next'"),
  });

  await window.say('show me the diff', 'Show the changes');
  await window.sees(window.threads, 'Open redirect');
  await window.pressInThread('Open redirect', 'Tick Finding');
  await window
    .row(/^Open redirect/)
    .getByRole('checkbox', { checked: true })
    .waitFor();

  model.when('', `${readAndEdit('(page)', '(local(page))')} @SAY Only pages of this site are followed now.`);
  await window.say('fix those', /findings/i);
  await window.sees(window.box, 'Send Findings of #1', '1 Selected');
  await window.input.press('Enter');
  await finished(1, 1, 3);
  expect(model.prompts().at(-1)).toMatch(/login\.py:9[^]*Open redirect/);
  expect(git(editor.folder, 'diff')).toContain('+    return redirect(local(page))');
});
