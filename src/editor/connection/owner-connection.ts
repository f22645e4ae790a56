import { Disposable, EventEmitter, workspace, type WorkspaceFolder } from 'vscode';
import { Client, type ClientState } from '../../contract/client';
import type { Devam, InputOf, OperationName, OutputOf } from '../../contract/devam';
import type { OwnerEvent } from '../../contract/events';
import { operations } from '../../contract/operations/all';
import type { Environment } from '../../model/agent';
import { hasCode, messageOf } from '../../model/errors';
import type { Log } from '../../platform/log';
import type { Home } from '../../platform/paths';
import { language } from '../ui/labels';
import type { ErrorReporter } from '../ui/notifications';
import { terminalEnvironment } from './environment';
import { agentSettings, localFolders, requireTrust } from './workspace';

interface Options {
  home: Home;
  storage: string | undefined;
  claim: () => Promise<void>;
  errors: ErrorReporter;
  log: Log;
}

/** Time for extensions that start with the window to set their variables for terminals. */
const settleMs = 5000;

/** This window's connection to the owner. It connects on first use, then keeps the window's folders registered. */
export class OwnerConnection {
  /** The project of each of this window's folders, by the folder's path. */
  readonly projects = new Map<string, string>();

  private readonly events = new EventEmitter<OwnerEvent>();
  private readonly states = new EventEmitter<ClientState>();
  private readonly opened = new EventEmitter<OutputOf<'project.open'> & { folder: string }>();
  private readonly listening: Disposable;
  /** By folder. A reading that failed is not kept, so the next registration tries again. */
  private readonly environments = new Map<string, Promise<Environment>>();
  /** By folder: why it could not be registered, so that this is said once. */
  private readonly troubles = new Map<string, string>();
  private hasStartedAgent = false;
  private hasRegistered = false;
  private client: Client | undefined;
  private settling: NodeJS.Timeout | undefined;
  private registering: Promise<void> = Promise.resolve();

  readonly onEvent = this.events.event;
  readonly onState = this.states.event;
  readonly onProject = this.opened.event;

  constructor(private readonly options: Options) {
    this.listening = Disposable.from(
      workspace.onDidGrantWorkspaceTrust(() => this.client?.reconnect()),
      workspace.onDidChangeWorkspaceFolders(() => this.registerAgain()),
      workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('terminal.integrated.env')) this.refreshEnvironments();
        else if (change.affectsConfiguration('devam')) this.registerAgain();
      }),
    );
  }

  get state(): ClientState | { kind: 'unused' } {
    return this.client?.state ?? { kind: 'unused' };
  }

  async call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    const client = this.connect();
    if (needsRegistration(name)) await this.registering;
    try {
      return await client.call(name, input);
    } catch (error) {
      if (hasCode(error, 'no-owner')) requireTrust();
      throw error;
    }
  }

  connect(): Client {
    if (this.client) return this.client;
    const { home, claim, log } = this.options;

    this.client = new Client({
      home,
      caller: () => ({
        channel: 'editor',
        trusted: workspace.isTrusted,
        listens: true,
        language,
      }),
      claim: () => (workspace.isTrusted ? claim() : Promise.resolve()),
      // The first registration waits for a terminal, and the tree and the agents' terminals need not wait with it.
      greet: (devam) => (this.hasRegistered ? this.register(devam) : this.findProjects(devam)),
    });
    this.client.onEvent((event) => this.events.fire(event));
    this.client.onState((state) => {
      log.info(state.kind === 'waiting' ? `Waiting: ${state.error.message}` : `The window is ${state.kind}.`);
      this.states.fire(state);
    });
    this.registerAgain();
    return this.client;
  }

  /** Call before starting an agent. What was read as the window started may have failed, or lack an extension's variables. */
  prepareToStartAgent(): void {
    // The agent would start without the folder's settings, so whatever is wrong with them is said again.
    if (this.troubles.size > 0) this.registerAgain();
    this.troubles.clear();
    const unread = localFolders().some(({ uri }) => !this.environments.has(uri.fsPath));
    if (unread || !this.hasStartedAgent) this.refreshEnvironments();
    this.hasStartedAgent = true;
  }

  registerAgain(): void {
    const { client } = this;
    if (!client) return;
    this.registering = this.registering.then(async () => {
      await this.register(client);
      this.hasRegistered = true;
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
    this.settling ??= setTimeout(() => {
      if (!this.hasStartedAgent) this.refreshEnvironments();
    }, settleMs);
    const folders = localFolders();
    for (const folder of this.projects.keys()) {
      if (!folders.some(({ uri }) => uri.fsPath === folder)) this.projects.delete(folder);
    }
    for (const folder of folders) {
      const key = folder.uri.fsPath;
      try {
        await this.open(devam, folder);
        this.troubles.delete(key);
      } catch (error) {
        // The next connection registers it again.
        if (hasCode(error, 'unreachable', 'no-owner', 'version')) continue;
        if (this.troubles.get(key) !== messageOf(error)) this.options.errors.show(error);
        this.troubles.set(key, messageOf(error));
      }
    }
  }

  private async findProjects(devam: Devam): Promise<void> {
    for (const { uri } of workspace.isTrusted ? localFolders() : []) {
      const project = await devam.call('project.find', { folder: uri.fsPath }).catch(() => undefined);
      if (project) this.projects.set(uri.fsPath, project.id);
    }
  }

  private async open(devam: Devam, folder: WorkspaceFolder): Promise<void> {
    const opened = await devam.call('project.open', {
      folder: folder.uri.fsPath,
      storage: this.options.storage,
      settings: agentSettings(folder),
      environment: await this.environmentOf(folder),
    });
    this.projects.set(folder.uri.fsPath, opened.project.id);
    this.opened.fire({ ...opened, folder: folder.uri.fsPath });
  }

  private environmentOf(folder: WorkspaceFolder): Promise<Environment> {
    const key = folder.uri.fsPath;
    const environment = this.environments.get(key) ?? terminalEnvironment(folder);
    this.environments.set(key, environment);
    environment.catch(() => this.environments.delete(key));
    return environment;
  }

  private refreshEnvironments(): void {
    this.environments.clear();
    this.registerAgain();
  }
}

/** Reading, reporting, and acting on an agent that is alive work before the window's folders are registered. */
function needsRegistration(name: OperationName): boolean {
  const immediate: OperationName[] = ['caller.saved', 'run.terminal', 'run.interrupt', 'approval.answer'];
  return !immediate.includes(name) && !operations[name].access.includes('untrusted');
}
