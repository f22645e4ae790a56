import type { AvailableCommand } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { AgentOffer } from '../../model/agent';
import { systemClock, withTimeout } from '../../platform/clock';
import { newId } from '../../platform/ids';
import { endProcessTree, identify, treeVariable, type ProcessTree } from '../../platform/processes';
import type { Command } from '../adapter';
import type { Place } from '../definition';
import { connect, type Connection } from './connection';
import type { AcpAgent } from './definition';
import { SessionOptions } from './options';

/** An agent lists its commands some time after a session opens, or never. */
const commandsMs = 4000;

/** The protocol tells of models and commands only in a session, so this opens one. It is sent no prompt. */
export function inspectAcp(agent: AcpAgent, place: Place): Promise<AgentOffer> {
  return visit(agent, place, async (connection, commands) => {
    const { agentCapabilities } = await connection.initialize();
    const opened = await connection.request('session/new', { cwd: place.directory, mcpServers: [] });
    const { sessionId } = z.object({ sessionId: z.string() }).parse(opened);
    const listed = (await withTimeout(commandsMs, commands)) ?? [];
    if (agentCapabilities?.sessionCapabilities?.delete)
      await connection.request('session/delete', { sessionId }).catch(() => undefined);
    return {
      models: new SessionOptions(agent, { connection, sessionId }, opened).models,
      commands: (agent.commands?.(listed) ?? listed).map(({ name, description, input }) => ({
        name,
        description,
        hint: input?.hint || undefined,
      })),
    };
  });
}

/** The agent's own way to log in: the one that Devam knows, else one that it names, else its program by itself. */
export async function logInCommand(agent: AcpAgent, place: Place): Promise<Command> {
  const { file, args } = place.command;
  if (agent.logIn) return { file, args: [...args, ...agent.logIn] };
  const { authMethods = [] } = await visit(agent, place, (connection) => connection.initialize());
  const named = authMethods.find((method) => 'type' in method);
  if (named) return { file, args: [...args, ...(named.args ?? [])] };
  return { file, args: args.filter((arg) => !/^(--(experimental-)?)?acp$|^--stdio$/.test(arg)) };
}

/** Starts the agent for as long as `action` takes. */
async function visit<T>(
  agent: AcpAgent,
  place: Place,
  action: (connection: Connection, commands: Promise<AvailableCommand[]>) => Promise<T>,
): Promise<T> {
  const tree: ProcessTree = { roots: [], mark: newId() };
  const environment = { ...place.environment, [treeVariable]: tree.mark };
  let onCommands: (commands: AvailableCommand[]) => void;
  const commands = new Promise<AvailableCommand[]>((resolve) => (onCommands = resolve));
  try {
    const connection = await connect(
      agent,
      { ...place, environment, readOnly: false, scratch: '', isVisit: true },
      {
        clock: systemClock,
        onSpawn: (pid) => tree.roots.push(...[identify(pid) ?? []].flat()),
        onUpdate: ({ update }) =>
          update.sessionUpdate === 'available_commands_update' && onCommands(update.availableCommands),
        onPermission: () => Promise.resolve({ outcome: { outcome: 'cancelled' } }),
        onFault: () => undefined,
      },
    );
    return await action(connection, commands);
  } finally {
    await endProcessTree(tree);
  }
}
