import * as z from 'zod';
import { AgentSettings, Environment } from '../model/agent';
import { Answer } from '../model/approval';
import { MessagePart } from '../model/message';
import { RunOptions } from '../model/run';
import { Count, Id, Ordinal, Time } from '../model/values';

export const keeperRoute = 'keeper/1';

/** A numbered event whose content is not read yet, as it may come from a newer keeper. */
export const SpoolEntry = z.object({ number: Ordinal, at: Time, event: z.unknown() });
export type SpoolEntry = z.infer<typeof SpoolEntry>;

/** `text` is the news up to the time `until`, or empty. `recorded` is the last event that the reminder takes in. */
export const ContextUpdate = z.object({
  text: z.string(),
  until: Time,
  reminder: z.object({ text: z.string(), recorded: Count }).optional(),
  options: RunOptions.optional(),
});
export type ContextUpdate = z.infer<typeof ContextUpdate>;

const nothing = z.object({});

/** A message for the agent: `text`, if it has any, and then the `attached` parts. */
export const OutgoingMessage = z.object({
  id: Id,
  text: z.string(),
  /** The person's own words, when `text` has more. */
  words: z.string().optional(),
  attached: z.array(MessagePart).optional(),
  /** It goes first, and into the running turn if the agent allows. */
  now: z.boolean().optional(),
  /** Lower goes sooner. Sending a waiting message again moves it. */
  position: z.number().optional(),
});
export type OutgoingMessage = z.infer<typeof OutgoingMessage>;

/** What a keeper can be asked. */
export const keeperOperations = {
  /** Waits for events above `after`. Asking also says that all up to `after` are committed. */
  events: { input: z.object({ after: Count }), output: z.array(SpoolEntry) },
  send: { input: OutgoingMessage, output: z.void() },
  cancel: { input: z.object({ messageId: Id }), output: z.boolean() },
  tell: { input: ContextUpdate, output: z.void() },
  interrupt: { input: nothing, output: z.void() },
  answer: { input: z.object({ approvalId: Id, answer: Answer }), output: z.void() },
  /** Answers with the number of the event to wait for. */
  checkpoint: { input: nothing, output: Count },
  /** Closes or opens a turn of an agent that gives no signals. Answers like `checkpoint`. */
  turn: { input: z.object({ to: z.enum(['close', 'open']) }), output: Count },
  /** Whether the agent is still running after `ms`. Answers as soon as it is not. */
  outlasts: { input: z.object({ ms: Count }), output: z.boolean() },
  /** Answers at once. The `ended` event says when it is done. */
  stop: { input: nothing, output: z.void() },
};
export type KeeperOperations = typeof keeperOperations;

const Command = z.object({ file: z.string(), args: z.array(z.string()) });

/** Everything a keeper needs to start. It holds the environment, so it travels by pipe and is never written down. */
export const KeeperSpec = z.object({
  id: Id,
  projectId: Id,
  agent: z.string(),
  settings: AgentSettings,
  command: Command,
  directory: z.string(),
  /** Where the agent starts, if that is a folder inside `directory`. */
  cwd: z.string().optional(),
  addDirs: z.array(z.string()).optional(),
  environment: Environment,
  resume: z.string().optional(),
  readOnly: z.boolean(),
  options: RunOptions.optional(),
  mcpServers: z.record(z.string(), Command.extend({ environment: Environment })),
  /** Queued from the start, and passed as an argument to an agent that takes one. */
  first: OutgoingMessage.optional(),
});
export type KeeperSpec = z.infer<typeof KeeperSpec>;

/** What a starter writes to a keeper's standard input. */
export const KeeperRequest = z.object({ home: z.string(), runtime: z.string(), spec: KeeperSpec });
export type KeeperRequest = z.infer<typeof KeeperRequest>;

/** The one line that a keeper prints: it listens, or it says why not. */
export const KeeperReply = z.object({ failure: z.string().optional() });
export type KeeperReply = z.infer<typeof KeeperReply>;
