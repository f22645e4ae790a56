import { ProgressLocation, window, type Disposable } from 'vscode';
import { newId } from '../../platform/ids';
import type { Services } from '../services';
import type { RunAddress } from '../terminals/run-terminal';
import { inert } from '../text/inert';
import { requireTrust } from './link';

/**
 * Makes a request that may start an agent, under a new id. The owner answers only once the agent is up, so its
 * progress and its terminal are shown meanwhile: it may be asking there to be trusted or logged in.
 */
export async function request<T>(
  services: Services,
  send: (id: string) => Promise<T>,
  show = (run: RunAddress) => services.errors.quietly(services.terminals.show(run)),
): Promise<T> {
  requireTrust();
  const id = newId();
  return window.withProgress({ location: ProgressLocation.Window, title: 'Devam' }, async (progress) => {
    const reporting = services.devam.onEvent((event) => {
      if (event.type === 'progress' && event.id === id) progress.report({ message: inert(event.text) });
    });
    const watching = whenStarting(services, show);
    try {
      await services.devam.readEnvironments();
      return await send(id);
    } finally {
      reporting.dispose();
      watching.dispose();
    }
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
