import type { TaskSummary } from '../../contract/summaries';
import type { FindingRecord } from '../../contract/task-record';
import type { Link } from '../connection/link';
import type { ChangeSide } from '../diffs/change-uri';
import { movedLine, type MovedLine } from './moved-line';

/**
 * Whether a finding shows on this side of a diff. It follows its file through later versions, but not into a rival's.
 * The side before the change shows only what the person wrote on those very contents.
 */
export function belongsOn(side: ChangeSide, finding: FindingRecord, task: TaskSummary): boolean {
  const { path, anchor, reviewer, state, run } = finding;
  if (!anchor || path !== side.path || !('hash' in side.content)) return false;
  if (state === 'dismissed' || state === 'resolved') return false;
  const directoryOf = (number: number) => task.runs.find((each) => each.number === number)?.directory;
  if (directoryOf(run) !== directoryOf(side.run)) return false;
  const isOwnOn = (hash: string | undefined) => !reviewer && anchor === hash;
  return side.side === 'before' ? isOwnOn(side.content.hash) : !isOwnOn(side.against);
}

/** A finding's line in the contents that `hash` names. */
export async function lineIn(
  devam: Link,
  { task, hash }: { task: number; hash: string },
  { anchor, line }: FindingRecord,
): Promise<MovedLine | undefined> {
  if (!anchor || !line) return undefined;
  if (anchor === hash) return { line, intact: true };
  const read = async (contents: string) =>
    Buffer.from(await devam.call('changes.read', { task, hash: contents }), 'base64').toString();
  const [from, to] = await Promise.all([read(anchor), read(hash)]);
  return movedLine(from, to, line);
}
