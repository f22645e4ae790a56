import { CancellationError } from 'vscode';
import type { Intent } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { currentFolder, requireTrust } from '../connection/workspace';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { inertLine } from '../ui/labels';
import { flash, nothingToDo, toast } from '../ui/notifications';
import { pick } from '../ui/rows';
import { action, type Subject } from '../ui/subject';
import { showChanges } from './changes';
import { sendFindings } from './findings';
import type { Attachments } from './message-box';
import { reportStop } from './messages';
import { startAgain, wantsWorktree } from './start-task';
import { requestOrTakeBack, showSent } from './request';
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
  const isAlone = !intent.next?.length;
  if ((intent.action === 'recall' || intent.action === 'status') && isAlone && !attachments)
    return openPage({ kind: 'recall', intent });

  for (const step of [intent, ...(intent.next ?? [])]) {
    if (step.action !== 'done') break;
    await confirmClosing(await devam.call('task.summary', { task: step.task }), 'done');
  }
  let whole = intent;
  if (
    intent.action === 'new' &&
    directory &&
    (intent.project ?? intent.worktree ?? intent.start) === undefined
  ) {
    const { instruction: prompt, agent, options } = intent;
    if (isAlone && (await startAgain(services, { directory, prompt, agent, options, attachments }))) return;
    whole = { ...intent, worktree: await wantsWorktree(services, directory) };
  } else if (intent.action === 'continue') {
    whole = { ...intent, instruction: intent.instruction ?? attachments?.map(({ name }) => name).join(', ') };
  }

  const result = await requestOrTakeBack(services, (id, takeBack) => {
    const meant = whole.action === 'continue' ? { ...whole, takeBack } : whole;
    return devam.call('words.act', { id, intent: meant, directory, attachments, now });
  });
  if (result.action === 'new' && directory) services.windowState.markUsed(directory);
  await showResult(services, result);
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
    return showSent(services, result, { undo, offers });
  }
  if (result.action === 'ask') nothingToDo(result.summary);
  if (result.action === 'diff') return showChanges(services, { task: result.task });
  if (result.action === 'findings') return sendFindings(services, { task: result.task });
  if (result.action === 'done') terminals.close({ task: result.task });
  if (result.action === 'stop' && offers.length === 0)
    await reportStop(services, result.task, result.summary, undo);
  else if (result.action === 'remember' && offers.length === 0) flash(result.summary, ...undo);
  else toast('info', 'recall' in result ? result.recall.text : result.summary, ...offers, ...undo);
}
