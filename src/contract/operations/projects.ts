import * as z from 'zod';
import { AgentSettings, AgentTraits, Environment } from '../../model/agent';
import { Id, Ordinal, Time } from '../../model/values';
import { Address } from '../../platform/sockets';
import { AgentSummary, Overview, ProjectSummary, TaskSummary } from '../summaries';
import { aRun, Nothing, operation } from './operation';

const aProject = { project: Id };

/** A turn that wrote something, with the person's words that it answered. */
const Origin = z.object({
  task: Ordinal,
  run: Ordinal,
  turn: Ordinal,
  words: z.string(),
  title: z.string(),
  agentName: z.string(),
  at: Time,
});
export type Origin = z.infer<typeof Origin>;

const TerminalStart = z.object({
  id: Id,
  agent: z.string(),
  directory: z.string(),
  environment: Environment,
  args: z.array(z.string()),
  limits: z.array(z.string()).default([]),
  prompt: z.string().optional(),
  /** `name` is a conversation's id, or a task's number or title. */
  resume: z.union([z.literal('last'), z.object({ name: z.string() })]).optional(),
});
export type TerminalStart = z.infer<typeof TerminalStart>;

const DiskPart = z.enum(['stores', 'checkpoints', 'backups', 'spools', 'runtimes', 'forgotten']);
export type DiskPart = z.infer<typeof DiskPart>;

/** One line of `devam doctor`. Its `name` is translated, so a program goes by `agent` or `disk`. */
const Diagnosis = z.object({
  name: z.string(),
  state: z.enum(['ok', 'absent', 'wrong']),
  detail: z.string(),
  agent: AgentTraits.optional(),
  disk: DiskPart.optional(),
  bytes: z.number().optional(),
});

const LiveTerminal = z.object({ launch: Id, address: Address });

export const projectOperations = {
  overview: operation({}, Overview, ['untrusted', 'run', 'remote']),
  /** What `nextOverview` needs after a change to these tasks. One that is not in the answer is gone. */
  'overview.update': operation(
    { tasks: z.array(Ordinal).max(1000) },
    Overview.pick({ projects: true, focus: true }).extend({ tasks: z.array(TaskSummary) }),
    ['untrusted', 'run', 'remote'],
  ),
  /**
   * Registers and trusts the project that holds `folder`, with its launch profile. A new project's store is made under
   * `storage`. Call it again after every reconnection and change of settings: the environment is kept in memory only.
   */
  'project.open': operation(
    {
      folder: z.string(),
      storage: z.string().optional(),
      settings: AgentSettings.optional(),
      environment: Environment,
    },
    z.object({
      project: ProjectSummary,
      /** While it has no tasks: projects whose folder is gone, of which it may be one that moved. */
      maybeMovedFrom: z.array(ProjectSummary),
    }),
  ),
  /** The registered project that holds `folder`. */
  'project.find': operation({ folder: z.string() }, ProjectSummary.optional(), ['run']),
  'project.relink': operation({ ...aProject, folder: z.string() }, ProjectSummary),
  /** Takes a project off the list. Its store and backups stay where they are. */
  'project.forget': operation(aProject, Nothing, ['run']),
  /** Every task's agent gets them as the person's words, so no agent may write them. */
  'project.notes': operation({ ...aProject, notes: z.string() }, Nothing),
  /** What `project.recover` would bring back of a missing or damaged store. Nothing, when there is no backup. */
  'project.recovery': operation(
    aProject,
    z.object({ tasks: z.number(), savedAt: Time, lacks: z.string() }).optional(),
    ['run'],
  ),
  'project.recover': operation(aProject, z.object({ setAside: z.string().optional() }), ['run']),
  /**
   * The turns that wrote a line and its earlier forms, newest first. With no line, those that changed the file.
   * `file` is absolute, and `text` stands for its contents when an editor has unsaved changes.
   */
  why: operation(
    { file: z.string(), line: Ordinal.optional(), text: z.string().optional() },
    z.array(Origin),
    ['run'],
  ),
  /** Starts or resumes a task as `devam claude` does. There is no `address` when the agent has exited already. */
  'terminal.start': operation(
    TerminalStart.shape,
    z.union([
      z.object({ kind: z.enum(['no-project', 'no-conversation']) }),
      LiveTerminal.partial().extend({
        kind: z.literal('started'),
        task: Ordinal,
        run: Ordinal,
        wasLive: z.boolean(),
      }),
    ]),
  ),
  /** Answers when that launch is over: with the agent's exit `status`, the `next` launch that took its place, or only the `problem` that kept it from starting. */
  'terminal.exit': operation(
    { ...aRun, launch: Id.optional() },
    z.object({ status: z.number(), problem: z.string(), next: LiveTerminal }).partial(),
  ),
  /** The agents of the project that holds `directory`, its default first. */
  'agent.list': operation({ directory: z.string() }, z.array(AgentSummary), ['run', 'remote']),
  /** What is installed, what is stored, and what is wrong. It first removes the files that nothing refers to. */
  doctor: operation({ directory: z.string().optional() }, z.array(Diagnosis), ['run']),
};
