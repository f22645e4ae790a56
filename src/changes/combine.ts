import type { FileChange } from '../model/file-change';
import type { Contents } from './contents';
import { byEachPath, describe, isSkipped, sameVersion, type Difference } from './describe';
import { byPath } from './names';

/** What several turns did together, oldest first: for each file, the first before and the last after. */
export async function runDiff(turns: FileChange[][], contents: Contents): Promise<FileChange[]> {
  const counted = new Map(turns.flat().map((file) => [sidesOf(file), file]));
  const files = [];
  for (const difference of followRenames(netDifferences(turns), origins(turns))) {
    const known = counted.get(sidesOf(difference));
    const { path, renamedFrom, before, after, marks } = difference;
    const sides = { ...(renamedFrom && { renamedFrom }), ...(before && { before }), ...(after && { after }) };
    files.push(
      known
        ? { path, ...sides, binary: known.binary, added: known.added, removed: known.removed, marks }
        : await describe(difference, contents),
    );
  }
  return files.sort(byPath);
}

function netDifferences(turns: FileChange[][]): Map<string, Difference> {
  const net = new Map<string, Difference>();
  for (const file of turns.flat()) {
    const carried = file.renamedFrom === undefined ? undefined : net.get(file.renamedFrom);
    for (const step of byEachPath([file])) {
      const earlier = net.get(step.path);
      const marks = new Set([...(earlier?.marks ?? []), ...(carried?.marks ?? []), ...step.marks]);
      if (earlier && !sameVersion(earlier.after, step.before)) marks.add('between-turns');
      if (carried && !sameVersion(carried.after, file.before)) marks.add('between-turns');
      net.set(step.path, { ...step, before: (earlier ?? step).before, marks: [...marks] });
    }
  }
  for (const [path, difference] of net) {
    if (sameVersion(difference.before, difference.after) && !isSkipped(difference)) net.delete(path);
  }
  return net;
}

/** For each path that a rename led to, where the file first was. */
function origins(turns: FileChange[][]): Map<string, string> {
  const origin = new Map<string, string>();
  for (const { path, renamedFrom, after } of turns.flat()) {
    if (!after) origin.delete(path);
    if (renamedFrom === undefined) continue;
    origin.set(path, origin.get(renamedFrom) ?? renamedFrom);
    origin.delete(renamedFrom);
  }
  return origin;
}

function followRenames(net: Map<string, Difference>, origin: Map<string, string>): Difference[] {
  for (const [path, renamedFrom] of origin) {
    const [from, to] = [net.get(renamedFrom), net.get(path)];
    if (!from?.before || from.after || !to?.after || to.before) continue;
    net.delete(renamedFrom);
    net.set(path, {
      ...to,
      renamedFrom,
      before: from.before,
      marks: [...new Set([...from.marks, ...to.marks])],
    });
  }
  return [...net.values()];
}

function sidesOf({ before, after }: Difference): string {
  return [before, after].map((side) => (side ? (side.hash ?? 'skipped') : 'none')).join();
}
