import path from 'node:path';
import { l10n, ThemeIcon, window, workspace, type QuickPickItem } from 'vscode';
import type { AgentSummary } from '../../contract/summaries';
import { toast } from '../commands/action';
import type { Subject } from '../commands/subject';
import { localFolders, requireTrust } from '../connection/link';
import { request } from '../connection/request';
import { agentRow, offeredAgents } from '../runs/agents';
import { showSent } from '../runs/show-sent';
import type { Services } from '../services';
import { inertLine } from '../text/inert';
import { taskName } from '../text/wording';
import { DraftBox } from './draft-box';
import { keptTask, startAgain } from './kept-task';

type Row = QuickPickItem & { agent?: AgentSummary };

export function newTask(services: Services, subject: Subject): void {
  const directory = directoryOf(services, subject.project);
  if (directory) return askForPrompt(services, directory);
  const openFolder = { title: l10n.t('Open Folder'), command: 'vscode.openFolder' };
  toast('info', l10n.t('A task needs a folder to work in. Open one first.'), openFolder);
}

/** Where the person is: the folder of the file in front, else the window's first. */
export function currentFolder(): string | undefined {
  const file = window.activeTextEditor?.document.uri;
  const folder = file?.scheme === 'file' ? workspace.getWorkspaceFolder(file) : undefined;
  return (folder ?? localFolders()[0])?.uri.fsPath;
}

/** Asks first when another task is writing in `directory`. False, when the person cancels. */
export async function startTask(
  services: Services,
  task: { directory: string; prompt: string; agent: string | undefined },
): Promise<boolean> {
  const { devam } = services;
  requireTrust();
  const kept = await keptTask(devam, task.directory, task.prompt);
  const writer = kept ? undefined : await devam.call('task.writing', { directory: task.directory });
  const worktree = writer ? await askForWorktree(taskName(writer)) : false;
  if (worktree === undefined) return false;
  await showSent(
    services,
    await request(services, (id) =>
      kept ? startAgain(devam, id, kept, task.agent) : devam.call('task.create', { id, ...task, worktree }),
    ),
  );
  services.memory.markUsed(task.directory);
  return true;
}

function askForPrompt(services: Services, directory: string): void {
  const box = new DraftBox<Row>(services, 'new');
  const title = l10n.t('New Task in {0}', inertLine(path.basename(directory)));
  const otherFolder = { iconPath: new ThemeIcon('folder'), tooltip: l10n.t('Choose Another Folder') };
  box.head(title, localFolders().length > 1 ? [otherFolder] : []);
  box.pick.placeholder = l10n.t('What should the agent do?');
  box.pick.busy = true;

  const rows = agentRows(services, directory);
  rows.then((found) => box.list(found), box.fail);

  box.pick.onDidTriggerButton(async (button) => {
    if (button !== otherFolder) return;
    const folder = await window.showWorkspaceFolderPick();
    askForPrompt(services, folder?.uri.fsPath ?? directory);
  });
  box.onAccept(async () => {
    if (!box.text.trim()) {
      box.head(l10n.t('{0}: type what is to be done first', title));
      return;
    }
    const chosen = box.pick.selectedItems[0];
    box.pick.hide();
    // Enter may come before the rows do. The failure to list them has been shown already.
    const row = chosen ?? (await rows.catch(() => []))[0];
    if (row && (await startTask(services, { directory, prompt: box.text, agent: row.agent?.id })))
      box.markSent();
  });
  box.pick.show();
}

async function agentRows({ devam }: Services, directory: string): Promise<Row[]> {
  if (!workspace.isTrusted) {
    return [{ label: l10n.t('Trust this workspace to start an agent'), iconPath: new ThemeIcon('shield') }];
  }
  return offeredAgents(await devam.call('agent.list', { directory })).map(agentRow);
}

function directoryOf({ devam, overview }: Services, project: string | undefined): string | undefined {
  const here = [...devam.projects].find(([, id]) => id === project)?.[0];
  return here ?? overview.current?.projects.find(({ id }) => id === project)?.root ?? currentFolder();
}

async function askForWorktree(writer: string): Promise<boolean | undefined> {
  const rows = [
    { label: l10n.t('In a new worktree'), description: l10n.t('its own copy of the files'), worktree: true },
    { label: l10n.t('In this folder too'), description: l10n.t('their edits may mix'), worktree: false },
  ];
  const title = l10n.t('{0} is writing in this folder', writer);
  return (await window.showQuickPick(rows, { title, placeHolder: l10n.t('Where should the new task work?') }))
    ?.worktree;
}
