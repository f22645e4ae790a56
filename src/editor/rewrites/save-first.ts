import path from 'node:path';
import { l10n, workspace } from 'vscode';
import { DevamError } from '../../model/errors';
import { isInside } from '../../platform/inside';
import { confirm } from '../commands/action';
import { inertLine } from '../text/inert';

/**
 * Offers to save the editors of `paths`, or of all of `directory`, before Devam rewrites them. Saved edits are merged;
 * an unsaved editor would later write over the result. False, when the person cancels.
 */
export async function saveFirst(directory: string, paths?: string[]): Promise<boolean> {
  const isMeant = (file: string) =>
    paths?.some((each) => path.relative(path.join(directory, each), file) === '') ??
    isInside(directory, file);
  const unsaved = workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && isMeant(uri.fsPath),
  );
  if (unsaved.length === 0) return true;
  const names = unsaved.map(({ uri }) => inertLine(path.relative(directory, uri.fsPath))).join('\n');
  if (!(await confirm(l10n.t('Save your edits to these files first?'), names, l10n.t('Save and Continue'))))
    return false;
  // `save` also answers false when auto-save came first.
  await Promise.all(unsaved.map(async (document) => document.save()));
  if (!unsaved.some(({ isDirty }) => isDirty)) return true;
  throw new DevamError(
    'conflict',
    l10n.t('Your edits could not be saved, so nothing was changed. Save them and try again.'),
  );
}
