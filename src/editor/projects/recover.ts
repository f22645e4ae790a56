import { env, l10n } from 'vscode';
import { confirm, toast } from '../commands/action';
import type { Subject } from '../commands/subject';
import type { Services } from '../services';
import { inertLine } from '../text/inert';
import { pickProject } from './pick-project';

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
  services.tree.selected = undefined;
  services.devam.registerAgain();
}
