import type { WorkspaceFolder } from 'vscode';
import type { Environment } from '../../model/agent';
import { messageOf } from '../../model/errors';
import type { Log } from '../../platform/log';
import { probeEnvironment } from './probe-environment';
import { terminalEnvironment } from './terminal-environment';

interface Probe {
  ahead: boolean;
  done: Promise<void>;
  found: Environment | undefined;
}

/** The environment that agents get in each of a window's folders: a real terminal's once it is read, else a computed one. */
export class TerminalEnvironments {
  private readonly probes = new Map<string, Probe>();

  constructor(
    private readonly program: string,
    private readonly log: Log,
    private readonly onFound: () => void,
  ) {}

  of(folder: WorkspaceFolder): Environment {
    return this.probes.get(folder.uri.fsPath)?.found ?? terminalEnvironment(folder);
  }

  /**
   * Asks once for each folder, and never rejects. Reading `ahead` of need does not count as that once: while a window
   * starts, a terminal may not answer in time, or may still lack another extension's variables.
   */
  async read(folder: WorkspaceFolder, { ahead = false } = {}): Promise<void> {
    const key = folder.uri.fsPath;
    const known = this.probes.get(key);
    if (known && (ahead || !known.ahead)) return known.done;
    const probe: Probe = {
      ahead,
      found: known?.found,
      done: probeEnvironment(this.program, folder).then(
        (found) => {
          if (!found) return this.log.warn(`A terminal in ${key} did not report its environment in time.`);
          probe.found = outlivingItsTerminal(found);
          this.onFound();
        },
        (error: unknown) => this.log.warn(`No terminal could be asked in ${key}: ${messageOf(error)}`),
      ),
    };
    this.probes.set(key, probe);
    return probe.done;
  }

  forget(): void {
    this.probes.clear();
  }
}

/** A remote terminal's socket for `code` closes with that terminal. The extension host's lasts as long as the window. */
function outlivingItsTerminal(found: Environment): Environment {
  const lasting = { ...found };
  delete lasting.VSCODE_IPC_HOOK_CLI;
  const { VSCODE_IPC_HOOK_CLI } = process.env;
  return VSCODE_IPC_HOOK_CLI ? { ...lasting, VSCODE_IPC_HOOK_CLI } : lasting;
}
