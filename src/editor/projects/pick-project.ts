import { l10n, window } from 'vscode';
import type { ProjectSummary } from '../../contract/summaries';
import { toast } from '../commands/action';
import type { Subject } from '../commands/subject';
import type { Services } from '../services';
import { inertLine } from '../text/inert';

/** The project that a command was given, else the one that it fits, else the person's pick. */
export async function pickProject(
  { devam }: Services,
  subject: Subject,
  fits: (project: ProjectSummary) => boolean,
): Promise<ProjectSummary | undefined> {
  const { projects } = await devam.call('overview', {});
  const fitting = projects.filter((project) =>
    subject.project ? project.id === subject.project : fits(project),
  );
  if (fitting.length === 0) toast('info', l10n.t('No project needs that.'));
  if (fitting.length <= 1) return fitting[0];
  const rows = fitting.map((project) => ({
    project,
    label: inertLine(project.name),
    description: inertLine(project.root),
  }));
  return (await window.showQuickPick(rows, { placeHolder: l10n.t('Which project?') }))?.project;
}
