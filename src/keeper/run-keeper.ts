import fs from 'node:fs';
import type { Adapter } from '../agents/adapter';
import type { AgentDefinition } from '../agents/definition';
import { definitionOf } from '../agents/registry';
import { Checkpoints } from '../changes/checkpoints';
import { Contents } from '../changes/contents';
import { terminalRoute } from '../contract/terminal';
import type { Ending } from '../model/session';
import { systemClock, withTimeout, type Clock } from '../platform/clock';
import { newId } from '../platform/ids';
import type { Log } from '../platform/log';
import { homeAt, makePrivateDirectory } from '../platform/paths';
import { endProcessTree, identify, ownIdentity, type ProcessTree } from '../platform/processes';
import { createRpcPeer } from '../platform/rpc';
import { listenOnSocket } from '../platform/sockets';
import { agentEnvironment } from './agent-environment';
import { keeperFolder, writeRecord } from './folder';
import { keeperHandlers } from './handlers';
import { HostedSession } from './hosted-session';
import { keeperOperations, keeperRoute, type KeeperRequest } from './operations';
import { Spool } from './spool';
import { loadNodePty } from './terminal/pty';
import { SessionTerminal } from './terminal/session-terminal';
import { serveTools } from './tool-server';
import { Turns } from './turns';

/** How long an idle agent with no terminal open is kept running. Continue resumes the conversation afterwards. */
const idleMs = 30 * 60_000;
/** One `stat` at this pace costs nothing measurable, and needs none of the system's few file watchers. */
const folderCheckMs = 2000;
const warmAfterMs = 700;
/** Time for terminals and the owner to read the last output and events. A slower owner reads the spool. */
const lastOutputMs = 1000;

export interface RunningKeeper {
  end(ending: Ending): void;
  closed: Promise<void>;
}

/** For a test that runs the keeper in its own process. */
type Overrides = Partial<Pick<AgentDefinition, 'parts'>> & { adapter?: Adapter; clock?: Clock };

/** Hosts one session. Resolves once it listens; whatever goes wrong after that is told through its events. */
export async function runKeeper(
  request: KeeperRequest,
  log: Log,
  { adapter, parts, clock = systemClock }: Overrides = {},
): Promise<RunningKeeper> {
  const { spec, runtime } = request;
  const { projectId, directory } = spec;
  const home = homeAt(request.home);
  const folder = keeperFolder(home, spec.id);
  const definition = definitionOf(spec.agent, spec.settings);
  const { traits } = definition;
  const startAgent = adapter ?? (await definition.adapter());
  const terminal = new SessionTerminal(loadNodePty(runtime), log);
  const spool = new Spool(folder.spool, log, clock);
  const contents = new Contents(home.contents(projectId));
  const checkpoints = new Checkpoints({
    directory,
    contents,
    environment: spec.environment,
    addDirs: spec.addDirs,
  });
  const author = spec.readOnly ? 'reviewer' : traits.takesMessages === 'notes' ? 'person' : 'agent';
  const turns = new Turns({ checkpoints, spool, folder, log, author });
  if (traits.takesMessages !== 'signals') turns.followOutput(terminal);

  const tree: ProcessTree = { roots: [], mark: newId() };
  const processes = {
    adopt(pid: number) {
      const identity = pid > 0 && identify(pid);
      if (identity) tree.roots.push(identity);
      record();
    },
    end: () => endProcessTree(tree).finally(() => terminal.hangUp()),
  };
  terminal.onLatePid((pid) => processes.adopt(pid));
  const session = new HostedSession({
    spool,
    turns,
    terminal,
    processes,
    idleMs,
    clock,
    log,
    accepts: parts ?? definition.parts,
  });

  const tools = await serveTools(home, spec);
  const handlers = keeperHandlers({ session, spool, turns, traits });
  const server = await listenOnSocket({
    [keeperRoute]: (socket) => createRpcPeer(socket, { ours: keeperOperations, handlers, theirs: {} }),
    [terminalRoute](socket) {
      terminal.attach(socket);
      socket.once('close', () => session.changed());
      session.changed();
    },
  });
  const { address } = server;
  const record = () =>
    writeRecord(folder, { projectId, directory, runtime, process: ownIdentity(), address, tree });
  try {
    record();
    makePrivateDirectory(folder.scratch);
  } catch (error) {
    server.close();
    tools.close?.();
    throw error;
  }

  const folderCheck = setInterval(() => {
    if (!fs.existsSync(folder.record)) session.end({ reason: 'lost', detail: `${folder.root} was removed.` });
  }, folderCheckMs);

  const { command, resume, readOnly, options = {}, addDirs } = spec;
  const environment = agentEnvironment(spec.environment, spec.id, tree.mark);
  const start = {
    command,
    directory: spec.cwd ?? directory,
    environment,
    resume,
    readOnly,
    options,
    addDirs,
    mcpServers: tools.mcpServers,
    scratch: folder.scratch,
  };
  void session.start(startAgent, start, traits.takesMessages === 'notes' ? undefined : spec.first);
  // With no message waiting for a checkpoint, the agent's start goes first.
  const warming = setTimeout(() => turns.warm(), spec.first ? 0 : warmAfterMs);

  return {
    end: (ending) => session.end(ending),
    closed: session.ended.then(async () => {
      clearInterval(folderCheck);
      clearTimeout(warming);
      await withTimeout(lastOutputMs, Promise.all([terminal.endViewers(), spool.allCommitted()]));
      server.close();
      tools.close?.();
      // An adapter that was still starting may have begun a process since the others were ended.
      await processes.end();
      checkpoints.close();
    }),
  };
}
