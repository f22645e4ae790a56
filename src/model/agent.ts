import * as z from 'zod';
import { msg, type Phrase } from '../i18n/phrase';
import { Profile } from './run';

const Arguments = z.array(z.string());

/** The settings `devam.<agent>.executable` and `devam.<agent>.arguments`. */
const ProgramSettings = z.object({ executable: z.string().optional(), arguments: Arguments.default([]) });
type ProgramSettings = z.infer<typeof ProgramSettings>;

/** An agent described in settings. In its templates `{prompt}` and `{id}` stand for the text and session id. */
export const CustomAgent = z.object({
  id: z.string().regex(/^[a-z][a-z0-9-]{0,31}$/, 'use lower-case letters, digits and dashes'),
  name: z.string().min(1).optional(),
  command: z.string().min(1),
  /** With `acp`, `arguments` make it speak the Agent Client Protocol, and of the templates only `readOnly` is used. */
  protocol: z.enum(['terminal', 'acp']).optional(),
  arguments: Arguments.default([]),
  /** Added to name a new conversation: `["--session-id", "{id}"]`. */
  session: Arguments.optional(),
  /** Added to pass a new conversation's first prompt. Without it, the prompt is pasted. */
  prompt: Arguments.optional(),
  /** Added to resume a conversation: `["--resume", "{id}"]`. Without it, Continue starts from the brief. */
  resume: Arguments.optional(),
  /** Added to keep it from writing. Without it, the agent is not offered for reviews. */
  readOnly: Arguments.optional(),
});
export type CustomAgent = z.infer<typeof CustomAgent>;

const projectSettings = {
  defaultAgent: z.string().default('claude'),
  customAgents: z.array(CustomAgent).default([]),
  profiles: z.record(z.string(), Profile).default({}),
  /** A shell command that tests the project. */
  check: z.string().optional(),
  /** Seconds that `check` may take. The limit is a day. */
  checkTimeout: z.number().positive().max(86_400).default(600),
  /** How many tasks of the backlog work at once. */
  maxRunning: z.number().int().positive().default(2),
  /** Shell commands for a worktree: before its agent starts, to preview its work, and before it is removed. */
  worktreeSetup: z.string().optional(),
  worktreeRun: z.string().optional(),
  worktreeTeardown: z.string().optional(),
};

/** The part of a launch profile that is kept on disk. The environment never is. Any other key is an agent's id. */
export const AgentSettings = z.object(projectSettings).catchall<z.ZodType>(ProgramSettings);
export type AgentSettings = z.infer<typeof AgentSettings>;

/** Gathers the `devam.*` settings into what `AgentSettings` parses. `keys` and `get` leave out the prefix. */
export function settingsFrom(get: (key: string) => unknown, keys: string[]): Record<string, unknown> {
  // An emptied text box in the Settings editor means "not set".
  const read = (key: string) => (get(key) === '' ? undefined : (get(key) ?? undefined));
  const programs = keys
    .map((key) => key.replace(/\..*/, ''))
    .map((id) => [id, { executable: read(`${id}.executable`), arguments: read(`${id}.arguments`) }] as const)
    .filter(([, program]) => program.executable !== undefined || program.arguments !== undefined);
  return Object.fromEntries<unknown>([
    ...programs,
    ...Object.keys(projectSettings).map((key) => [key, read(key)] as const),
  ]);
}

export function programSettings(settings: AgentSettings, agentId: string): ProgramSettings {
  return ProgramSettings.safeParse(settings[agentId]).data ?? { arguments: [] };
}

export const Environment = z.record(z.string(), z.string());
export type Environment = z.infer<typeof Environment>;

/** What Devam may count on from an agent. */
export const AgentTraits = z.object({
  id: z.string(),
  name: z.string(),
  /** It can resume a conversation by its id. */
  resumes: z.boolean(),
  /** It can be kept from writing by its own means. */
  reviews: z.boolean(),
  /** `signals`: it says when it is safe to send. `blind`: messages are pasted with no confirmation. `notes`: never typed. */
  takesMessages: z.enum(['signals', 'blind', 'notes']),
  /** It has no terminal. Its runs are shown as a live conversation. */
  conversation: z.boolean().optional(),
});
export type AgentTraits = z.infer<typeof AgentTraits>;

/** What an agent can do, in a few words each, for a list of agents. */
export function abilitiesOf({ conversation, takesMessages, resumes, reviews }: AgentTraits): Phrase[] {
  return [
    conversation ? msg`live conversation` : msg`terminal`,
    takesMessages === 'signals' && msg`live state and approvals`,
    resumes && msg`resumes`,
    reviews && msg`reviews`,
  ].filter((ability) => ability !== false);
}

/** What an agent says that it offers in one directory. Its default model comes first, and no command opens a dialog. */
export const AgentOffer = z.object({
  models: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      description: z.string().optional(),
      efforts: z.array(z.string()),
    }),
  ),
  commands: z.array(z.object({ name: z.string(), description: z.string(), hint: z.string().optional() })),
});
export type AgentOffer = z.infer<typeof AgentOffer>;
