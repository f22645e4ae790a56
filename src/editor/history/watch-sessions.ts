import { l10n, window } from 'vscode';
import type { ProjectSummary } from '../../contract/summaries';
import { flash } from '../commands/action';
import type { Subject } from '../commands/subject';
import { requireTrust } from '../connection/link';
import type { Services } from '../services';
import { inertLine } from '../text/inert';
import { projectHere } from './project-here';

export async function watchSessions(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const project = await projectHere(services, subject);
  if (!project) return;
  const watching = (await services.devam.call('history.watching', { project: project.id })) === 'on';
  const rows = [
    {
      on: true,
      label: l10n.t('Watch'),
      detail: l10n.t('Sessions that you start in any terminal appear by themselves.'),
    },
    { on: false, label: l10n.t('Do Not Watch'), detail: l10n.t('They appear only when you import them.') },
  ].map((row) => ({ ...row, description: row.on === watching ? l10n.t('current') : undefined }));
  const title = l10n.t('Outside Sessions in {0}', inertLine(project.name));
  const chosen = await window.showQuickPick(rows, { title });
  if (chosen) await watch(services, project, chosen.on);
}

/** Closing the question is a no, so that it is asked only once. */
export async function askToWatch(services: Services, project: ProjectSummary, lead: string): Promise<void> {
  const question = l10n.t(
    'Keep watching {0}? Sessions that you start outside Devam would appear by themselves. Their files are only read.',
    inertLine(project.name),
  );
  const yes = l10n.t('Watch');
  const answer = await window.showInformationMessage(lead + question, yes, l10n.t('No, Thanks'));
  const answeredElsewhere =
    (await services.devam.call('history.watching', { project: project.id })) !== 'unasked';
  if (answer || !answeredElsewhere) await watch(services, project, answer === yes);
}

async function watch({ devam, memory }: Services, { id, name }: ProjectSummary, on: boolean): Promise<void> {
  await devam.call('history.watch', { project: id, on });
  // Nothing is watched while every window sleeps.
  for (const [folder, project] of devam.projects) if (on && project === id) memory.markUsed(folder);
  flash(
    on
      ? l10n.t('Watching for outside sessions in {0}.', name)
      : l10n.t('Not watching for outside sessions in {0}.', name),
  );
}
