import { l10n, window, type Disposable, type TerminalProfile } from 'vscode';
import { messageOf } from '../../model/errors';
import { toast } from '../commands/action';
import { request } from '../connection/request';
import type { Services } from '../services';
import { currentFolder } from '../tasks/new-task';
import { inert } from '../text/inert';
import type { RunAddress } from './run-terminal';

/** The entries of the terminal's + menu. Each starts its agent, idle, as a new task. */
export function offerProfiles(services: Services): Disposable[] {
  return ['claude', 'codex'].map((agent) =>
    window.registerTerminalProfileProvider(`devam.${agent}`, {
      provideTerminalProfile: () =>
        profileOf(services, agent).catch((error: unknown) => {
          // The editor shows the message itself, and would make links of it.
          throw new Error(inert(messageOf(error)), { cause: error });
        }),
    }),
  );
}

async function profileOf(services: Services, agent: string): Promise<TerminalProfile> {
  const { devam, memory, terminals, tree } = services;
  const directory = currentFolder();
  if (!directory) throw new Error(l10n.t('A task needs a folder to work in. Open one first.'));

  // A failure that comes once there is a terminal is shown in it.
  const address = await new Promise<RunAddress>((resolve, reject) => {
    request(services, (id) => devam.call('task.create', { id, directory, agent }), resolve).then(
      ({ task, run = 1, warnings }) => {
        resolve({ task, run });
        for (const warning of warnings) toast('warning', warning);
      },
      reject,
    );
  });
  memory.markUsed(directory);
  tree.select(address.task);
  return terminals.profile(address);
}
