import fs from 'node:fs';
import path from 'node:path';
import { ProgressLocation, window, type CancellationToken, type Disposable } from 'vscode';
import type { ImportSummary } from '../../contract/operations/history';
import type { ProjectSummary } from '../../contract/summaries';
import { makePrivateDirectory } from '../../platform/paths';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { inertLine, language, t } from '../ui/labels';
import { flash, toast } from '../ui/notifications';
import { action, type Subject } from '../ui/subject';
import { withProgress } from './request';
import { projectHere } from './target';

export async function importSessions(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const project = await projectHere(services, subject);
  const outcome = await runImport(services, project);
  const watching = await services.devam.call('history.watching', { project: project.id });
  const asks = !outcome.cancelled && watching === 'unasked';
  // One notification where one will do: the editor hides those that follow each other too closely.
  const plain = asks && outcome.skipped.length === 0;
  if (!plain) report(services, outcome);
  if (!asks) return;
  askToWatch(services, project, plain ? `${outcome.summary} ` : '').catch(services.errors.show);
}

/** Offers each project's past sessions once, in whichever window first finds some. */
export function offerImports(services: Services): Disposable[] {
  const { context, devam, errors } = services;
  const counted = new Set<string>();
  const offer = async ({ id, name }: ProjectSummary) => {
    const mark = path.join(context.globalStorageUri.fsPath, 'import-offered', id);
    if (fs.existsSync(mark)) return;
    const { sessions, agents } = await devam.call('history.count', { project: id });
    if (sessions === 0 || fs.existsSync(mark)) return;
    makePrivateDirectory(path.dirname(mark));
    fs.writeFileSync(mark, '');

    const names = new Intl.ListFormat(language).format(agents.map((agent) => agent.name));
    const question =
      sessions === 1
        ? t`${name} has a past session of ${names}. Import it, to search and continue it here?`
        : t`${name} has ${sessions} past sessions of ${names}. Import them, to search and continue them here?`;
    toast('info', question, action(t`Import`, 'devam.importSessions', { project: id }), {
      title: t`No, Thanks`,
      command: '',
    });
  };
  return [
    devam.onProject(({ project }) => {
      if (project.problem || counted.has(project.id)) return;
      counted.add(project.id);
      errors.quietly(offer(project));
    }),
  ];
}

function runImport(services: Services, project: ProjectSummary): Promise<ImportSummary> {
  const { devam, errors } = services;
  const title = t`Importing into ${inertLine(project.name)}`;
  const send = (id: string, cancelled: CancellationToken) => {
    cancelled.onCancellationRequested(() => errors.quietly(devam.call('history.cancel', { id })));
    return devam.call('history.import', { id, project: project.id });
  };
  return withProgress(services, send, { location: ProgressLocation.Notification, title, cancellable: true });
}

function report({ log }: Services, { summary, skipped, imported, updated }: ImportSummary): void {
  const damaged = skipped.flatMap(({ reason, files }) => files.map((file) => `${file} (${reason})`));
  for (const file of damaged) log.warn(`Not imported whole: ${file}`);
  const left = skipped.length > 0 ? t`Skipped: ${skipped.map(({ text }) => text).join('; ')}.` : '';
  toast(
    damaged.length > 0 ? 'warning' : 'info',
    `${summary} ${left}`.trim(),
    ...(imported + updated > 0 ? [action(t`Search`, 'devam.search')] : []),
    ...(damaged.length > 0 ? [action(t`Show Log`, 'devam.showLog')] : []),
  );
}

export async function watchSessions(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const project = await projectHere(services, subject);
  const watching = (await services.devam.call('history.watching', { project: project.id })) === 'on';
  const rows = [
    {
      on: true,
      label: t`Watch`,
      detail: t`Sessions that you start in any terminal appear by themselves.`,
    },
    { on: false, label: t`Do Not Watch`, detail: t`They appear only when you import them.` },
  ].map((row) => ({ ...row, description: row.on === watching ? t`current` : undefined }));
  const title = t`Outside Sessions in ${inertLine(project.name)}`;
  const chosen = await window.showQuickPick(rows, { title });
  if (chosen) await watch(services, project, chosen.on);
}

/** Closing the question is a no, so that it is asked only once. */
async function askToWatch(services: Services, project: ProjectSummary, lead: string): Promise<void> {
  const question = t`Keep watching ${inertLine(project.name)}? Sessions that you start outside Devam would appear by themselves. Their files are only read.`;
  const yes = t`Watch`;
  const answer = await window.showInformationMessage(lead + question, yes, t`No, Thanks`);
  const answeredElsewhere =
    (await services.devam.call('history.watching', { project: project.id })) !== 'unasked';
  if (answer || !answeredElsewhere) await watch(services, project, answer === yes);
}

async function watch(
  { devam, windowState }: Services,
  { id, name }: ProjectSummary,
  on: boolean,
): Promise<void> {
  await devam.call('history.watch', { project: id, on });
  // Sessions are watched only while a window is connected, so this one will connect as it starts.
  for (const [folder, project] of devam.projects) if (on && project === id) windowState.markUsed(folder);
  flash(on ? t`Watching for outside sessions in ${name}.` : t`Not watching for outside sessions in ${name}.`);
}
