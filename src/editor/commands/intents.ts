import { CancellationError } from 'vscode';
import type { Intent } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { currentFolder, requireTrust } from '../connection/workspace';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { inertLine, t } from '../ui/labels';
import { flash, nothingToDo, toast } from '../ui/notifications';
import { pick } from '../ui/rows';
import { action, type Subject } from '../ui/subject';
import { carryOut, startsHereNow } from './carry-out';
import { showChanges } from './changes';
import { runCheck } from './checks';
import { sendFindings } from './findings';
import type { Attachments } from './message-box';
import { reportStop } from './messages';
import { startAgain } from './start-task';
import { requestOrTakeBack, showSent } from './request';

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
  if (isAlone && !attachments) {
    if (intent.action === 'recall' || intent.action === 'status') return openPage({ kind: 'recall', intent });
    if (intent.action === 'check') return runCheck(services, { task: intent.task });
  }
  if (isAlone && directory && startsHereNow(intent) && !intent.issue) {
    const { instruction: prompt, agent, options, untilGreen } = intent;
    if (await startAgain(services, { directory, prompt, agent, options, attachments, untilGreen })) return;
  }
  const names = attachments?.map(({ name }) => name).join(', ');
  const result = await carryOut(services, { intent, directory }, (asked) =>
    requestOrTakeBack(services, (id, takeBack) => {
      const meant =
        asked.action === 'continue' ? { ...asked, instruction: asked.instruction ?? names, takeBack } : asked;
      return devam.call('words.act', { id, intent: meant, directory, attachments, now });
    }),
  );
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
  const { windowState } = services;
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
    showSent(services, { ...result, summary: result.summary.replace(/\n\n[^]*/, '') }, { undo, offers });
    return;
  }
  if (result.action === 'ask') nothingToDo(result.summary);
  if (result.action === 'diff') return showChanges(services, { task: result.task });
  if (result.action === 'findings') return sendFindings(services, { task: result.task });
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
