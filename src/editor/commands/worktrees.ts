import fs from 'node:fs';
import { commands, env, ProgressLocation, Uri, window, workspace } from 'vscode';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import { DevamError } from '../../model/errors';
import { agentSettings, requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { inertLine, t } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import { pickRun } from '../ui/rows';
import { attemptsOf, hasWorktree, workRun, type Subject } from '../ui/subject';
import { openInside } from './changes';
import { askForCommand, saveCommand } from './checks';
import { request, withProgress } from './request';
import { revertOffers, saveFirst, undoOffer } from './revert';
import { folderOf, targetOf } from './target';

export async function openWorktree(services: Services, subject: Subject): Promise<void> {
  const { number, directory } = (await worktreeOf(services, subject)).run;
  if (!fs.existsSync(directory)) {
    throw new DevamError(
      'not-found',
      t`The worktree of run ${number} is gone. Continue the run to make it again.`,
    );
  }
  await commands.executeCommand('vscode.openFolder', Uri.file(directory), { forceNewWindow: true });
}

/** Starts the project's run command in the worktree, and opens what it serves. With none set, it asks for one. */
export async function startPreview(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { task, run } = await worktreeOf(services, subject);
  const directory = folderOf(services, task.project.id);
  const folder = directory && workspace.getWorkspaceFolder(Uri.file(directory));
  if (folder && !agentSettings(folder).worktreeRun) {
    const command = await askForCommand(
      t`Which command starts the app?`,
      t`It is given a free port in DEVAM_PORT`,
    );
    await saveCommand(services, directory, 'worktreeRun', command);
  }
  const address = { task: task.number, run: run.number };
  const progress = { location: ProgressLocation.Window, title: t`Starting the preview` };
  const { url, summary } = await window.withProgress(progress, () =>
    services.devam.call('preview.start', address),
  );
  flash(summary);
  // In a remote window, the editor forwards the port.
  await env.openExternal(Uri.parse(url, true));
}

export async function stopPreview(services: Services, subject: Subject): Promise<void> {
  const { task, run } = await targetOf(services, subject, ({ runs }) => runs.some(({ preview }) => preview));
  for (const { number, preview } of run ? [run] : task.runs) {
    if (preview) await services.devam.call('preview.stop', { task: task.number, run: number });
  }
}

/** Merges its base branch in. Conflicts go to the agent. */
export async function updateWorktree(services: Services, subject: Subject): Promise<void> {
  const { task, run } = await worktreeOf(services, subject);
  const address = { task: task.number, run: run.number };
  await saveFirst(run.directory);
  const { summary, conflicted, warnings } = await request(services, async (id) => {
    const updated = await services.devam.call('worktree.update', { id, ...address });
    return { ...updated, ...(updated.conflicted.length > 0 && address) };
  });
  if (warnings.length + conflicted.length === 0) flash(summary);
  else toast('warning', [summary, ...warnings].join(' '));
}

export async function applyWorktree(services: Services, subject: Subject): Promise<void> {
  const { devam } = services;
  requireTrust();
  const { task, run } = await worktreeOf(services, subject);
  const checkout = (await devam.call('overview', {})).projects.find(({ id }) => id === task.project.id)?.root;
  if (checkout) await saveFirst(checkout);
  const applied = await withProgress(services, (id) =>
    devam.call('worktree.apply', { id, task: task.number, run: run.number }),
  );
  const [conflict] = applied.conflicted;
  toast(
    conflict ? 'warning' : 'info',
    applied.summary,
    ...revertOffers(task.number, applied.superseded),
    ...undoOffer(task.number, applied),
  );
  if (!conflict) return;
  await commands.executeCommand('workbench.view.scm');
  await openInside([applied.directory], conflict);
}

export async function removeWorktree(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { task, run } = await worktreeOf(services, subject);
  const detail = t`Its agents are stopped. What is not merged is committed to the branch ${inertLine(run.worktree?.branch ?? '')}. Files that git ignores, such as .env, are set aside and come back with the worktree.`;
  await confirm(t`Remove the worktree of run ${run.number}?`, detail, t`Remove`);
  await saveFirst(run.directory);
  const { summary } = await services.devam.call('worktree.remove', { task: task.number, run: run.number });
  for (const { number, directory } of task.runs) {
    if (directory === run.directory) services.terminals.close({ task: task.number, run: number });
  }
  toast('info', summary);
}

/** The run that was meant if it has a worktree, else the person's pick among those that do. */
async function worktreeOf(
  services: Services,
  subject: Subject,
): Promise<{ task: TaskSummary; run: RunSummary }> {
  const inWorktrees = (task: TaskSummary) => attemptsOf(task).filter(hasWorktree);
  const target = await targetOf(services, subject, (task) => inWorktrees(task).length > 0);
  const { task } = target;
  const named = target.run && workRun(target);
  const runs = named && hasWorktree(named) ? [named] : inWorktrees(task);
  if (runs.length === 0) throw new DevamError('not-found', t`#${task.number} has no worktree.`);
  return { task, run: await pickRun(runs, t`Whose worktree?`) };
}
