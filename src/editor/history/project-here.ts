import { l10n } from 'vscode';
import type { ProjectSummary } from '../../contract/summaries';
import { toast } from '../commands/action';
import type { Subject } from '../commands/subject';
import { pickProject } from '../projects/pick-project';
import type { Services } from '../services';

/** The project that a command was given, else this window's, else the person's pick. */
export async function projectHere(services: Services, subject: Subject): Promise<ProjectSummary | undefined> {
  const { projects } = await services.devam.call('overview', {});
  if (projects.length === 0) {
    toast('info', l10n.t('There is no project yet. Open a folder first.'));
    return undefined;
  }
  const here = new Set(services.devam.projects.values());
  return pickProject(services, subject, ({ id }) => here.size === 0 || here.has(id));
}
