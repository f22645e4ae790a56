import fs from 'node:fs';
import { definitionOf, findCommand } from '../../agents/registry';
import { msg } from '../../i18n/phrase';
import { startKeeper } from '../../keeper/client/start-keeper';
import { DevamError, messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Launch, Session } from '../../model/session';
import { newId } from '../../platform/ids';
import { put, remove } from '../../store/change';
import { portVariables } from '../changes/ports';
import type { OpenProject, TaskContext } from '../core/projects';
import type { Work } from '../core/work';
import { environmentToResume } from './environment-to-resume';
import { mcpServersFor } from './run-token';
import { outgoingOf, queueOf, syncKeeper } from './sync-keeper';

/**
 * Starts a keeper for `session`: its conversation if it has a provider's id, else a new one. The launch is recorded
 * first, so that no agent runs unknown to the record. A failure is recorded too, and thrown.
 */
export async function launch(
  work: Work,
  { project, task }: TaskContext,
  run: Run,
  session: Session,
): Promise<void> {
  const now = work.options.now();
  const opened: Session = { ...session, state: 'starting', endedAt: undefined, ending: undefined };
  const record: Launch = {
    id: newId(),
    taskId: task.id,
    runId: run.id,
    sessionId: session.id,
    recorded: 0,
    activity: 'starting',
    since: now,
    missing: [],
  };
  try {
    const mcpServers = await mcpServersFor(work, record.id);
    const spec = {
      id: record.id,
      mcpServers,
      addDirs: task.addDirs,
      ...(await specFor(project, run, session)),
    };
    spec.environment = { ...spec.environment, ...(await portVariables(work, run)) };
    project.commit(task, [put('session', opened), put('launch', record)]);
    const start = work.options.startKeeper ?? startKeeper;
    await work.keepers.follow(project, record, start(work.options, spec));
  } catch (error) {
    const ending = { reason: 'failed', detail: messageOf(error) } as const;
    project.commit(task, [
      put('session', { ...opened, state: 'stopped', endedAt: now, ending }),
      remove('launch', record.id),
    ]);
    throw error;
  }
  work.options.log.info(
    `Task ${task.number}, run ${run.number}: started ${run.agent} in keeper ${record.id}.`,
  );
  // An agent that ends at once takes its keeper with it. Its ending says why, better than this failure could.
  await syncKeeper(work, project, run.id).catch((error: unknown) => work.options.log.warn(messageOf(error)));
}

async function specFor(project: OpenProject, run: Run, session: Session) {
  const { settings } = project.entry();
  const terminal = project.terminalLaunches.get(run.taskId);
  const environment = await environmentToResume(
    run,
    session,
    terminal?.environment ?? (await project.environment()),
  );
  if (!fs.existsSync(run.directory)) {
    throw new DevamError(
      'directory-missing',
      msg`This run works in ${run.directory}, which is gone. Put it back, or relink the project if it has moved.`,
    );
  }
  checkNotOpenElsewhere(project, session);
  const { traits, options } = definitionOf(run.agent, settings);
  const unknown = Object.keys(run.options ?? {}).find((name) => !options.some((known) => known === name));
  if (unknown) throw new DevamError('bad-input', msg`${traits.name} has no option "${unknown}".`);
  const command = await findCommand(run.agent, settings, environment);
  const [first] = queueOf(project, run.id);
  return {
    projectId: project.id,
    agent: run.agent,
    settings,
    command: { ...command, args: [...command.args, ...(terminal?.args ?? limitsOf(project, run))] },
    directory: run.directory,
    cwd: terminal?.cwd,
    environment,
    resume: session.providerId,
    readOnly: run.role === 'review',
    options: run.options,
    first: first && (await outgoingOf(project, first)),
  };
}

/** A person can take one run's conversation into another run's terminal, with the agent's own resume command. */
function checkNotOpenElsewhere({ store }: OpenProject, { providerId }: Session): void {
  if (providerId === undefined) return;
  const sessionId = store.pick('session', ['id'], { providerId }).map(({ id }) => id);
  const holder = store.first('launch', { sessionId });
  const task = holder && store.get('task', holder.taskId);
  if (task)
    throw new DevamError(
      'conflict',
      msg`This conversation is open under task #${task.number}. Stop it there first.`,
    );
}

/** A retry or a rival by the same agent is as restricted as the run that it follows. */
function limitsOf(project: OpenProject, { agent, role, limits, follows }: Run): string[] {
  const earlier = follows && role === 'work' ? project.store.get('run', follows.runId) : undefined;
  if (!limits) return earlier?.agent === agent ? limitsOf(project, earlier) : [];
  // They are read again, since a restored export could hold any arguments.
  const invocation = definitionOf(agent, project.entry().settings).readArguments?.(limits);
  return invocation?.kind === 'session' ? invocation.limits : [];
}
