import type { FileChange } from '../../model/file-change';
import type { Run } from '../../model/run';
import { cut, oneLine } from '../../model/text';
import { recordedAgent } from './agents';
import type { OpenProject } from './projects';

/** Someone's words, set apart from ours and cut to `length`. */
export function quote(text: string, length: number): string {
  return cut(cut(text.trim(), length).replace(/^/gm, '> '), length);
}

/** `text` in a code fence that nothing in it can close. */
export function fenced(text: string, language = ''): string {
  const longest = [...text.matchAll(/`{3,}/g)].reduce((most, [ticks]) => Math.max(most, ticks.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function nameOfRun(project: OpenProject, run: Run): string {
  const role = run.role === 'review' ? ', reviewing' : '';
  return `${recordedAgent(project.entry(), run.agent).name} (run ${run.number}${role})`;
}

/** The names of changed files on one line, the first `most` of them. */
export function fileList(files: Pick<FileChange, 'path'>[], most: number): string {
  const paths = [...new Set(files.map(({ path }) => path))];
  const named = paths.slice(0, most).map((path) => oneLine(path, 80));
  return `${named.join(', ')}${paths.length > most ? ` (+${paths.length - most})` : ''}`;
}

/** The last of `entries` that fit in `length` together, in their order. They are written only as far as needed. */
export function latestThatFit<T>(entries: T[], length: number, write: (entry: T) => string): string[] {
  const kept: string[] = [];
  let room = length;
  for (const entry of entries.toReversed()) {
    const text = write(entry);
    room -= text.length + 2;
    if (room < 0) break;
    kept.unshift(text);
  }
  return kept;
}
