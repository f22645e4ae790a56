import { CancellationError } from 'vscode';
import type { Intent, Step } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { withGitHub } from '../connection/github-log-in';
import { currentFolder, requireFolder, requireTrust } from '../connection/workspace';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { inertLine, t } from '../ui/labels';
import { flash, nothingToDo, toast } from '../ui/notifications';
import { pick } from '../ui/rows';
import { action, type Subject } from '../ui/subject';
import { showChanges } from './changes';
import { runCheck } from './checks';
import { sendFindings } from './findings';
import type { Attachments } from './message-box';
import { reportStop } from './messages';
import { startAgain, wantsWorktree } from './start-task';
import { requestOrTakeBack, showSent } from './request';
import { folderOf } from './target';
import { confirmClosing } from './tasks';

/** Does what some words were read to mean, after any question that the matching command would ask. */
export async function act(
  services: Services,
  { intent, now }: { intent?: Intent; now?: true },
  attachments?: Attachments,
): Promise<void> {
  const { devam } = services;
  const directory = currentFolder();
  requireTrust();
  if (!intent) throw new CancellationError();
  const steps = [intent, ...(intent.next ?? [])];
  const isAlone = steps.length === 1;
  if (isAlone && !attachments) {
    if (intent.action === 'recall' || intent.action === 'status') return openPage({ kind: 'recall', intent });
    if (intent.action === 'check') return runCheck(services, { task: intent.task });
  }
  for (const step of steps) {
    if (step.action !== 'done') break;
    await confirmClosing(await devam.call('task.summary', { task: step.task }), 'done');
  }

  let whole = intent;
  if (intent.action === 'continue') {
    whole = { ...intent, instruction: intent.instruction ?? attachments?.map(({ name }) => name).join(', ') };
  } else if (intent.action === 'new' && directory && startsHereNow(intent)) {
    const { instruction: prompt, agent, options, issue, untilGreen } = intent;
    const task = { directory, prompt, agent, options, attachments, untilGreen };
    if (isAlone && !issue && (await startAgain(services, task))) return;
    whole = { ...intent, worktree: await wantsWorktree(services, directory) };
  }
  const request = () =>
    requestOrTakeBack(services, (id, takeBack) => {
      const meant = whole.action === 'continue' ? { ...whole, takeBack } : whole;
      return devam.call('words.act', { id, intent: meant, directory, attachments, now });
    });
  const result = await withLogInFor(services, steps, request);
  if (directory && ['new', 'backlog'].includes(result.action)) services.windowState.markUsed(directory);
  await showResult(services, result);
}

function startsHereNow({ project, worktree, start, after, at, cron }: Step & { action: 'new' }): boolean {
  return (project ?? worktree ?? start ?? after ?? at ?? cron) === undefined;
}

/** Gives the steps that need GitHub its log-in. Only a step by itself is tried again after signing in, so that none is done twice. */
async function withLogInFor<T>(services: Services, steps: Step[], request: () => Promise<T>): Promise<T> {
  const step = steps.find((each) => each.action === 'pr' || (each.action === 'new' && each.issue));
  if (!step) return request();
  const task =
    step.action === 'pr' && step.task > 0
      ? await services.devam.call('task.summary', { task: step.task })
      : undefined;
  const directory = requireFolder(folderOf(services, task?.project.id));
  const where = { directory, issue: step.action === 'new' ? step.issue : undefined };
  if (steps.length === 1) return withGitHub(services, where, request);
  await withGitHub(services, where, () => Promise.resolve());
  return request();
}

/** Does what a button offers, or asks what to do with a step that waits for a turn to end. */
export async function actOnOffer(services: Services, { intent, step }: Subject): Promise<void> {
  if (!step) return act(services, { intent });
  const pending = (await services.devam.call('words.pending', {})).find(({ id }) => id === step);
  if (!pending) return;
  const rows = pending.offers.map((offer) => ({ label: inertLine(offer.label, 200), intent: offer.intent }));
  await act(services, await pick(rows, { title: inertLine(pending.label) }));
}

async function showResult(services: Services, result: Result): Promise<void> {
  const { windowState, terminals } = services;
  const buttons = (undoes: boolean) =>
    (result.offers ?? [])
      .filter(({ intent }) => (intent.action === 'undo') === undoes)
      .map(({ label, intent }) => action(inertLine(label, 40), 'devam.act', { intent }));
  const [undo, offers] = [buttons(true), buttons(false)];

  if ('warnings' in result) {
    // Words that were taken back are the draft again.
    if (result.text) {
      windowState.set('drafts', { ...windowState.get('drafts'), continue: result.text });
      windowState.set('draftFocus', undefined);
    }
    const { task } = result;
    if (result.action === 'pr') offers.unshift(action(t`Show on GitHub`, 'devam.showPullRequest', { task }));
    if (result.action === 'check') offers.unshift(action(t`Show Output`, 'devam.showCheck', { task }));
    // A failed check's output follows its summary.
    return showSent(
      services,
      { ...result, summary: result.summary.replace(/\n\n[^]*/, '') },
      { undo, offers },
    );
  }
  if (result.action === 'ask') nothingToDo(result.summary);
  if (result.action === 'diff') return showChanges(services, { task: result.task });
  if (result.action === 'findings') return sendFindings(services, { task: result.task });
  if (result.action === 'done') terminals.close({ task: result.task });
  if (result.action === 'stop' && offers.length === 0)
    await reportStop(services, result.task, result.summary, undo);
  else if (result.action === 'remember' && offers.length === 0) flash(result.summary, ...undo);
  else
    toast(
      'info',
      'recall' in result && result.action !== 'backlog' ? result.recall.text : result.summary,
      ...offers,
      ...undo,
    );
}
