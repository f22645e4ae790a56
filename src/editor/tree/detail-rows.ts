import { posix } from 'node:path';
import { l10n, ThemeIcon, TreeItemCheckboxState, Uri } from 'vscode';
import { dotted } from '../../model/text';
import { action } from '../commands/action';
import { changeScheme } from '../diffs/change-uri';
import { placeName, severityIcon, severityName } from '../findings/finding-words';
import { inert, inertLine } from '../text/inert';
import { lineCounts } from '../text/wording';
import type { Node } from './node';
import type { Row } from './tree-item';

export function fileRow({ task, run, path, file }: Extract<Node, { kind: 'file' }>): Row {
  const fate = !file.after
    ? l10n.t('deleted')
    : !file.before
      ? l10n.t('new')
      : file.renamedFrom && l10n.t('renamed');
  const { dir, base } = posix.parse(path);
  return {
    label: inertLine(base),
    description: dotted(lineCounts(file), fate, inertLine(dir)),
    tooltip: inert(file.renamedFrom ? `${file.renamedFrom} → ${path}` : path),
    // Only for the theme's icon of that kind of file.
    resourceUri: Uri.from({ scheme: changeScheme, path: `/${path}` }),
    iconPath: ThemeIcon.File,
    contextValue: 'file',
    command: action('', 'devam.showChanges', { task, run, path }),
  };
}

export function findingRow({ task, finding, record }: Extract<Node, { kind: 'finding' }>): Row {
  const { Checked, Unchecked } = TreeItemCheckboxState;
  return {
    label: inertLine(record.text),
    description: placeName(record),
    spoken: severityName(record),
    tooltip: inert([dotted(severityName(record), placeName(record)), record.text].join('\n').trim()),
    iconPath: severityIcon(record),
    checkboxState: { state: record.ticked ? Checked : Unchecked, tooltip: l10n.t('Tick to send') },
    contextValue: 'finding',
    command: action('', 'devam.showFinding', { task, finding }),
  };
}
