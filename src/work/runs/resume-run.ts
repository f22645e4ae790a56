import { positionOf } from '../../changes/locate';
import { msg, type Text } from '../../i18n/phrase';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import { wayBack } from '../../model/session';
import { newId } from '../../platform/ids';
import { put } from '../../store/change';
import { recreateWorktree } from '../changes/make-worktree';
import { recordedAgent } from '../core/agents';
import { ownEnvironment } from '../core/environments';
import type { TaskContext } from '../core/projects';
import { agentNameOf, readRun, type RunState } from '../core/run-state';
import { whenTask } from '../core/task-state';
import type { Work } from '../core/work';
import { restartPreamble } from '../memory/preambles';
import { launch } from './launch';
import { briefRoute } from './messages';
import type { StartedRun } from './report-sent';
import { queueOf, syncKeeper } from './sync-keeper';

/** How long a keeper that is shutting down, with a last checkpoint to take, gets to be recorded as ended. */
const endingMs = 20_000;

/** Attaches to the run's session, else resumes it by its exact id, else starts anew from the brief. Hold the task's lock. */
export async function resumeRun(work: Work, context: TaskContext, run: Run): Promise<StartedRun> {
  const { project } = context;
  const attached = await attach(work, context, run);
  const state = readRun(project.store, run);
  const warnings = [
    ...(attached ? [] : await recreateWorktree(work, context, run)),
    ...(await branchWarning(state)),
  ];
  if (attached) return { run, way: 'attach', warnings };

  const agent = recordedAgent(project.entry(), run.agent);
  const { session } = state;
  const spoke =
    session !== undefined && project.store.count('turn', { runId: run.id, sessionId: session.id }) > 0;
  const way = wayBack(session, spoke, agent);
  const now = work.options.now();
  const openedAt = Math.max(now, (session?.openedAt ?? 0) + 1);
  if (way.kind === 'resume') {
    await launch(work, context, run, { ...way.session, openedAt });
    return { run, way: 'resume', warnings };
  }

  // A run that never got going needs no brief: its first message still waits, whole.
  const untried = !state.lastTurn && queueOf(project, run.id)[0]?.id === run.id;
  const briefed = agent.takesMessages !== 'notes' && !untried;
  if (briefed) await putBriefFirst(work, context, run);
  const id = session && !spoke ? session.id : newId();
  await launch(work, context, run, { id, runId: run.id, state: 'starting', createdAt: now, openedAt });
  return briefed ? { run, way: 'brief', because: way.because, warnings } : { run, way: 'new', warnings };
}

/** Starts from the brief when the agent turns out not to have the conversation that the person wanted resumed. */
export function fallBackOnBrief(work: Work, context: TaskContext, run: Run): Promise<void> {
  return work.locks.run(context.task.number, async () => {
    const fresh = context.project.store.get('run', run.id);
    if (!fresh || (await resumeRun(work, context, fresh)).way !== 'brief') return;
    const name = agentNameOf(context, run);
    work.notices.tell(
      context,
      run,
      msg`${name} no longer has this conversation, so a new one was started from the brief.`,
    );
  });
}

/** Whether the run has a keeper that answers. If it turns out to be dead, this waits until its end is recorded. */
async function attach(work: Work, { project, task }: TaskContext, run: Run): Promise<boolean> {
  const launchOf = () => project.store.first('launch', { runId: run.id });
  const live = launchOf();
  if (!live) return false;
  try {
    await (await work.keepers.of(live.id)).terminal();
    await syncKeeper(work, project, run.id);
  } catch (error) {
    await whenTask(work, task.number, () => !launchOf(), AbortSignal.timeout(endingMs));
    if (launchOf()) throw error;
  }
  return launchOf() !== undefined;
}

/** With nothing in the queue, or a command at its head, the brief goes as a message of its own. */
async function putBriefFirst(work: Work, context: TaskContext, run: Run): Promise<void> {
  const { project, task } = context;
  const sentAt = work.options.now();
  const [next] = queueOf(project, run.id);
  const first: Message =
    next && !next.command
      ? next
      : {
          id: newId(),
          taskId: task.id,
          runId: run.id,
          channel: 'editor',
          text: '',
          route: briefRoute,
          state: 'queued',
          sentAt,
          position: 0,
        };
  const preamble = await restartPreamble(context, run, first);
  project.commit(task, [put('message', { ...first, preamble }), put('run', { ...run, toldUntil: sentAt })]);
}

async function branchWarning({ run, lastTurn }: RunState): Promise<Text[]> {
  const was = lastTurn?.after?.branch;
  if (was === undefined) return [];
  const position = await positionOf(run.directory, ownEnvironment()).catch(() => undefined);
  if (!position?.head || position.branch === was) return [];
  return [
    msg`This run last worked on ${was}, and its directory is now on ${position.branch ?? msg`a detached HEAD`}.`,
  ];
}
