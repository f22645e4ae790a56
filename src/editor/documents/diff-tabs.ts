import { basename } from 'node:path';
import { commands, env, Range, window, type Tab, type TextDocumentShowOptions, type Uri } from 'vscode';
import type { Diff } from '../../contract/diff';
import type { FileChange, FileVersion, Mark } from '../../model/file-change';
import { groupBy } from '../../model/group-by';
import { limits } from '../../model/limits';
import { dotted } from '../../model/text';
import { firstFew, inertLine, t } from '../ui/labels';
import { toast } from '../ui/notifications';
import type { Subject } from '../ui/subject';
import type { WindowState } from '../ui/window-state';
import { changeUri } from './change-files';

type Entry = [label: Uri | undefined, before: Uri | undefined, after: Uri | undefined];

/** Every file, in one tab. What its lines cannot show is said in a notification. */
export async function openDiff(diff: Diff, windowState: WindowState): Promise<void> {
  const title = inertLine(diff.title, 200);
  if (diff.files.length === 0) {
    toast('info', [t`No files were changed by ${title}.`, ...diff.notes].join(' '));
    return;
  }
  const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
  const stillOpen = Object.entries(windowState.get('diffs')).filter(([kept]) =>
    tabs.some((tab) => titleOf(tab) === kept),
  );
  windowState.set('diffs', { ...Object.fromEntries(stillOpen), [title]: { task: diff.task, run: diff.run } });

  // The editor would open a second tab beside the first.
  await window.tabGroups.close(tabs.filter((tab) => titleOf(tab) === title));
  await commands.executeCommand(
    'vscode.changes',
    title,
    diff.files.map((file) => entryOf(diff, file)),
  );
  const remarks = remarksOn(diff);
  if (remarks.length > 0) toast('info', remarks.join(' '));
}

/** The task and run of a tab that `openDiff` opened, even before a reload. */
export function diffIn(tab: Tab, windowState: WindowState): Subject | undefined {
  return Object.entries(windowState.get('diffs')).find(([title]) => title === titleOf(tab))?.[1];
}

/** The editor adds the number of files to a diff's title. */
function titleOf({ label }: Tab): string {
  return label.replace(/ \([^()]*\)$/, '');
}

export async function openFileDiff(diff: Diff, file: FileChange, line?: number): Promise<void> {
  const { task, run } = diff;
  const nothing = (side: 'before' | 'after') =>
    changeUri({ task, run, path: file.path, side, content: { words: '' } });
  const [, before = nothing('before'), after = nothing('after')] = entryOf(diff, file);
  const title = dotted(inertLine(basename(file.path)), inertLine(diff.title, 200));
  const options: TextDocumentShowOptions = line ? { selection: new Range(line - 1, 0, line - 1, 0) } : {};
  await commands.executeCommand('vscode.diff', before, after, title, options);
}

function entryOf({ task, run, against: rival = run }: Diff, file: FileChange): Entry {
  const uriOf = (side: 'before' | 'after', path: string, against?: string) => {
    const version = file[side];
    if (!version) return undefined;
    const content = version.hash && !file.binary ? { hash: version.hash } : { words: standIn(version) };
    return changeUri({ task, run: side === 'before' ? rival : run, path, side, content, against });
  };
  const before = uriOf('before', file.renamedFrom ?? file.path);
  const after = uriOf('after', file.path, file.before?.hash);
  return [after ?? before, before, after];
}

/** What is missing from a diff, and what may not be the agent's work. Each remark is made once, with its files. */
function remarksOn({ notes, files }: Diff): string[] {
  const remarks = files.flatMap((file) => remarksOnFile(file).map((remark) => ({ remark, path: file.path })));
  const ofFiles = [...groupBy(remarks, ({ remark }) => remark)].map(
    ([remark, marked]) =>
      `${firstFew(
        marked.map(({ path }) => path),
        3,
      ).join(', ')}: ${remark}.`,
  );
  return [...notes, ...ofFiles];
}

/** What is shown in place of contents that are not text, or were not kept. */
function standIn({ size, hash, skipped }: FileVersion): string {
  const bytes = size.toLocaleString(env.language);
  if (hash && size > limits.textBytes) return t`Too large to show, ${bytes} bytes (${hash.slice(0, 8)})`;
  if (hash) return t`Binary file, ${bytes} bytes (${hash.slice(0, 8)})`;
  return skipped === 'too-large'
    ? t`Too large to keep, ${bytes} bytes`
    : t`Could not be read, ${bytes} bytes`;
}

export function remarksOnFile({ marks, before, after }: FileChange): string[] {
  const said: Record<Mark, string> = {
    git: t`a pull, a merge or a branch switch touched it too`,
    person: t`you may have changed it too during the turn`,
    overlap: t`another run was working in the same directory`,
    'between-turns': t`it was also changed between turns`,
    unattended: t`the end of the turn was not seen, so later edits may be included`,
  };
  const modes = {
    file: t`a plain file`,
    executable: t`executable`,
    symlink: t`a symbolic link`,
  };
  const newMode = after && after.mode !== (before?.mode ?? 'file') ? [t`it is now ${modes[after.mode]}`] : [];
  return [...marks.map((mark) => said[mark]), ...newMode];
}
