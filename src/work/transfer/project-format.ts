import path from 'node:path';
import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import type { Check } from '../../model/check';
import { DevamError } from '../../model/errors';
import { ContentHash } from '../../model/file-change';
import { records, type Kind, type RecordOf } from '../../model/records';

/** docs/reference/export.md describes the format. Raise the version for a change that an older Devam would misread. */
export const projectFormat = { format: 'devam-project', version: 3 } as const;

/** Characters of tasks, apart from file contents. They are restored in one commit, which V8 must hold as one string. */
export const mostRecordText = 200 * 1024 * 1024;

/** A launch is a process on one machine, and so is never exported. */
export type Listed = Exclude<Kind, 'project' | 'task' | 'launch'>;
export const listed = (Object.keys(records) as Kind[]).filter(
  (kind): kind is Listed => kind !== 'project' && kind !== 'task' && kind !== 'launch',
);

type Lists = { [K in Listed as `${K}s`]: RecordOf<K>[] };

/** A task with all its records. Directories in the project are relative to its root, with forward slashes. */
export type Bundle = RecordOf<'task'> & Lists;
export const Bundle = records.task
  .extend(Object.fromEntries(listed.map((kind) => [`${kind}s`, z.array(records[kind])])))
  .extend({ facts: z.array(records.fact).default([]) }) as unknown as z.ZodType<Bundle>;

export function listOf<K extends Listed>(bundle: Bundle, kind: K): RecordOf<K>[] {
  return bundle[`${kind}s` as keyof Lists] as RecordOf<K>[];
}

export const Header = z.object({
  project: records.project.pick({ name: true, notes: true }).extend({
    /** The project's own memory. Format 1 has none. */
    facts: z.array(records.fact.omit({ taskId: true })).default([]),
  }),
});
export type ExportedProject = z.infer<typeof Header>['project'];

/** `missing` is for contents that the exporting machine had already lost. */
export const Content = z.union([
  z.object({ hash: ContentHash, base64: z.string() }),
  z.object({ hash: ContentHash, missing: z.literal(true) }),
]);

/** The task with each directory that Devam acts in replaced. */
export function relocated(bundle: Bundle, place: (directory: string) => string): Bundle {
  const placed = (directory?: string) => (directory === undefined ? undefined : place(directory));
  const check = (checked?: Check) => checked && { ...checked, directory: place(checked.directory) };
  return {
    ...bundle,
    directory: place(bundle.directory),
    runs: bundle.runs.map((run) => ({ ...run, directory: place(run.directory), check: check(run.check) })),
    turns: bundle.turns.map((turn) => ({
      ...turn,
      directory: placed(turn.directory),
      check: check(turn.check),
    })),
    reverts: bundle.reverts.map((revert) => ({
      ...revert,
      directory: placed(revert.directory),
      appliedTo: placed(revert.appliedTo),
    })),
  };
}

/** The owner's working directory is not the caller's, so a relative path would name another file. */
export function requireAbsolute(...paths: string[]): void {
  const wrong = paths.find((each) => !path.isAbsolute(each) || each.includes('\0'));
  if (wrong !== undefined) throw new DevamError('bad-input', msg`${wrong} is not an absolute path.`);
}
