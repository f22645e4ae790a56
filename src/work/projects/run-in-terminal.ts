import type { TerminalStart } from '../../contract/operations/projects';
import { msg, recorded } from '../../i18n/phrase';
import { prepareSpare } from '../../keeper/client/keeper-process';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Session } from '../../model/session';
import { isInside, realPath } from '../../platform/paths';
import { put } from '../../store/change';
import type { Connection } from '../core/connections';
import { forAgents } from '../core/environments';
import { findProjectAt } from '../core/find-project';
import type { OpenProject, TaskContext } from '../core/projects';
import { readRun, runNamed, runsOf } from '../core/run-state';
import { followRedirects, whenTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';

import { TranscriptImporter } from '../import/importer';
import { findTranscripts, histories, pastSessionOf, recordedConversation } from '../import/transcripts';
import { continueRun, findTerminal } from '../runs/continue-run';
import { deleteTask } from '../tasks/delete-task';
import { createTask } from '../tasks/create-task';

/** Starts or resumes a task for a terminal, and answers as soon as that terminal can attach. */
export const startInTerminal: Operation<'terminal.start'> = async (work, input, connection) => {
  const { id, agent, args, prompt } = input;
  const environment = forAgents(input.environment);
  const cwd = realPath(input.directory);
  if (!work.options.startKeeper) prepareSpare(work.options, agent);
  // A project's own root is known without asking git.
  const atRoot = work.projects.catalog.projects().find(({ root }) => root === cwd);
  const location = atRoot ? { entry: atRoot, checkout: cwd } : await findProjectAt(work, cwd);
  if (!location?.entry.trusted) return { kind: 'no-project' };
  const project = await work.projects.open(location.entry.id);
  // With no window on the project, later runs and Finish would have no environment.
  await project.environment().catch(() => work.projects.environments.set(project.id, environment, 'cli'));

  const resumed =
    input.resume && (await findRun(work, project, { ...input, directory: cwd }, location.checkout));
  if (input.resume && !resumed) return { kind: 'no-conversation' };
  const taskId = resumed?.run.taskId ?? id;
  const wasLive = project.store.count('launch', { runId: resumed?.run.id ?? id }) > 0;
  const startsHere = isInside(resumed?.run.directory ?? location.checkout, cwd);
  project.terminalLaunches.set(taskId, { environment, args, cwd: startsHere ? cwd : undefined });

  const starting = (async () => {
    const request = { id, task: resumed?.task.number ?? 0, run: resumed?.run.number, interrupt: false };
    return resumed
      ? continueRun(work, { ...request, text: prompt }, connection)
      : createTask(work, { id, directory: cwd, agent, prompt, worktree: false, start: true }, connection);
  })().finally(() => project.terminalLaunches.delete(taskId));

  // Those two wait until the agent is ready, and it must have its terminal before then.
  const runId = resumed?.run.id ?? id;
  let stopListening!: () => void;
  const launched = new Promise<void>((resolve) => {
    stopListening = work.projects.changes.add(() => {
      if (!wasLive && project.store.count('launch', { runId }) > 0) resolve();
    });
  });
  await Promise.race([starting, launched]).finally(stopListening);

  const record = wasLive ? undefined : project.store.get('run', runId);
  if (record)
    project.commit(project.store.get('task', taskId), [put('run', { ...record, limits: input.limits })]);

  const [task, run] = [project.store.get('task', taskId)?.number ?? 0, resumed?.run.number ?? 1];
  const terminal = await findTerminal(work, { task, run }, connection);
  if (!terminal) await starting;
  return { kind: 'started', task, run, wasLive, ...terminal };
};

/** Answers once a launch is over, with the status that the agent would have given its shell. */
export const awaitExit: Operation<'terminal.exit'> = async (work, input, connection) => {
  const { task, launch = '' } = input;
  const context = await work.projects.task(task);
  const { store } = context.project;
  await whenTask(work, task, () => !store.get('launch', launch));
  // An agent that no longer has the conversation is started again from the brief.
  await work.locks.run(task, () => Promise.resolve());
  const next = await findTerminal(work, { task, run: input.run }, connection);
  if (next) return { next };

  const { ending } = readRun(store, runNamed(context, input.run)).session ?? {};
  const hasWorked = store.count('turn', { taskId: context.task.id }) > 0;
  await discardIfEmpty(work, context, connection);
  const failed = ending?.reason === 'failed' || ending?.reason === 'lost';
  // An agent that exited by itself has said why on its own screen.
  const problem =
    failed && ending.exitCode === undefined && ending.detail ? recorded(ending.detail) : undefined;
  if (problem && !hasWorked) return { problem };
  return { status: ending?.exitCode ?? Number(failed), problem };
};

/** Starting the agent and leaving without a word is no task. */
async function discardIfEmpty(work: Work, { project, task }: TaskContext, connection: Connection) {
  const { goal, notes, titledBy } = project.store.get('task', task.id) ?? task;
  const parts = ['message', 'turn', 'fact'] as const;
  const isEmpty = parts.every((kind) => project.store.count(kind, { taskId: task.id }) === 0);
  if (isEmpty && !goal && !notes && titledBy === 'prompt')
    await deleteTask(work, { task: task.number }, connection);
}

/** The run that `resume` means. Its conversation is made the run's current one. */
async function findRun(work: Work, project: OpenProject, start: TerminalStart, checkout: string) {
  const { store } = project;
  const name = typeof start.resume === 'object' ? start.resume.name : undefined;
  const number = Number(/^#?(\d+)$/.exec(name ?? '')?.[1]);
  const named = name && store.first('task', number ? { number } : { title: name }, { order: '-touchedAt' });
  if (named) {
    const context = followRedirects({ project, task: named });
    const run = runsOf(context).findLast(({ agent, role }) => agent === start.agent && role === 'work');
    if (run) return { ...context, run };
    throw new DevamError('not-found', msg`#${named.number} has no conversation with this agent.`);
  }

  const known = name === undefined ? undefined : recordedConversation(store, name)?.session;
  const session = known ?? (await findSession(work, project, start, checkout));
  const run = session && store.get('run', session.runId);
  const task = run && store.get('task', run.taskId);
  if (!task || run.agent !== start.agent) return undefined;
  makeCurrent(work, { project, task }, run, session);
  return { project, task, run };
}

/** The named conversation, or the latest in this directory, among the agent's own. One that Devam lacks is imported. */
async function findSession(work: Work, project: OpenProject, start: TerminalStart, checkout: string) {
  const history = histories.find(({ agent }) => agent === start.agent);
  if (!history) return undefined;
  const name = typeof start.resume === 'object' ? start.resume.name : undefined;
  const all = await findTranscripts(
    history,
    history.configDirectory(start),
    ({ providerId }) => name === undefined || providerId === name,
  );
  for (const found of all.sort((a, b) => b.modifiedAt - a.modifiedAt)) {
    const head = pastSessionOf(found);
    const isHere = () =>
      head.directory !== undefined &&
      (name ? isInside(checkout, realPath(head.directory)) : realPath(head.directory) === start.directory);
    await head.records.read(
      () => head.directory !== undefined && (head.turns.length > 0 || !isHere()),
      'beginning',
    );
    if (!isHere() || head.origin !== 'person' || head.turns.length === 0) continue;

    if (!recordedConversation(project.store, found.providerId)) {
      const past = pastSessionOf(found);
      await past.records.read();
      const importer = new TranscriptImporter(work, project);
      await importer.add({ found, past, checkout, current: true });
      await importer.finish();
    }
    const session = recordedConversation(project.store, found.providerId)?.session;
    if (session && project.store.get('run', session.runId)?.role === 'work') return session;
  }
  return undefined;
}

/** A run resumes its latest conversation, and the person may have named one from before a `/clear`. */
function makeCurrent(work: Work, { project, task }: TaskContext, run: Run, session: Session): void {
  const { launch, session: current } = readRun(project.store, run);
  if (current?.id === session.id) return;
  if (launch)
    throw new DevamError('conflict', msg`#${task.number} is running in another conversation. Stop it first.`);
  project.commit(task, [put('session', { ...session, openedAt: work.options.now() })]);
}
