import * as z from 'zod';
import { PlanStep } from './memory';
import { Count, Id } from './values';

/** What an edit does to one file. Each hunk's lines begin with `+`, `-` or a space, as in a unified diff. */
export const ToolDiff = z.object({
  /** Relative to the run's directory, if it is inside it. */
  path: z.string(),
  added: Count,
  removed: Count,
  hunks: z.array(z.object({ oldStart: Count, newStart: Count, lines: z.array(z.string()) })),
  /** It was too long, and `hunks` has only its start. */
  cut: z.boolean().optional(),
});
export type ToolDiff = z.infer<typeof ToolDiff>;

export const ToolCall = z.object({
  title: z.string(),
  kind: z.enum(['read', 'edit', 'delete', 'move', 'search', 'execute', 'think', 'fetch', 'other']),
  status: z.enum(['pending', 'running', 'completed', 'failed']),
  /** Plain text: a command line, or other input as JSON. */
  input: z.string().optional(),
  /** Plain text: the end of what the tool gave back. */
  output: z.string().optional(),
  diffs: z.array(ToolDiff),
});
export type ToolCall = z.infer<typeof ToolCall>;

/** One thing that an agent with no terminal said or did in a turn. */
export const TranscriptEntry = z.discriminatedUnion('type', [
  /** Markdown. With `from`, it is only what follows that many characters of the same entry. */
  z.object({ type: z.literal(['text', 'thought']), text: z.string(), from: Count.optional() }),
  ToolCall.extend({ type: z.literal('tool') }),
  z.object({ type: z.literal('plan'), steps: z.array(PlanStep) }),
  /** The task's record has the approval with this id. */
  z.object({ type: z.literal('approval'), approval: Id }),
  /** Devam's own remark, in plain text: about noise on the agent's output, say. */
  z.object({ type: z.literal('notice'), text: z.string() }),
]);
export type TranscriptEntry = z.infer<typeof TranscriptEntry>;

/**
 * A transcript is lines of JSON like this one. A later line updates an earlier one with the same `position`. `revision`
 * counts the lines, and is kept when those of one entry are joined, so a reader can always ask for what it has not seen.
 */
export const TranscriptLine = z.object({ position: Count, revision: Count, entry: TranscriptEntry });
export type TranscriptLine = z.infer<typeof TranscriptLine>;

/** An entry after an update to it. */
export function updated<Entry extends { type: string; text?: string; from?: number }>(
  earlier: Entry | undefined,
  update: Entry,
): Entry {
  if (!update.from || earlier?.text === undefined) return update;
  const kept = earlier.text.slice(0, update.from - (earlier.from ?? 0));
  return { ...update, from: earlier.from, text: kept + (update.text ?? '') };
}

/** One line for each entry, in order. */
export function joinLines(lines: TranscriptLine[]): TranscriptLine[] {
  const joined = new Map<number, TranscriptLine>();
  for (const line of lines)
    joined.set(line.position, { ...line, entry: updated(joined.get(line.position)?.entry, line.entry) });
  return [...joined.values()].sort((a, b) => a.position - b.position);
}

export const encodeLines = (lines: TranscriptLine[]) =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join('');

/** A line that is torn, or that a later version wrote, costs only itself. */
export function decodeLines(text: string): TranscriptLine[] {
  return text.split('\n').flatMap((line) => {
    try {
      return line ? TranscriptLine.parse(JSON.parse(line)) : [];
    } catch {
      return [];
    }
  });
}
