import { l10n, window, type Disposable } from 'vscode';
import type { ProjectSummary } from '../../contract/summaries';
import { flash } from '../commands/action';
import type { Subject } from '../commands/subject';
import { localFolders } from '../connection/link';
import type { Services } from '../services';
import { inert, inertLine } from '../text/inert';
import { pickProject } from './pick-project';

export async function relinkProject(services: Services, subject: Subject): Promise<void> {
  const project = await pickProject(
    services,
    subject,
    ({ problem }) => problem?.code === 'directory-missing',
  );
  if (!project) return;
  const picked = await window.showOpenDialog({
    title: l10n.t('Where is {0} now?', inertLine(project.name)),
    defaultUri: localFolders()[0]?.uri,
    canSelectFiles: false,
    canSelectFolders: true,
  });
  if (picked?.[0]) await relink(services, project, picked[0].fsPath);
}

/** Asks, once in a window, whether a folder with no tasks is a project that has moved. */
export function offerRelinks(services: Services): Disposable[] {
  const offered = new Set<string>();
  const offer = async (project: ProjectSummary, folder: string) => {
    const question = l10n.t('{0} is gone. Did it move to {1}? Its tasks can follow.', project.root, folder);
    if (await window.showInformationMessage(inert(question), l10n.t('Relink')))
      await relink(services, project, folder);
  };
  return [
    services.devam.onProject(({ folder, maybeMovedFrom: [likeliest] }) => {
      if (!likeliest || offered.has(folder)) return;
      offered.add(folder);
      offer(likeliest, folder).catch((error: unknown) => services.errors.show(error));
    }),
  ];
}

async function relink({ devam }: Services, project: ProjectSummary, folder: string): Promise<void> {
  const { name, root } = await devam.call('project.relink', { project: project.id, folder });
  devam.registerAgain();
  flash(l10n.t('{0} is now at {1}.', name, root));
}
