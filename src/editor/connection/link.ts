import path from 'node:path';
import { Disposable, env, EventEmitter, l10n, workspace, type WorkspaceFolder } from 'vscode';
import { Client, type ClientState } from '../../contract/client';
import type { Devam, InputOf, OperationName, OutputOf } from '../../contract/devam';
import type { OwnerEvent } from '../../contract/events';
import { languageOf } from '../../contract/language';
import { DevamError, hasCode } from '../../model/errors';
import type { Home } from '../../platform/home';
import type { Log } from '../../platform/log';
import type { ErrorReporter } from '../commands/error-reporter';
import { agentSettings } from './agent-settings';
import { TerminalEnvironments } from './terminal-environments';

interface LinkOptions {
  home: Home;
  storage: string | undefined;
  claim: () => Promise<void>;
  errors: ErrorReporter;
  log: Log;
}

/** Time for extensions that start with the window to set their variables for terminals. */
const settleMs = 5000;

/** This window's way to the owner. It sleeps until it is used, then keeps the window's launch profiles registered. */
export class Link {
  /** The project of each of this window's folders, by the folder's path. */
  readonly projects = new Map<string, string>();

  private readonly events = new EventEmitter<OwnerEvent>();
  private readonly states = new EventEmitter<ClientState>();
  private readonly opened = new EventEmitter<OutputOf<'project.open'> & { folder: string }>();
  private readonly listening: Disposable;
  private readonly environments: TerminalEnvironments;
  private client: Client | undefined;
  private settling: NodeJS.Timeout | undefined;
  private registering: Promise<void> = Promise.resolve();

  readonly onEvent = this.events.event;
  readonly onState = this.states.event;
  readonly onProject = this.opened.event;

  constructor(private readonly options: LinkOptions) {
    const program = path.join(__dirname, 'environment.js');
    this.environments = new TerminalEnvironments(program, options.log, () => this.registerAgain());
    this.listening = Disposable.from(
      workspace.onDidGrantWorkspaceTrust(() => this.client?.reconnect()),
      workspace.onDidChangeWorkspaceFolders(() => this.registerAgain()),
      workspace.onDidChangeConfiguration((change) => {
        const ofTerminals = change.affectsConfiguration('terminal.integrated.env');
        if (ofTerminals) this.environments.forget();
        if (ofTerminals || change.affectsConfiguration('devam')) this.registerAgain();
      }),
    );
  }

  get state(): ClientState | { kind: 'asleep' } {
    return this.client?.state ?? { kind: 'asleep' };
  }

  async call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    await this.registering;
    try {
      return await this.wake().call(name, input);
    } catch (error) {
      if (hasCode(error, 'no-owner')) requireTrust();
      throw error;
    }
  }

  wake(): Client {
    if (this.client) return this.client;
    const { home, claim, log } = this.options;
    this.client = new Client({
      home,
      caller: () => ({
        channel: 'editor',
        trusted: workspace.isTrusted,
        listens: true,
        language: languageOf(env.language),
      }),
      claim: () => (workspace.isTrusted ? claim() : Promise.resolve()),
      greet: (devam) => this.register(devam),
    });
    this.client.onEvent((event) => this.events.fire(event));
    this.client.onState((state) => {
      log.info(state.kind === 'waiting' ? `Waiting: ${state.error.message}` : `The window is ${state.kind}.`);
      this.states.fire(state);
    });
    return this.client;
  }

  /** After this, calls that start an agent give it what a terminal gets. It is quick after the first time. */
  async readEnvironments({ ahead = false } = {}): Promise<void> {
    await Promise.all(localFolders().map((folder) => this.environments.read(folder, { ahead })));
  }

  registerAgain(): void {
    const { client } = this;
    if (!client) return;
    this.registering = this.registering.then(async () => {
      await this.register(client);
      this.events.fire({ type: 'changed' });
    });
  }

  dispose(): void {
    clearTimeout(this.settling);
    this.listening.dispose();
    this.client?.close();
  }

  /** Never rejects: one folder's trouble must not keep the window from the other projects. */
  private async register(devam: Devam): Promise<void> {
    if (!workspace.isTrusted) return;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => void this.readEnvironments({ ahead: true }), settleMs);
    const folders = localFolders();
    for (const folder of this.projects.keys()) {
      if (!folders.some(({ uri }) => uri.fsPath === folder)) this.projects.delete(folder);
    }
    for (const folder of folders) {
      await this.open(devam, folder).catch((error: unknown) => {
        // The next connection registers it again.
        if (!hasCode(error, 'unreachable')) this.options.errors.show(error);
      });
    }
  }

  private async open(devam: Devam, folder: WorkspaceFolder): Promise<void> {
    const opened = await devam.call('project.open', {
      folder: folder.uri.fsPath,
      storage: this.options.storage,
      settings: agentSettings(folder),
      environment: this.environments.of(folder),
    });
    this.projects.set(folder.uri.fsPath, opened.project.id);
    this.opened.fire({ ...opened, folder: folder.uri.fsPath });
  }
}

export function localFolders(): WorkspaceFolder[] {
  return (workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
}

export function requireTrust(): void {
  if (workspace.isTrusted) return;
  throw new DevamError('untrusted', l10n.t('Devam starts no agent in a workspace that is not trusted.'));
}
