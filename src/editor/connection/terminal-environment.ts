import os from 'node:os';
import { version, workspace, type WorkspaceFolder } from 'vscode';
import type { Environment } from '../../model/agent';

/** What the editor sets for its own processes. `VSCODE_IPC_HOOK_CLI` stays: `code` finds its window by it. */
const internal = /^(ELECTRON_|VSCODE_(?!IPC_HOOK_CLI$|PORTABLE$)|GDK_PIXBUF_|SNAP(_|$))/;

/**
 * The environment of an ordinary integrated terminal in `folder`. What other extensions add to terminals is not in
 * it: the editor's API does not tell.
 */
export function terminalEnvironment(folder: WorkspaceFolder): Environment {
  const environment = new Map<string, string>();
  // Windows ignores the case of names, so `PATH` in a setting must replace the inherited `Path`.
  const key = (name: string) => (process.platform === 'win32' ? name.toUpperCase() : name);

  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && !internal.test(name)) environment.set(key(name), value);
  }
  for (const [name, value] of Object.entries(configured(folder))) {
    if (typeof value === 'string') environment.set(key(name), expand(value, folder));
    else environment.delete(key(name));
  }
  return {
    LANG: 'en_US.UTF-8',
    ...Object.fromEntries(environment),
    TERM_PROGRAM: 'vscode',
    TERM_PROGRAM_VERSION: version,
    COLORTERM: 'truecolor',
  };
}

function configured(folder: WorkspaceFolder): Record<string, unknown> {
  const system = process.platform === 'win32' ? 'windows' : process.platform === 'darwin' ? 'osx' : 'linux';
  return workspace.getConfiguration('terminal.integrated.env', folder).get(system) ?? {};
}

function expand(value: string, folder: WorkspaceFolder): string {
  const known = new Map([
    ['workspaceFolder', folder.uri.fsPath],
    ['workspaceRoot', folder.uri.fsPath],
    ['workspaceFolderBasename', folder.name],
    ['userHome', os.homedir()],
  ]);
  return value.replace(/\$\{([^}]+)\}/g, (whole, name: string) =>
    name.startsWith('env:') ? (process.env[name.slice('env:'.length)] ?? '') : (known.get(name) ?? whole),
  );
}
