import {
  ProgressLocation,
  window,
  type CancellationToken,
  type Command,
  type Disposable,
  type ProgressOptions,
} from 'vscode';
import type { Sent } from '../../contract/result';
import { hasCode, messageOf } from '../../model/errors';
import { newId } from '../../platform/ids';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import type { RunAddress } from '../terminals/run-terminal';
import { inert, t } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import { action } from '../ui/subject';

/**
 * Makes a request that may start an agent. The owner answers only once the agent is up, so its terminal is shown
 * meanwhile: it may be asking there to be trusted or logged in.
 */
export async function request<T>(
  services: Services,
  send: (id: string) => Promise<T>,
  show = (run: RunAddress) => services.errors.quietly(services.terminals.show(run)),
): Promise<T> {
  requireTrust();
  services.devam.prepareToStartAgent();
  const watching = whenStarting(services, show);
  try {
    return await withProgress(services, send);
  } finally {
    watching.dispose();
  }
}

/** Like `request`, but asks before going back to a run that was replaced. Undefined when the person cancels. */
export async function requestOrTakeBack<T>(
  services: Services,
  send: (id: string, takeBack: boolean) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await request(services, (id) => send(id, false));
  } catch (error) {
    if (!hasCode(error, 'replaced')) throw error;
    const agreed = await confirm(t`Go back to this run?`, inert(messageOf(error)), t`Go Back`);
    return agreed ? request(services, (id) => send(id, true)) : undefined;
  }
}

/** Makes a slow request under a new id, and shows its progress: in the status bar, unless `options` say otherwise. */
export async function withProgress<T>(
  { devam }: Services,
  send: (id: string, cancelled: CancellationToken) => Promise<T>,
  options: ProgressOptions = { location: ProgressLocation.Window, title: 'Devam' },
): Promise<T> {
  const id = newId();
  return window.withProgress(options, (progress, cancelled) => {
    const reporting = devam.onEvent((event) => {
      if (event.type === 'progress' && event.id === id) progress.report({ message: inert(event.text) });
    });
    return send(id, cancelled).finally(() => void reporting.dispose());
  });
}

function whenStarting({ overview }: Services, show: (run: RunAddress) => void): Disposable {
  const since = Date.now();
  const watching = overview.onChange(() => {
    const focus = overview.current?.focus;
    const run = focus?.task.runs.findLast(({ standing }) => standing === 'starting');
    if (!focus || focus.at < since || !run) return;
    watching.dispose();
    show({ task: focus.task.number, run: run.number });
  });
  return watching;
}

/** Shows the run that received a message. A lost conversation, related work or an offer gets a notification. */
export async function showSent(
  { terminals, tree }: Services,
  sent: Sent,
  offers: Command[] = [],
): Promise<void> {
  const { task, run, way, summary, related = [] } = sent;
  const openRelated = related.map(({ number }) =>
    action(t`Open #${number}`, 'devam.openTask', { task: number }),
  );
  if (way === 'brief') toast('info', summary, action(t`Show Brief`, 'devam.showBrief', { task }));
  else if (related.length + offers.length > 0) toast('info', summary, ...offers, ...openRelated);
  else flash(summary);
  for (const warning of sent.warnings) toast('warning', warning);

  if (run) await terminals.show({ task, run });
  tree.reveal(task);
}
