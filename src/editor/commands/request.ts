import { isDeepStrictEqual } from 'node:util';
import {
  CancellationError,
  ProgressLocation,
  window,
  type CancellationToken,
  type Command,
  type Disposable,
  type ProgressOptions,
} from 'vscode';
import type { Sent } from '../../contract/result';
import { hasCode, messageOf, textOf } from '../../model/errors';
import { newId } from '../../platform/ids';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import type { RunAddress } from '../terminals/run-terminal';
import { inert, t } from '../ui/labels';
import { clearFlash, confirm, flash, toast } from '../ui/notifications';
import { action, subjectOf } from '../ui/subject';

/**
 * Makes a request that may start an agent, and shows the run that took it. The owner answers only once the agent is up, so
 * its terminal is shown meanwhile: it may be asking there to be trusted or logged in.
 */
export async function request<T>(
  services: Services,
  send: (id: string) => Promise<T>,
  show = showUnlessMoved(services),
): Promise<T> {
  requireTrust();
  clearFlash();
  services.devam.prepareToStartAgent();
  const since = Date.now();
  const watching = whenStarting(services, since, show);
  try {
    const result = await withProgress(services, send);
    const { task, run } = subjectOf(result);
    if (task && run) show({ task, run });
    return result;
  } catch (error) {
    if (hasCode(error, 'launch-failed')) await offerLogIn(services, since, error);
    throw error;
  } finally {
    watching.dispose();
  }
}

/** An answer can take minutes. Taking the keyboard then would hand the agent keys that were meant for something else. */
function showUnlessMoved(services: Services): (address: RunAddress) => void {
  const hasMoved = services.activeTask.watch();
  let shown: RunAddress | undefined;
  return (address) => {
    if (hasMoved() || isDeepStrictEqual(address, shown)) return;
    shown = address;
    services.errors.quietly(revealRun(services, address));
  };
}

/** If the agent could not start because the person is not logged in, this shows `error` with the way to do that. */
async function offerLogIn({ devam }: Services, since: number, error: unknown): Promise<void> {
  const { needsYou } = await devam.call('overview', {});
  for (const { number: task, runs } of needsYou) {
    const run = runs.find((each) => each.logIn && each.since >= since)?.number;
    if (!run) continue;
    toast('error', t(textOf(error)), action(t`Log In`, 'devam.logIn', { task, run }));
    throw new CancellationError();
  }
}

/** Like `request`, but asks before going back to a run that was replaced. */
export async function requestOrTakeBack<T>(
  services: Services,
  send: (id: string, takeBack: boolean) => Promise<T>,
): Promise<T> {
  try {
    return await request(services, (id) => send(id, false));
  } catch (error) {
    if (!hasCode(error, 'replaced')) throw error;
    await confirm(t`Go back to this run?`, inert(messageOf(error)), t`Go Back`);
    return request(services, (id) => send(id, true));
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

/** Shows where a run is worked in: its terminal, or the conversation on its task's page if its agent has none. */
export async function revealRun(
  { devam, terminals, taskPages }: Services,
  address: RunAddress,
): Promise<void> {
  const { runs } = await devam.call('task.summary', { task: address.task });
  if (runs.some(({ number, conversation }) => number === address.run && conversation))
    taskPages.open({ ...address, section: 'conversation' });
  else await terminals.show(address);
}

function whenStarting({ overview }: Services, since: number, show: (run: RunAddress) => void): Disposable {
  const watching = overview.onChange(() => {
    const focus = overview.current?.focus;
    const run = focus?.task.runs.findLast(({ standing }) => standing === 'starting');
    if (!focus || focus.at < since || !run) return;
    watching.dispose();
    show({ task: focus.task.number, run: run.number });
  });
  return watching;
}

/** Makes a request that gives an agent something to do, and shows its run. */
export async function send(services: Services, call: (id: string) => Promise<Sent>): Promise<void> {
  showSent(services, await request(services, call));
}

/**
 * Says which run received a message. A lost conversation, related work or an offer gets a notification, but
 * `undo` alone does not: one for every follow-up would be too much.
 */
export function showSent(
  services: Services,
  sent: Sent,
  { undo = [], offers = [] }: { undo?: Command[]; offers?: Command[] } = {},
): void {
  const { task, run, way, summary, related = [] } = sent;
  const buttons = [
    ...offers,
    ...(way === 'brief' ? [action(t`Show Brief`, 'devam.showBrief', { task })] : []),
    ...related.map(({ number }) => action(t`Open #${number}`, 'devam.openTask', { task: number })),
  ];
  // With no run there is no terminal to show what happened.
  if (buttons.length > 0 || !run) toast('info', summary, ...buttons, ...undo);
  else flash(summary, ...undo);
  for (const warning of sent.warnings) toast('warning', warning);
  services.tree.reveal(task);
}
