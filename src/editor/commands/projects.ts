import { env, window, type Disposable } from 'vscode';
import type { ProjectSummary } from '../../contract/summaries';
import { localFolders } from '../connection/workspace';
import type { Services } from '../services';
import { inert, inertLine, t } from '../ui/labels';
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
  const name = inertLine(project.name);
  const backup = await devam.call('project.recovery', { project: project.id });
  await (backup
    ? confirm(
        t`Recover ${name} from its backup?`,
        t`Saved ${new Date(backup.savedAt).toLocaleString(env.language)}. Tasks in it: ${backup.tasks}. ${backup.lacks}`,
        t`Recover`,
      )
    : confirm(
        t`${name} has no backup. Start with an empty store?`,
        t`What is left of the old one is set aside, not deleted.`,
        t`Start Empty`,
      ));
  const { setAside } = await devam.call('project.recover', { project: project.id });
  devam.registerAgain();
  toast(
    'info',
    setAside ? t`${name} works again. Its old store is in ${setAside}.` : t`${name} works again.`,
  );
}

export async function forgetProject(services: Services, subject: Subject): Promise<void> {
  const project = await pickProject(services, subject, () => true);
  const question = t`Take ${inertLine(project.name)} and its tasks off the list?`;
  await confirm(question, t`Its files, store and backups stay where they are.`, t`Forget`);
  await services.devam.call('project.forget', { project: project.id });
  services.devam.registerAgain();
}

export async function relinkProject(services: Services, subject: Subject): Promise<void> {
  const project = await pickProject(
    services,
    subject,
    ({ problem }) => problem?.code === 'directory-missing',
  );
  const picked = await window.showOpenDialog({
    title: t`Where is ${inertLine(project.name)} now?`,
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
    const question = t`${project.root} is gone. Did it move to ${folder}? Its tasks can follow.`;
    if (await window.showInformationMessage(inert(question), t`Relink`))
      await relink(services, project, folder);
  };
  return [
    services.devam.onProject(({ folder, maybeMovedFrom: [likeliest] }) => {
      if (!likeliest || offered.has(folder)) return;
      offered.add(folder);
      offer(likeliest, folder).catch(services.errors.show);
    }),
  ];
}

async function relink({ devam }: Services, project: ProjectSummary, folder: string): Promise<void> {
  const { name, root } = await devam.call('project.relink', { project: project.id, folder });
  devam.registerAgain();
  flash(t`${name} is now at ${root}.`);
}
