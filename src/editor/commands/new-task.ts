import path from 'node:path';
import {
  ThemeIcon,
  Uri,
  window,
  workspace,
  type Disposable,
  type QuickPickItem,
  type TerminalProfile,
} from 'vscode';
import type manifest from '../../../package.json';
import type { TaskSummary } from '../../contract/summaries';
import { textOf } from '../../model/errors';
import { RunOptions } from '../../model/run';
import { dotted } from '../../model/text';
import type { OwnerConnection } from '../connection/owner-connection';
import {
  agentSettings,
  currentFolder,
  localFolders,
  requireFolder,
  requireTrust,
} from '../connection/workspace';
import type { Services } from '../services';
import type { RunAddress } from '../terminals/run-terminal';
import { button } from '../ui/draft-box';
import { inert, inertLine, optionsText, t, taskName } from '../ui/labels';
import { toast } from '../ui/notifications';
import { agentRow, offeredAgents, pick } from '../ui/rows';
import type { Subject } from '../ui/subject';
import { MessageBox, type Attachments } from './message-box';
import { pickOption, withChange } from './options';
import { request, send } from './request';

interface Start {
  agent?: string;
  options?: RunOptions;
  profile?: string;
}
type Row = QuickPickItem & { start: Start };

export function newTask(services: Services, subject: Subject): void {
  askForPrompt(services, requireFolder(directoryOf(services, subject.project)));
}

type NewTask = Start & { directory: string; prompt: string; attachments?: Attachments };

export async function startTask(services: Services, task: NewTask): Promise<void> {
  if (await startAgain(services, task)) return;
  const worktree = await wantsWorktree(services, task.directory);
  await send(services, (id) => services.devam.call('task.create', { id, ...task, worktree }));
  services.windowState.markUsed(task.directory);
}

/** `chosen` is the agent whose options the person has set, with those options. */
function askForPrompt(services: Services, directory: string, chosen: Start = {}): void {
  const box = new MessageBox<Row>(services, {
    draft: 'new',
    recipient: () => Promise.resolve({ directory, agent: chosen.agent }),
    reopen: () => askForPrompt(services, directory, chosen),
  });
  const title = t`New Task in ${inertLine(path.basename(directory))}`;
  const chooseFolder = async () => {
    directory = (await window.showWorkspaceFolderPick())?.uri.fsPath ?? directory;
  };
  const otherFolder = button('folder', t`Choose Another Folder`, () => box.leave(chooseFolder));
  box.pick.onDidTriggerItemButton(({ item: { start } }) => {
    const chooseOption = async () => {
      const change = await pickOption(services, { directory, agent: start.agent }, start.options);
      chosen = { agent: start.agent, options: withChange(start.options, change) };
    };
    box.leave(chooseOption).catch(box.fail);
  });
  const question = {
    title,
    placeholder: t`What should the agent do?`,
    buttons: localFolders().length > 1 ? [otherFolder] : [],
    rows: startRows(services, directory, chosen),
    needsText: true,
  };
  box.ask(question, ({ start }) =>
    startTask(services, { directory, prompt: box.text, attachments: box.attachments, ...start }),
  );
}

/** A row for each agent, the `chosen` one first, then one for each profile in the settings. */
async function startRows({ devam }: Services, directory: string, chosen: Start): Promise<Row[]> {
  if (!workspace.isTrusted) {
    return [
      { label: t`Trust this workspace to start an agent`, iconPath: new ThemeIcon('shield'), start: {} },
    ];
  }
  const options = { iconPath: new ThemeIcon('settings'), tooltip: t`Model, Effort and Mode` };
  const agents = offeredAgents(await devam.call('agent.list', { directory })).map((agent): Row => {
    const row = {
      ...agentRow(agent),
      buttons: agent.takesMessages === 'signals' && !agent.problem ? [options] : [],
    };
    return agent.id === chosen.agent
      ? { ...row, start: chosen, description: optionsText(chosen.options) }
      : { ...row, start: { agent: agent.id } };
  });
  const folder = workspace.getWorkspaceFolder(Uri.file(directory));
  const profiles = Object.entries(folder ? agentSettings(folder).profiles : {}).map(([name, profile]) => ({
    start: { profile: name },
    label: inertLine(name),
    description: dotted(profile.agent, optionsText(RunOptions.safeParse(profile).data)),
    iconPath: new ThemeIcon('symbol-variable'),
  }));
  return [...agents.toSorted((a, b) => Number(b.start === chosen) - Number(a.start === chosen)), ...profiles];
}

function directoryOf({ devam, overview }: Services, project: string | undefined): string | undefined {
  const here = [...devam.projects].find(([, id]) => id === project)?.[0];
  return here ?? overview.current?.projects.find(({ id }) => id === project)?.root;
}

/** Asks only when another task is writing in `directory`. */
export async function wantsWorktree({ devam }: Services, directory: string): Promise<boolean> {
  const writer = await devam.call('task.writing', { directory });
  if (!writer) return false;
  const rows = [
    { label: t`In a new worktree`, description: t`its own copy of the files`, worktree: true },
    { label: t`In this folder too`, description: t`their edits may mix`, worktree: false },
  ];
  const title = t`${taskName(writer)} is writing in this folder`;
  return (await pick(rows, { title, placeHolder: t`Where should the new task work?` })).worktree;
}

/** A prompt that is sent again was tried last, so its task is among the most recent. */
const tasksSearched = 20;

/** The task that an earlier attempt at this prompt left behind, when its agent could not start. */
async function findFailedStart(
  devam: OwnerConnection,
  directory: string,
  prompt: string,
): Promise<TaskSummary | undefined> {
  const project = await devam.call('project.find', { folder: directory });
  if (!project) return undefined;
  const tasks = await devam.call('task.list', { project: project.id, part: 'recent', limit: tasksSearched });
  for (const task of tasks) {
    if (task.runs.some(({ turnCount, launch, standing }) => turnCount > 0 || launch || standing !== 'failed'))
      continue;
    if ((await devam.call('task.show', { task: task.number })).goal === prompt) return task;
  }
  return undefined;
}

/** Starts the task that this prompt left behind, if there is one, so that trying again makes no second task. */
export async function startAgain(
  services: Services,
  { directory, prompt, ...start }: NewTask,
): Promise<boolean> {
  const { devam } = services;
  requireTrust();
  const failed = await findFailedStart(devam, directory, prompt);
  if (!failed) return false;
  const last = failed.runs.at(-1);
  const address = { task: failed.number, run: last?.number };
  const { agent = last?.agent, options, profile, attachments } = start;
  const stillHoldsIt =
    last && last.queued > 0 && last.agent === agent && !(options ?? profile ?? attachments);
  await send(services, (id) =>
    stillHoldsIt
      ? devam.call('run.continue', { id, ...address })
      : devam.call('run.follow', { id, ...address, relation: 'retry', ...start }),
  );
  return true;
}

/** The entries of the terminal's + menu. Each starts its agent, idle, as a new task. */
export function offerProfiles(services: Services): Disposable[] {
  const { contributes } = services.context.extension.packageJSON as typeof manifest;
  return contributes.terminal.profiles.map(({ id }) =>
    window.registerTerminalProfileProvider(id, {
      provideTerminalProfile: () =>
        profileOf(services, id.replace('devam.', '')).catch((error: unknown) => {
          // The editor shows the message itself, and would make links of it.
          throw new Error(inert(t(textOf(error))), { cause: error });
        }),
    }),
  );
}

async function profileOf(services: Services, agent: string): Promise<TerminalProfile> {
  const { devam, windowState, terminals, tree } = services;
  const directory = currentFolder();
  if (!directory) throw new Error(t`A task needs a folder to work in. Open one first.`);

  // A failure that comes once there is a terminal is shown in it.
  const address = await new Promise<RunAddress>((resolve, reject) => {
    request(services, (id) => devam.call('task.create', { id, directory, agent }), resolve).then(
      ({ task, run = 1, warnings }) => {
        resolve({ task, run });
        for (const warning of warnings) toast('warning', warning);
      },
      reject,
    );
  });
  windowState.markUsed(directory);
  tree.reveal(address.task);
  return terminals.profile(address);
}
