import { window, type WorkspaceFolder } from 'vscode';
import { Environment } from '../../model/agent';
import { openDoor } from '../../platform/sockets';
import { within } from '../../platform/within';

/** It takes well under a second. The first agent of a window waits for it, and no longer than this. */
const patienceMs = 5000;

/**
 * What a terminal in `folder` really gets, other extensions' variables included. No API tells, so a hidden terminal runs
 * `program`, which sends it over a private socket. Nothing, when no answer comes in time.
 */
export async function probeEnvironment(
  program: string,
  folder: WorkspaceFolder,
): Promise<Environment | undefined> {
  let hear: (text: string) => void;
  const heard = new Promise<string>((resolve) => (hear = resolve));
  const door = await openDoor({
    environment: (socket) => socket.once('message', (data: Buffer) => hear(data.toString())),
  });
  try {
    const terminal = window.createTerminal({
      name: 'Devam',
      shellPath: process.execPath,
      shellArgs: [program],
      cwd: folder.uri,
      env: { ELECTRON_RUN_AS_NODE: '1', DEVAM_REPORT_TO: JSON.stringify(door.address) },
      hideFromUser: true,
      isTransient: true,
    });
    const text = await within(patienceMs, heard);
    terminal.dispose();
    return text === undefined ? undefined : Environment.safeParse(JSON.parse(text)).data;
  } finally {
    door.close();
  }
}
