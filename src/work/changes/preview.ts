import { randomUUID } from 'node:crypto';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { joined, msg, type Text } from '../../i18n/phrase';
import { DevamError, textOf } from '../../model/errors';
import type { Run } from '../../model/run';
import { oneLine } from '../../model/text';
import { endProcessTree } from '../../platform/processes';
import type { OpenProject, TaskContext } from '../core/projects';
import { whenTask } from '../core/task-state';
import { perWork, type Operation, type Work } from '../core/work';
import { presentWorktree, worktreeRun } from './make-worktree';
import { portOf } from './ports';
import { runCommand } from './shell-command';

/** A worktree's run command, while it runs. */
interface Preview {
  port: number;
  /** The end of what it has printed. */
  output: string;
  stopping: AbortController;
  /** Why it ended, once all its processes have. */
  ended: Promise<Text>;
}

/** A slower server is left to start, and its link is given all the same. */
const startMs = 30_000;
const knockEveryMs = 100;
const outputLength = 4000;

/** By directory, which no two projects share. */
const previews = new Map<string, Preview>();
const startedBy = perWork(() => new Set<Preview>());

export function previewOf(directory: string): string | undefined {
  const preview = previews.get(directory);
  return preview && urlOf(preview);
}

export const hasPreviews = (work: Work) => startedBy(work).size > 0;

export const startPreview: Operation<'preview.start'> = async (work, { task, run: number }) => {
  const context = await work.projects.task(task);
  const run = presentWorktree(context, number);
  const command = runCommandOf(context.project);
  const port = await portOf(work, run.directory);
  const environment = {
    ...(await context.project.environment()),
    DEVAM_PORT: String(port),
    PORT: String(port),
  };
  const preview = previews.get(run.directory) ?? begin(work, context, { run, command, port, environment });

  const url = urlOf(preview);
  for (const until = Date.now() + startMs; Date.now() < until;) {
    if (await isListening(port)) return { url, summary: msg`The preview of #${task} is at ${url}` };
    const ending = await Promise.race([preview.ended, sleep(knockEveryMs)]);
    if (ending) throw new DevamError('launch-failed', joined([ending, preview.output.trim()], '\n'));
  }
  const summary = msg`The run command of #${task} has started, but nothing answers at ${url} yet. It must listen on DEVAM_PORT.`;
  return { url, summary };
};

export const stopPreview: Operation<'preview.stop'> = async (work, { task, run }) => {
  await stopPreviewIn(worktreeRun(await work.projects.task(task), run).directory);
};

export async function stopPreviewIn(directory: string): Promise<void> {
  await stop(previews.get(directory));
}

/** For an owner that is closing. */
export async function stopPreviews(work: Work): Promise<void> {
  await Promise.all([...startedBy(work)].map(stop));
}

async function stop(preview: Preview | undefined): Promise<void> {
  preview?.stopping.abort();
  await preview?.ended;
}

function runCommandOf(project: OpenProject): string {
  const command = project.entry().settings.worktreeRun;
  if (command) return command;
  throw new DevamError(
    'bad-input',
    msg`This project has no run command. Set devam.worktreeRun to one that serves on the port in DEVAM_PORT.`,
  );
}

function begin(
  work: Work,
  context: TaskContext,
  { run, port, ...request }: { run: Run; port: number; command: string; environment: Record<string, string> },
): Preview {
  const { project, task } = context;
  const stopping = new AbortController();
  const mark = randomUUID();
  const onOutput = (text: string) => void (preview.output = (preview.output + text).slice(-outputLength));
  const ended = runCommand({ ...request, directory: run.directory, signal: stopping.signal, mark, onOutput })
    .then(({ status }) => msg`The run command ended, with status ${String(status ?? '-')}.`, textOf)
    .then(async (ending) => {
      await endProcessTree({ roots: [], mark });
      previews.delete(run.directory);
      startedBy(work).delete(preview);
      work.projects.changes.emit(task.number);
      const lastLine = oneLine(preview.output.trimEnd().split('\n').at(-1) ?? '');
      if (!stopping.signal.aborted) work.notices.tell(context, run, joined([ending, lastLine]));
      stopping.abort();
      return ending;
    });
  const preview: Preview = { port, output: '', stopping, ended };
  previews.set(run.directory, preview);
  startedBy(work).add(preview);
  work.projects.changes.emit(task.number);

  const statusOf = () => project.store.get('task', task.id)?.status;
  const isClosedSince = () => statusOf() !== task.status && statusOf() !== 'open';
  const abort = () => stopping.abort();
  whenTask(work, task.number, isClosedSince, stopping.signal).then(abort, abort);
  return preview;
}

const urlOf = ({ port }: Preview) => `http://localhost:${port}/`;

/** A server on `localhost` may have taken either of its addresses. */
function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = net.connect({ port, host: 'localhost', autoSelectFamily: true });
    socket.on('error', () => resolve(false)).on('connect', () => resolve(!!socket.destroy()));
  });
}
