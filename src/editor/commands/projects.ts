import { env, l10n, window, type Disposable } from 'vscode';
import type { ProjectSummary } from '../../contract/summaries';
import { localFolders } from '../connection/workspace';
import type { Services } from '../services';
import { inert, inertLine } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import type { Subject } from '../ui/subject';
import { pickProject } from './target';

export async function recoverStore(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  const project = await pickProject(
    services,
    subject,
    ({ problem }) => problem?.code === 'store-damaged' || problem?.code === 'store-missing',
  );
  if (!project) return;
  const name = inertLine(project.name);
  const backup = await devam.call('project.recovery', { project: project.id });
  const agreed = backup
    ? await confirm(
        l10n.t('Recover {0} from its backup?', name),
        l10n.t(
          'Saved {0}. Tasks in it: {1}. {2}',
          new Date(backup.savedAt).toLocaleString(env.language),
          backup.tasks,
          backup.lacks,
        ),
        l10n.t('Recover'),
      )
    : await confirm(
        l10n.t('{0} has no backup. Start with an empty store?', name),
        l10n.t('What is left of the old one is set aside, not deleted.'),
        l10n.t('Start Empty'),
      );
  if (!agreed) return;
  const { setAside } = await devam.call('project.recover', { project: project.id });
  devam.registerAgain();
  toast(
    'info',
    setAside
      ? l10n.t('{0} works again. Its old store is in {1}.', name, setAside)
      : l10n.t('{0} works again.', name),
  );
}

export async function forgetProject(services: Services, subject: Subject): Promise<void> {
  const project = await pickProject(services, subject, () => true);
  if (!project) return;
  const question = l10n.t('Take {0} and its tasks off the list?', inertLine(project.name));
  if (
    !(await confirm(question, l10n.t('Its files, store and backups stay where they are.'), l10n.t('Forget')))
  )
    return;
  await services.devam.call('project.forget', { project: project.id });

  services.devam.registerAgain();
}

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
