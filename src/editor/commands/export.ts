import os from 'node:os';
import path from 'node:path';
import { ProgressLocation, Uri, window } from 'vscode';
import * as z from 'zod';
import type { InputOf } from '../../contract/devam';
import type { Period, Restored } from '../../contract/operations/transfer';
import { localFolders, requireTrust } from '../connection/workspace';
import { openPage } from '../documents/text-pages';
import type { Services } from '../services';
import { t } from '../ui/labels';
import { answered, toast } from '../ui/notifications';
import { pick } from '../ui/rows';
import type { Subject } from '../ui/subject';
import { projectHere, targetOf } from './target';

interface Export {
  what: InputOf<'export.file'>['what'];
  fileName: string;
}

export async function exportRecord(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const chosen = await (subject.task ? ofTask(services, subject) : pickExport(services, subject));
  const uri = await window.showSaveDialog({
    title: t`Export To`,
    // Not in the project, where a record of prompts could be committed by mistake.
    defaultUri: Uri.file(path.join(os.homedir(), chosen.fileName)),
  });
  if (!uri) return;
  const file = uri.fsPath;
  const { tasks, warnings } = await whileBusy(
    t`Exporting`,
    services.devam.call('export.file', { what: chosen.what, file }),
  );
  for (const warning of warnings) toast('warning', warning);
  toast('info', tasks === 1 ? t`Exported 1 task to ${file}.` : t`Exported ${tasks} tasks to ${file}.`, {
    title: t`Open`,
    command: 'vscode.open',
    arguments: [uri],
  });
}

export async function restoreProject({ devam }: Services): Promise<void> {
  requireTrust();
  const [file] = await answered(
    window.showOpenDialog({
      title: t`Which Exported Project?`,
      defaultUri: Uri.file(os.homedir()),
      filters: { JSON: ['json'] },
    }),
  );
  const folder = await pickFolder();
  if (!file || !folder) return;
  const restored = await whileBusy(
    t`Restoring`,
    devam.call('project.restore', { file: file.fsPath, folder: folder.fsPath }),
  );
  for (const warning of restored.warnings) toast('warning', warning);
  toast('info', restoredText(restored));
}

async function pickExport(services: Services, subject: Subject): Promise<Export> {
  const rows = [
    { label: t`A Task`, description: 'Markdown', choose: ofTask },
    { label: t`A Period`, description: 'Markdown', choose: ofPeriod },
    {
      label: t`A Project`,
      description: t`JSON that restores whole on another machine`,
      choose: ofProject,
    },
  ];
  return (await pick(rows, { title: t`Export` })).choose(services, subject);
}

async function ofTask(services: Services, subject: Subject): Promise<Export> {
  const task = (await targetOf(services, subject)).task.number;
  return { what: { of: 'task', task }, fileName: `devam-task-${task}.md` };
}

async function ofPeriod(_services: Services, { project }: Subject): Promise<Export> {
  const period = await pickPeriod(t`Export a Period`);
  const days = [...new Set([period.from, period.to])].filter(Boolean).join('-to-');
  return { what: { of: 'period', project, ...period }, fileName: `devam-${days || 'all'}.md` };
}

async function ofProject(services: Services, subject: Subject): Promise<Export> {
  const project = await projectHere(services, subject);
  return {
    what: { of: 'project', project: project.id },
    fileName: `${path.basename(project.root)}.devam.json`,
  };
}

async function pickFolder(): Promise<Uri | undefined> {
  const title = t`Restore Into Which Folder’s Project?`;
  const here = localFolders().map(({ name, uri }) => ({ label: name, description: uri.fsPath, uri }));
  const chosen = await pick([...here, { label: t`Another Folder…`, uri: undefined }], {
    title,
  });
  return (
    chosen.uri ?? (await window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true }))?.[0]
  );
}

function restoredText({ project, added, present, renumbered }: Restored): string {
  const moves = renumbered.slice(0, 5).map(({ from, to }) => `#${from} → #${to}`);
  return [
    added === 1 ? t`Restored 1 task into ${project.name}.` : t`Restored ${added} tasks into ${project.name}.`,
    present > 0 && t`It already had ${present} of the export’s.`,
    moves.length > 0 &&
      t`Numbers that were taken have changed: ${moves.join(', ') + (renumbered.length > moves.length ? '…' : '.')}`,
    !project.trusted && t`Open ${project.root} in a trusted window to continue them.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function whileBusy<T>(title: string, work: Promise<T>): Thenable<T> {
  return window.withProgress({ location: ProgressLocation.Notification, title }, () => work);
}

export async function showUsage(_services: Services, { task, project }: Subject): Promise<void> {
  if (task) return openPage({ kind: 'usage', task });
  const period = await pickPeriod(t`Show Usage`);
  await openPage({ kind: 'usage', project, ...period });
}

async function pickPeriod(title: string): Promise<Period> {
  const rows: { label: string; period?: Period }[] = [
    { label: t`Last 7 days`, period: { from: daysAgo(6), to: daysAgo(0) } },
    { label: t`Today`, period: { from: daysAgo(0), to: daysAgo(0) } },
    { label: t`Yesterday`, period: { from: daysAgo(1), to: daysAgo(1) } },
    { label: t`Last 30 days`, period: { from: daysAgo(29), to: daysAgo(0) } },
    { label: t`All time`, period: {} },
    { label: t`Other days…` },
  ];
  const chosen = await pick(rows, { title, placeHolder: t`Which days?` });
  return chosen.period ?? answered(askForDays(title));
}

async function askForDays(title: string): Promise<Period | undefined> {
  const prompt = t`One day, or the first and the last, as YYYY-MM-DD`;
  const typed = await window.showInputBox({
    title,
    prompt,
    value: `${daysAgo(6)} ${daysAgo(0)}`,
    validateInput: (text) => (periodIn(text) ? undefined : prompt),
  });
  return typed === undefined ? undefined : periodIn(typed);
}

function periodIn(text: string): Period | undefined {
  const days = z
    .array(z.iso.date())
    .max(2)
    .safeParse(
      text
        .trim()
        .split(/[\s,]+/)
        .sort(),
    ).data;
  return days && { from: days[0], to: days.at(-1) };
}

function daysAgo(count: number): string {
  const date = new Date();
  date.setDate(date.getDate() - count);
  // Swedish writes a local day as YYYY-MM-DD.
  return date.toLocaleDateString('sv-SE');
}
