import { afterAll, beforeAll, beforeEach, describe, inject, test } from 'vitest';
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
import { mainJob } from './main-job';
import { oddInput } from './odd-input';
import { files, settings } from './shop';
import { twoTasks } from './two-tasks';

const required = ['agents', 'code-server', 'chromium'] as const;
needs(...required);

// An editor takes long to start, so the journeys share one window. Each can also be run alone, with `-t`.
let editor: Editor;
let window: EditorWindow;
let telegram, closeTelegram;

beforeAll(async () => {
  if (!required.every((name) => parts[name].isPresent())) return;
  telegram = await startTelegram((close) => (closeTelegram = close));
  editor = await startEditor('editor', {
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

/** `npm test` takes the main job alone, and `npm run test-all` these too. */
const furtherJourney = inject('everyJourney') ? test : () => undefined;

furtherJourney('first use: trust, a missing agent, past sessions, search and export', () =>
  firstUse(editor, window),
);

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

  test('the main job: new task, a long follow-up, retry, hand-off both ways, review, diff', () =>
    mainJob(editor, window));
  furtherJourney('two tasks at once: commands, drafts and approvals each find their own', () =>
    twoTasks(editor, window),
  );
  furtherJourney('attempts: a task from a problem is reverted, retried in a worktree and applied', () =>
    attempts(editor, window),
  );
  furtherJourney('odd titles stay text and odd files open, from a task’s start to its deletion', () =>
    oddInput(editor, window),
  );
  // Last, since it kills the window.
  furtherJourney('away from the desk: the web page, Telegram, and a second window that takes over', () =>
    awayFromTheDesk(editor, window, telegram),
  );
});
