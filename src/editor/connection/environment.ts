import path from 'node:path';
import { window, type WorkspaceFolder } from 'vscode';
import { Environment } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { withTimeout } from '../../platform/clock';
import { listenOnSocket } from '../../platform/sockets';
import { t } from '../ui/labels';

/** A terminal answers within a second, but later while a window is starting on a busy machine. */
const timeoutMs = 30_000;

/**
 * The environment of a terminal in `folder`, with what settings and other extensions add to it. No API tells, so a hidden
 * terminal runs `main/environment.ts`, which sends it over a private socket.
 */
export async function terminalEnvironment(folder: WorkspaceFolder): Promise<Environment> {
  let receive: (text: string) => void;
  const received = new Promise<string>((resolve) => (receive = resolve));
  const server = await listenOnSocket({
    environment: (socket) => socket.once('message', (data: Buffer) => receive(data.toString())),
  });
  const terminal = window.createTerminal({
    name: 'Devam',
    shellPath: process.execPath,
    shellArgs: [path.join(__dirname, 'environment.js')],
    cwd: folder.uri,
    env: {
      ELECTRON_RUN_AS_NODE: '1',
      DEVAM_REPORT_TO: JSON.stringify(server.address),
    },
    hideFromUser: true,
    isTransient: true,
  });
  const text = await withTimeout(timeoutMs, received);
  terminal.dispose();
  server.close();
  if (text === undefined) {
    const message = t`No terminal could be started in ${folder.name}, so its agents have no environment. Check that terminals work, then try again.`;
    throw new DevamError('launch-failed', message);
  }

  // A remote terminal's socket for `code` closes with that terminal. The extension host's lasts as long as the window.
  const environment = Environment.parse(JSON.parse(text));
  delete environment.VSCODE_IPC_HOOK_CLI;
  const { VSCODE_IPC_HOOK_CLI } = process.env;
  return VSCODE_IPC_HOOK_CLI ? { ...environment, VSCODE_IPC_HOOK_CLI } : environment;
}
