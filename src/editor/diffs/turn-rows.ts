import { l10n, ThemeIcon, type QuickPickItem } from 'vscode';
import type { RunRecord } from '../../contract/task-record';
import { totalsOf } from '../../model/file-change';
import { dotted } from '../../model/text';
import { inertLine } from '../text/inert';
import { fileCount, lineCounts, runName } from '../text/wording';

/** The turns of a run that changed files, latest first. */
export function turnRows(run: RunRecord): (QuickPickItem & { run: number; turn: number })[] {
  return run.turns
    .filter(({ files }) => files.length > 0)
    .toReversed()
    .map(({ number, files, messages, answer }) => ({
      run: run.number,
      turn: number,
      label: l10n.t('Turn {0}', number),
      iconPath: new ThemeIcon('git-commit'),
      description: dotted(runName(run), fileCount(files.length), lineCounts(totalsOf(files))),
      detail: inertLine(messages.find(({ text }) => text)?.text ?? answer ?? ''),
    }));
}
