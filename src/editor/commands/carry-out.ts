import type { Intent, Step } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { withGitHub } from '../connection/github-log-in';
import { requireFolder, requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { saveFirst } from './revert';
import { wantsWorktree } from './start-task';
import { directoryOf } from './target';
import { confirmClosing } from './tasks';

/**
 * What the editor adds to words, wherever they were typed: it asks what the matching commands would ask, and gives GitHub's
 * log-in. `send` gets `intent` itself unless an answer has changed it.
 */
export async function carryOut(
  services: Services,
  { intent, directory }: { intent: Intent; directory: string | undefined },
  send: (intent: Intent) => Promise<Result>,
): Promise<Result> {
  requireTrust();
  const steps = [intent, ...(intent.next ?? [])];
  const summaryOf = (task: number) => services.devam.call('task.summary', { task });
  for (const step of steps) {
    // After any other step a turn may come first, and the answer would be out of date.
    if (step.action === 'done') await confirmClosing(await summaryOf(step.task), 'done');
    else if (step.action === 'pr' || step.action === 'check')
      await saveFirst(directoryOf(services, await summaryOf(step.task)));
    else break;
  }
  const isApart = directory && startsHereNow(intent) && (await wantsWorktree(services, directory));
  const request = () => send(isApart ? { ...intent, worktree: true } : intent);

  const result = await withLogInFor(services, { steps, directory }, request);
  if (directory && ['new', 'backlog'].includes(result.action)) services.windowState.markUsed(directory);
  if (result.action === 'done') services.terminals.close({ task: result.task });
  return result;
}

export function startsHereNow(intent: Intent): intent is Intent & { action: 'new' } {
  if (intent.action !== 'new') return false;
  const { project, worktree, start, after, at, cron } = intent;
  return (project ?? worktree ?? start ?? after ?? at ?? cron) === undefined;
}

/** Only a step by itself is tried again after signing in, so that none is done twice. */
async function withLogInFor(
  services: Services,
  { steps, directory }: { steps: Step[]; directory: string | undefined },
  request: () => Promise<Result>,
): Promise<Result> {
  const step = steps.find((each) => each.action === 'pr' || (each.action === 'new' && each.issue));
  if (!step) return request();
  const where =
    step.action === 'pr' && step.task > 0
      ? { directory: directoryOf(services, await services.devam.call('task.summary', { task: step.task })) }
      : { directory: requireFolder(directory), issue: step.action === 'new' ? step.issue : undefined };
  if (steps.length === 1) return withGitHub(services, where, request);
  await withGitHub(services, where, () => Promise.resolve());
  return request();
}
