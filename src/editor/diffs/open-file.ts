import fs from 'node:fs/promises';
import path from 'node:path';
import { commands, l10n, Uri } from 'vscode';
import { DevamError } from '../../model/errors';
import { isInside } from '../../platform/inside';
import { targetOf, workRun, type Subject } from '../commands/subject';
import type { Services } from '../services';

/** A changed file as it is on the disk now. */
export async function openFile(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  const run = target && workRun(target);
  if (run && subject.path) await openInside(run.directory, subject.path);
}

/** Refuses whatever leads out of `directory`, by its name or through a link. */
export async function openInside(directory: string, name: string): Promise<void> {
  const file = path.resolve(directory, name);
  const [realDirectory, realFile] = await Promise.all([fs.realpath(directory), fs.realpath(file)]).catch(
    () => {
      throw new DevamError('not-found', l10n.t('{0} is no longer in {1}.', name, directory));
    },
  );
  if (!isInside(realDirectory, realFile)) {
    throw new DevamError('refused', l10n.t('{0} leads out of {1}, so it was not opened.', name, directory));
  }
  await commands.executeCommand('vscode.open', Uri.file(file));
}
