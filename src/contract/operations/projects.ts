import * as z from 'zod';
import { AgentSettings, Environment } from '../../model/agent';
import { Id, Ordinal, Time } from '../../model/values';
import { AgentSummary, Overview, ProjectSummary } from '../summaries';
import { Nothing, operation } from './operation';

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

export const projectOperations = {
  overview: operation({}, Overview, ['untrusted', 'run', 'remote']),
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
  'project.notes': operation({ ...aProject, notes: z.string() }, Nothing, ['run']),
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
  /** The agents of the project that holds `directory`, its default first. */
  'agent.list': operation({ directory: z.string() }, z.array(AgentSummary), ['run', 'remote']),
  /** What is installed, what is stored, and what is wrong. */
  doctor: operation(
    { directory: z.string().optional() },
    z.array(z.object({ name: z.string(), state: z.enum(['ok', 'absent', 'wrong']), detail: z.string() })),
    ['run'],
  ),
};
