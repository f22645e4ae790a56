import { lineDiff, linesOf, type Edit } from './line-diff';

/** How to treat edits on adjacent lines. Git calls them a conflict, but a revert can merge them. */
export type Neighbours = 'merge' | 'conflict';

interface Sides {
  base: Buffer;
  ours: Buffer;
  theirs: Buffer;
}

/** A three-way merge. With conflicts, `bytes` holds git's markers and `line` is the first one's place in ours. */
export function mergeText(sides: Sides, neighbours: Neighbours): { bytes: Buffer; line?: number } {
  const base = linesOf(sides.base);
  const edits = (['ours', 'theirs'] as const)
    .flatMap((side) => lineDiff(base, linesOf(sides[side])).map((edit) => ({ ...edit, side })))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const newline = sides.ours.includes('\r\n') ? '\r\n' : '\n';
  const whole = (text: string) => (text === '' || text.endsWith('\n') ? text : text + newline);

  let [text, at, growth] = ['', 0, 0];
  let line: number | undefined;
  for (const { start, end, members } of groupOverlapping(edits, neighbours)) {
    const of = (side: keyof Sides) =>
      edited(
        base,
        { start, end },
        members.filter((edit) => edit.side === side),
      );
    const [old, ours, theirs] = [of('base').join(''), of('ours').join(''), of('theirs').join('')];
    text += base.slice(at, start).join('');
    if (ours === old || theirs === old || ours === theirs) {
      text += ours === old ? theirs : ours;
    } else {
      line ??= start + growth + 1;
      text += `<<<<<<< checkout${newline}${whole(ours)}=======${newline}${whole(theirs)}>>>>>>> worktree${newline}`;
    }
    growth += of('ours').length - (end - start);
    at = end;
  }
  return { bytes: Buffer.from(text + base.slice(at).join(''), 'latin1'), line };
}

/** Groups edits that overlap or touch, and so must be merged together. */
function groupOverlapping<E extends Edit>(edits: E[], neighbours: Neighbours) {
  const groups: { start: number; end: number; members: E[] }[] = [];
  for (const edit of edits) {
    const group = groups.at(-1);
    const touches = (other: Edit) =>
      other.end === edit.start && (neighbours === 'conflict' || !areApart(other, edit));
    if (group && (edit.start < group.end || group.members.some(touches))) {
      group.members.push(edit);
      group.end = Math.max(group.end, edit.end);
    } else {
      groups.push({ start: edit.start, end: edit.end, members: [edit] });
    }
  }
  return groups;
}

/** Adjacent edits can both be made if their order is clear, they add no line twice, and no two lines would join. */
function areApart(first: Edit, second: Edit): boolean {
  const added = new Set(first.lines.filter((line) => line.trim()));
  const endsLine = first.lines.at(-1)?.endsWith('\n') ?? true;
  return first.start < second.end && endsLine && !second.lines.some((line) => added.has(line));
}

function edited(base: string[], range: { start: number; end: number }, edits: Edit[]): string[] {
  const parts = [];
  let at = range.start;
  for (const { start, end, lines } of edits) {
    parts.push(base.slice(at, start), lines);
    at = end;
  }
  return [...parts, base.slice(at, range.end)].flat();
}
