import * as z from 'zod';
import { Profile } from './run';

const Arguments = z.array(z.string());
const ProgramSettings = z
  .object({ executable: z.string().optional(), arguments: Arguments.default([]) })
  .prefault({});

/** The agents that have the settings `devam.<id>.executable` and `devam.<id>.arguments` in the manifest. */
const programs = { claude: ProgramSettings, codex: ProgramSettings, shell: ProgramSettings };

/** An agent described in settings. In its templates `{prompt}` and `{id}` stand for the text and session id. */
export const CustomAgent = z.object({
  id: z.string().regex(/^[a-z][a-z0-9-]{0,31}$/, 'use lower-case letters, digits and dashes'),
  name: z.string().min(1).optional(),
  command: z.string().min(1),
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

/** The part of a launch profile that is kept on disk. The environment never is. */
export const AgentSettings = z.object({
  defaultAgent: z.string().default('claude'),
  ...programs,
  customAgents: z.array(CustomAgent).default([]),
  profiles: z.record(z.string(), Profile).default({}),
  /** Run in a new worktree before its agent starts. */
  worktreeSetup: z.string().optional(),
});
export type AgentSettings = z.infer<typeof AgentSettings>;

/** Gathers the `devam.*` settings, each by its key, into what `AgentSettings` parses. */
export function settingsFrom(get: (key: string) => unknown): Record<string, unknown> {
  // An emptied text box in the Settings editor means "not set".
  const read = (key: string) => get(key) || undefined;
  const program = (id: string) => ({
    executable: read(`${id}.executable`),
    arguments: read(`${id}.arguments`),
  });
  return {
    defaultAgent: read('defaultAgent'),
    ...Object.fromEntries(Object.keys(programs).map((id) => [id, program(id)])),
    customAgents: read('customAgents'),
    profiles: read('profiles'),
    worktreeSetup: read('worktreeSetup'),
  };
}

export function programSettings(settings: AgentSettings, agentId: string) {
  return Object.hasOwn(programs, agentId) ? settings[agentId as keyof typeof programs] : undefined;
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
});
export type AgentTraits = z.infer<typeof AgentTraits>;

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
