import { afterAll, beforeAll, beforeEach, describe, test } from 'vitest';
import { parts } from '../../scripts/parts';
import { startEditor, type Editor } from '../support/editor/editor';
import type { EditorWindow } from '../support/editor/editor-window';
import { needs } from '../support/parts';
import { git } from '../support/repository';
import { startTelegram } from '../support/telegram';
import { until } from '../support/until';
import { attempts } from './attempts';
import { awayFromTheDesk } from './away-from-the-desk';
import { firstUse } from './first-use';
import { conversation, logIn } from './conversation';
import {
  composers,
  flood,
  limit,
  menus,
  options,
  restart,
  slowStart,
  turkish,
  undo,
  watching,
} from './everyday';
import { oddInput } from './odd-input';
import { pageWords } from './page-words';
import { findingsInTheTree, requestsInDialogs } from './requests-and-findings';
import { files, settings } from './shop';
import { twoTasks } from './two-tasks';
import { backlog, checks, furtherDirectory, pullRequest } from './unattended';
import { wholeJob } from './whole-job';

const required = ['agents', 'code-server', 'chromium'] as const;
needs(...required);

// An editor takes long to start, so the journeys share one window. Each can also be run alone, with `-t`.
let editor: Editor;
let window: EditorWindow;
let telegram, closeTelegram;

beforeAll(async () => {
  if (!required.every((name) => parts[name].isPresent())) return;
  telegram = await startTelegram((close) => (closeTelegram = close));
  editor = await startEditor('journeys', {
    files,
    settings,
    asksTrust: true,
    title: 'Return to the requested page after login',
    extraEnvironment: { DEVAM_TELEGRAM_API: telegram.url },
  });
  window = await editor.open();
});
afterAll(async () => {
  await editor?.close();
  closeTelegram?.();
});
beforeEach(({ onTestFailed }) => onTestFailed(() => editor.saveEvidence()));

test('first use: trust, a missing agent, past sessions, search and export', () => firstUse(editor, window));

describe('in a trusted window with no tasks', () => {
  beforeEach(async () => {
    await window.page.keyboard.press('Escape');
    await window.openView();
    await window.trust();
    await until(() => editor.call('project.find', { folder: editor.folder }));
    for (const { number } of await editor.call('task.list', { part: 'all' })) {
      await editor.call('task.delete', { task: number });
    }
    git(editor.folder, 'reset', '--hard');
    git(editor.folder, 'clean', '-fd');
    editor.model.when('', '@SAY Done.');
    await window.tidyUp();
    await window.sees(window.sideBar, 'Say what you want done');
  });

  test.for([
    ['the whole job: options, an image, retry, hand-off both ways, review, fix, Finish', wholeJob],
    ['two tasks at once: commands, drafts and approvals each find their own', twoTasks],
    ['attempts: a task from a problem is reverted, retried in a worktree and applied', attempts],
    ['odd titles stay text and odd files open, from a task’s start to its deletion', oddInput],
    ['everyday: commands and tasks are completed, and dropped files reach the model', composers],
    ['everyday: a profile plans first, the plan is sent back, and the model changes later', options],
    ['everyday: what words did is undone, and a message to the wrong task moves', undo],
    ['everyday: words on a task’s page ask what the commands ask, and offer GitHub’s sign-in', pageWords],
    ['everyday: an agent that is slow to start leaves the keyboard where the person has gone', slowStart],
    ['everyday: at a usage limit, one click hands the work to the other agent', limit],
    ['everyday: the rows’ menus, a dismissed finding, a conflict on Apply, and Stop All', menus],
    ['everyday: a session that begins in a plain terminal appears by itself', watching],
    ['requests are answered in dialogs, and the record is read as text', requestsInDialogs],
    ['findings are ticked in the tree, and open where their lines are now', findingsInTheTree],
    ['unattended: a check is offered, fails, passes and goes stale', checks],
    ['unattended: the backlog is ordered and worked through, and a schedule is paused', backlog],
    ['unattended: an issue becomes a preview and a pull request, whose comment is fixed', pullRequest],
    [
      'unattended: a further directory’s changes are shown and reverted, and a proposal is accepted',
      furtherDirectory,
    ],
    ['no terminal: the agent is followed and answered on the task’s page', conversation],
    ['no terminal: logging in opens the agent’s own way, and the prompt is kept', logIn],
    ['everyday: the tree and the boxes answer while a terminal prints without end', flood],
    ['everyday: a Turkish editor shows Devam in Turkish', turkish],
    ['everyday: an agent works on through a restart of the whole editor', restart],
  ])('%s', ([, journey]) => journey(editor, window));

  // Last, since it kills the window.
  test('away from the desk: the web page, Telegram, and a second window that takes over', () =>
    awayFromTheDesk(editor, window, telegram));
});
