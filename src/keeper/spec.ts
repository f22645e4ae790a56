import * as z from 'zod';
import { AgentSettings, Environment } from '../model/agent';
import { MessagePart } from '../model/message';
import { RunOptions } from '../model/run';
import { Id } from '../model/values';

const Command = z.object({ file: z.string(), args: z.array(z.string()) });

/** A message for the agent: `text`, if it has any, and then the `attached` parts. */
export const Outgoing = z.object({
  id: Id,
  text: z.string(),
  /** The person's own words, when `text` has more. */
  words: z.string().optional(),
  attached: z.array(MessagePart).optional(),
});
export type Outgoing = z.infer<typeof Outgoing>;

/** Everything a keeper needs to start. It holds the environment, so it travels by pipe and is never written down. */
export const KeeperSpec = z.object({
  id: Id,
  projectId: Id,
  agent: z.string(),
  settings: AgentSettings,
  command: Command,
  directory: z.string(),
  environment: Environment,
  resume: z.string().optional(),
  readOnly: z.boolean(),
  options: RunOptions.optional(),
  mcpServers: z.record(z.string(), Command.extend({ environment: Environment })),
  /** Queued from the start, and passed as an argument to an agent that takes one. */
  first: Outgoing.optional(),
});
export type KeeperSpec = z.infer<typeof KeeperSpec>;

/** What a starter writes to a keeper's standard input. */
export const KeeperRequest = z.object({ home: z.string(), runtime: z.string(), spec: KeeperSpec });
export type KeeperRequest = z.infer<typeof KeeperRequest>;

/** The one line that a keeper prints: it listens, or it says why not. */
export const KeeperReply = z.object({ failure: z.string().optional() });
export type KeeperReply = z.infer<typeof KeeperReply>;
