import { posix } from 'node:path';
import { commands, env, l10n, Range, window, type TextDocumentShowOptions, type Uri } from 'vscode';
import type { Diff } from '../../contract/diff';
import type { FileChange, FileVersion, Mark } from '../../model/file-change';
import { dotted, visible } from '../../model/text';
import { inertLine } from '../ui/labels';
import { toast } from '../ui/notifications';
import { changeUri } from './change-files';

type Entry = [label: Uri | undefined, before: Uri | undefined, after: Uri | undefined];

/** Every file, in one tab. */
export async function openDiff(diff: Diff): Promise<void> {
  const title = inertLine(diff.title, 200);
  if (diff.files.length === 0) {
    toast('info', [l10n.t('No files were changed by {0}.', title), ...diff.notes].join(' '));
    return;
  }
  // The editor would open a second tab beside the first. It adds the number of files to the title.
  const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
  const earlier = tabs.filter(({ label }) => label.replace(/ \([^()]*\)$/, '') === title);
  await window.tabGroups.close(earlier);
  const entries = [...remarksEntry(diff), ...diff.files.map((file) => entryOf(diff, file))];
  await commands.executeCommand('vscode.changes', title, entries);
}

export async function openFileDiff(diff: Diff, file: FileChange, line?: number): Promise<void> {
  const { task, run } = diff;
  const nothing = (side: 'before' | 'after') =>
    changeUri({ task, run, path: file.path, side, content: { words: '' } });
  const [, before = nothing('before'), after = nothing('after')] = entryOf(diff, file);
  const title = dotted(inertLine(posix.basename(file.path)), inertLine(diff.title, 200));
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

/** The tab has no place for a note, so notes come first as a file of their own. */
function remarksEntry(diff: Diff): Entry[] {
  const remarks = remarksOn(diff);
  if (remarks.length === 0) return [];
  const { task, run } = diff;
  const path = l10n.t('Notes from Devam');
  const uri = changeUri({ task, run, path, side: 'after', content: { words: remarks.join('\n') } });
  return [[uri, undefined, uri]];
}

/** What the lines of a diff do not show: what is missing from it, and what may not be the agent's work. */
function remarksOn({ notes, files }: Diff): string[] {
  const ofFiles = files.flatMap((file) => remarksOnFile(file).map((remark) => `${file.path}: ${remark}`));
  return [...notes, ...ofFiles].map(visible);
}

/** What is shown in place of contents that are not text, or were not kept. */
function standIn({ size, hash, skipped }: FileVersion): string {
  const bytes = size.toLocaleString(env.language);
  if (hash) return l10n.t('Binary file, {0} bytes ({1})', bytes, hash.slice(0, 8));
  return skipped === 'too-large'
    ? l10n.t('Too large to keep, {0} bytes', bytes)
    : l10n.t('Could not be read, {0} bytes', bytes);
}

function remarksOnFile({ marks, before, after }: FileChange): string[] {
  const said: Record<Mark, string> = {
    git: l10n.t('a pull, a merge or a branch switch touched it too'),
    person: l10n.t('you saved it during the turn'),
    overlap: l10n.t('another run was working in the same directory'),
    'between-turns': l10n.t('it was also changed between turns'),
    unattended: l10n.t('the end of the turn was not seen, so later edits may be included'),
  };
  const modes = {
    file: l10n.t('a plain file'),
    executable: l10n.t('executable'),
    symlink: l10n.t('a symbolic link'),
  };
  const newMode =
    after && after.mode !== (before?.mode ?? 'file') ? [l10n.t('it is now {0}', modes[after.mode])] : [];
  return [...marks.map((mark) => said[mark]), ...newMode];
}
