import * as z from 'zod';
import { Language } from '../i18n/languages';
import { RunOptions } from '../model/run';
import { Count, Id, Ordinal, Time } from '../model/values';

const Day = z.iso.date();
/** 0 is the task that an earlier step makes. */
const task = Count;
const agent = z.string().optional();
const instruction = z.string().optional();
const newRun = { agent, instruction, options: RunOptions.optional() };

/** Something that words can ask for, complete enough to be done. */
export const Step = z.discriminatedUnion('action', [
  z.object({
    action: z.literal('continue'),
    task,
    run: Ordinal.optional(),
    /** The agent and the options are for a task that has not started. */
    ...newRun,
    takeBack: z.boolean().optional(),
  }),
  z.object({ action: z.literal('review'), task, run: Ordinal.optional(), ...newRun }),
  z.object({ action: z.literal('handoff'), task, ...newRun }),
  z.object({ action: z.literal('rival'), task, ...newRun }),
  z.object({ action: z.literal('retry'), task, directory: z.enum(['same', 'fresh']), ...newRun }),
  z.object({
    action: z.literal('recall'),
    task: task.optional(),
    from: Day.optional(),
    to: Day.optional(),
    /** From the evening of `from` until now. */
    overnight: z.boolean().optional(),
    language: Language.default('en'),
  }),
  z.object({ action: z.literal('status') }),
  z.object({
    action: z.literal('new'),
    ...newRun,
    instruction: z.string(),
    project: Id.optional(),
    worktree: z.boolean().optional(),
    start: z.boolean().optional(),
    untilGreen: z.boolean().optional(),
    /** A number or a URL. The instruction is then what the person adds to it. */
    issue: z.string().optional(),
    after: Ordinal.optional(),
    at: Time.optional(),
    cron: z.string().optional(),
  }),
  /** Starts or stops working through a project's backlog. */
  z.object({
    action: z.literal('backlog'),
    work: z.boolean(),
    project: Id.optional(),
    untilGreen: z.boolean().optional(),
  }),
  z.object({ action: z.literal('check'), task }),
  z.object({ action: z.literal('pr'), task }),
  /** Changes the options of the task's current run, from its next turn. `null` leaves one to the agent. */
  z.object({
    action: z.literal('configure'),
    task,
    options: z.partialRecord(RunOptions.keyof(), z.string().nullable()),
  }),
  /** Has a written-down task start at that time. With none, it is only written down again. */
  z.object({
    action: z.literal('schedule'),
    task,
    at: Time.optional(),
    agent,
    options: RunOptions.optional(),
  }),
  /** Keeps a line for `project` if that is given, and else for `task`. No turn starts. */
  z.object({
    action: z.literal('remember'),
    task: task.optional(),
    project: Id.optional(),
    instruction: z.string(),
  }),
  z.object({ action: z.literal('diff'), task }),
  /** The instruction is a remark beside the request, which is kept as a held message. */
  z.object({ action: z.literal('stop'), task, instruction }),
  z.object({ action: z.literal('done'), task }),
  /** "Fix those" after a review: the open findings are offered. With an instruction, the ticked ones go with it. */
  z.object({ action: z.literal('findings'), task, instruction }),
  /** Moves a message that went to task `from` by mistake. */
  z.object({ action: z.literal('redirect'), task, from: Ordinal, message: Id }),
  /** Takes back the request with that id, whose action was `of`, and puts the focus back. */
  z.object({ action: z.literal('undo'), task, of: z.string(), request: Id, focus: Ordinal.optional() }),
  z.object({ action: z.literal('revert'), task, run: Ordinal, turn: Ordinal }),
  /** Does a pending step now, or cancels it. */
  z.object({ action: z.literal('step'), task, pending: Id, run: z.boolean() }),
]);
export type Step = z.infer<typeof Step>;

/** A step, and those that follow it. One that follows a message waits for that turn to end well. */
export const Intent = Step.and(z.object({ next: z.array(Step).max(10).optional() }));
export type Intent = z.infer<typeof Intent>;

/** One way to take some words: "Review #41 Login redirect with Claude Code", "second run, read-only". */
export const Choice = z.object({
  intent: Intent,
  label: z.string(),
  detail: z.string(),
  /** The task's project, unless it is the only one or the one where the words were said. */
  project: z.string().optional(),
  /** The start of the text that an agent would get. */
  sends: z.string().optional(),
});
export type Choice = z.infer<typeof Choice>;

/** How Devam reads some words, best reading first. With a `question`, none is to be acted on unasked. */
export const Readings = z.object({
  choices: z.array(Choice),
  question: z.string().optional(),
  why: z.string(),
  /** The tasks that the words may name, best first. */
  candidates: z.array(Ordinal),
});
export type Readings = z.infer<typeof Readings>;
