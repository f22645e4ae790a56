import { env, l10n } from 'vscode';
import type { Diff } from '../../contract/diff';
import type { FileChange, FileVersion, Mark } from '../../model/file-change';
import { visible } from '../../model/text';

/** What the lines of a diff do not show: what is missing from it, and what may not be the agent's work. */
export function remarksOn({ notes, files }: Diff): string[] {
  const ofFiles = files.flatMap((file) => remarksOnFile(file).map((remark) => `${file.path}: ${remark}`));
  return [...notes, ...ofFiles].map(visible);
}

/** What is shown in place of contents that are not text, or were not kept. */
export function standIn({ size, hash, skipped }: FileVersion): string {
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
