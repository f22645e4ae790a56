import { env, Uri } from 'vscode';
import type { Services } from '../services';
import type { PageAction } from '../task-page/page-action';
import { showScope } from './changes';
import { showFinding } from './findings';
import { copyDescription, finishTask } from './finish';
import { openPullRequest } from './github';
import { revert, undoRevert } from './revert';
import { logIn, resume, showRun } from './runs';
import { handOff, keepRun, retry, review } from './second-runs';
import { openTask } from './tasks';
import { applyWorktree, removeWorktree, startPreview, updateWorktree } from './worktrees';

/** Does what a task's page asks for. A failure goes back to the page, which shows it. */
export async function actForPage(services: Services, task: number, asked: PageAction): Promise<void> {
  const subject = { task, run: 'run' in asked ? asked.run : undefined };
  switch (asked.kind) {
    case 'continue':
      return resume(services, subject);
    case 'terminal':
      return showRun(services, subject);
    case 'review':
      return review(services, subject);
    case 'handoff':
      return handOff(services, subject);
    case 'retry':
      return retry(services, subject);
    case 'changes':
      return showScope(services, task, asked.scope);
    case 'file':
      return showScope(services, task, asked.scope, asked.path);
    case 'compare':
      return showScope(services, task, { of: 'attempts', run: asked.run, against: asked.against });
    case 'finding':
      return showFinding(services, { task, finding: asked.id });
    case 'revert':
      return revert(services, { ...subject, turn: asked.turn, path: asked.path, whole: true });
    case 'undo':
      return undoRevert(services, { task, revert: asked.revert });
    case 'keep':
      return keepRun(services, subject);
    case 'apply':
      return applyWorktree(services, subject);
    case 'update':
      return updateWorktree(services, subject);
    case 'preview':
      return startPreview(services, subject);
    case 'remove-worktree':
      return removeWorktree(services, subject);
    case 'pull-request':
      return openPullRequest(services, subject);
    case 'log-in':
      return logIn(services, subject);
    case 'task':
      return openTask(services, { task: asked.task });
    case 'finish':
      return finishTask(services, subject);
    case 'copy-description':
      return copyDescription(services, subject);
    case 'link':
      await env.openExternal(Uri.parse(asked.url, true));
  }
}
