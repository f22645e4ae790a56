import { window, type Disposable, type TerminalProfile } from 'vscode';
import type manifest from '../../../package.json';
import type { InputOf } from '../../contract/devam';
import type { TaskSummary } from '../../contract/summaries';
import { textOf } from '../../model/errors';
import type { OwnerConnection } from '../connection/owner-connection';
import { currentFolder, requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import type { RunAddress } from '../terminals/run-terminal';
import { inert, t, taskName } from '../ui/labels';
import { toast } from '../ui/notifications';
import { pick } from '../ui/rows';
import { request, send } from './request';

export type NewTask = Omit<InputOf<'task.create'>, 'id'>;

export function startsLater({
  start,
  after,
  at,
  every,
}: Pick<NewTask, 'start' | 'after' | 'at' | 'every'>): boolean {
  return start === false || (after ?? at ?? every) !== undefined;
}

export async function startTask(services: Services, task: NewTask): Promise<void> {
  if (await startAgain(services, task)) return;
  const worktree = task.worktree ?? (!startsLater(task) && (await wantsWorktree(services, task.directory)));
  await send(services, (id) => services.devam.call('task.create', { id, ...task, worktree }));
  services.windowState.markUsed(task.directory);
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
    if (task.waiting && task.waiting.state !== 'written') continue;
    if (task.runs.some(({ turnCount, launch, standing }) => turnCount > 0 || launch || standing !== 'failed'))
      continue;
    if ((await devam.call('task.show', { task: task.number })).goal === prompt) return task;
  }
  return undefined;
}

/** Starts the task that this prompt left behind, if there is one, so that trying again makes no second task. */
export async function startAgain(services: Services, task: NewTask): Promise<boolean> {
  const { devam } = services;
  requireTrust();
  const { directory, prompt, agent, options, profile, attachments, ...more } = task;
  // A second run could take none of the other choices.
  const isPlain = prompt && Object.values<unknown>(more).every((choice) => choice === undefined);
  const failed = isPlain && (await findFailedStart(devam, directory, prompt));
  if (!failed) return false;
  const last = failed.runs.at(-1);
  const address = { task: failed.number, run: last?.number };
  const stillHoldsIt =
    last && last.queued > 0 && last.agent === (agent ?? last.agent) && !(options ?? profile ?? attachments);
  await send(services, (id) =>
    stillHoldsIt
      ? devam.call('run.continue', { id, ...address })
      : devam.call('run.follow', { id, ...address, relation: 'retry', agent, options, profile, attachments }),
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
