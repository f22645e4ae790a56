import { posix } from 'node:path';
import { commands, l10n, Range, window, type TextDocumentShowOptions, type Uri } from 'vscode';
import type { Diff } from '../../contract/diff';
import type { FileChange } from '../../model/file-change';
import { dotted } from '../../model/text';
import { toast } from '../commands/action';
import { inertLine } from '../text/inert';
import { changeUri } from './change-uri';
import { remarksOn, standIn } from './remarks';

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
