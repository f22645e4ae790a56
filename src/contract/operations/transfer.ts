import * as z from 'zod';
import { Usage } from '../../model/turn';
import { Count, Id, Ordinal } from '../../model/values';
import { aTask, operation } from './operation';

/** Days as YYYY-MM-DD in the caller's time zone, both included. An end that is left out is open. */
const Period = z.object({ from: z.iso.date().optional(), to: z.iso.date().optional() });
export type Period = z.infer<typeof Period>;

/** What some turns used. `usage` sums the `reported` ones, and its cost only the `priced` ones. */
const Spent = z.object({ turns: Count, reported: Count, priced: Count, usage: Usage.optional() });
export type Spent = z.infer<typeof Spent>;

/** Days are in order; the other lists have the most tokens first. */
export const UsageReport = Period.extend({
  total: Spent,
  days: z.array(Spent.extend({ day: z.string() })),
  projects: z.array(Spent.extend({ id: Id, name: z.string() })),
  agents: z.array(Spent.extend({ agent: z.string(), name: z.string() })),
  tasks: z.array(Spent.extend({ task: Ordinal, title: z.string() })),
});
export type UsageReport = z.infer<typeof UsageReport>;

const format = z.enum(['markdown', 'json']).default('markdown');
const OfTask = z.object({ of: z.literal('task'), ...aTask, format });
const OfPeriod = Period.extend({ of: z.literal('period'), project: Id.optional(), format });
const OfProject = z.object({ of: z.literal('project'), project: Id });

/** Some of the record, for reading. */
export const Excerpt = z.discriminatedUnion('of', [OfTask, OfPeriod]);
export type Excerpt = z.infer<typeof Excerpt>;

export const Restored = z.object({
  project: z.object({ id: Id, name: z.string(), root: z.string(), trusted: z.boolean() }),
  /** Tasks that were added, and those that the project already had, which are left as they are. */
  added: Count,
  present: Count,
  /** Tasks whose numbers were taken. */
  renumbered: z.array(z.object({ from: Ordinal, to: Ordinal })),
  warnings: z.array(z.string()),
});
export type Restored = z.infer<typeof Restored>;

/** A `file` is an absolute path that the owner itself writes or reads. Only the person, at their desk, may name one. */
export const transferOperations = {
  /** A turn counts on the day that it started. */
  'usage.report': operation(
    { ...Period.shape, project: Id.optional(), task: Ordinal.optional() },
    UsageReport,
    ['untrusted', 'run'],
  ),
  /** Fails with `too-large` where only `export.file` will do. */
  'export.text': operation({ what: Excerpt }, z.string(), ['untrusted', 'run']),
  /** Replaces `file` once all of it is written. A project is the JSON that `project.restore` takes. */
  'export.file': operation(
    { what: z.discriminatedUnion('of', [OfTask, OfPeriod, OfProject]), file: z.string() },
    z.object({ tasks: Count, bytes: Count, warnings: z.array(z.string()) }),
  ),
  /** Adds an exported project's tasks to the project at `folder`, which is registered, untrusted, if it is new. */
  'project.restore': operation({ file: z.string(), folder: z.string() }, Restored),
};
