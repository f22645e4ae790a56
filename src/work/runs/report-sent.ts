import type { Sent } from '../../contract/result';
import type { Language } from '../../i18n/languages';
import { DevamError, hasCode } from '../../model/errors';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import type { WayBack } from '../../model/session';
import { labelOf } from '../../model/task';
import { recordedAgent } from '../core/agents';
import { outcomePhrases } from '../core/phrases/outcome-phrases';
import type { TaskContext } from '../core/projects';
import { readRun } from '../core/run-state';
import { freshTask, whenTask } from '../core/task-state';
import type { Work } from '../core/work';
import { heldWarning } from './messages';

/** A run whose keeper has been started or reached. */
export interface StartedRun {
  run: Run;
  way: NonNullable<Sent['way']>;
  because?: Extract<WayBack, { kind: 'brief' }>['because'];
  messageId?: string;
  /** The message answered a question that waited. */
  answered?: boolean;
  warnings: string[];
}

/** An agent that exits at once, or has forgotten a conversation, shows it within this. A slower start goes on unwatched. */
const startMs = 15_000;
/** An agent with no signals never says that it has started. One that refuses its arguments is gone within this. */
const earlyExitMs = 750;

/** Runs `begin` with the task's queue held, sees the agent through its start, and says what came of it. */
export async function reportSent(
  work: Work,
  context: TaskContext,
  language: Language,
  begin: () => Promise<StartedRun>,
): Promise<Sent> {
  const { project, task } = context;
  const begun = await work.locks.run(task.number, begin).catch((error: unknown) => {
    throw withWhatIsKept(context, error);
  });
  const { run, messageId, warnings } = begun;
  const state = () => readRun(project.store, run);
  const isForgotten = (id = '') => project.store.get('session', id)?.ending?.reason === 'forgotten';
  const firstTried = state().session?.id;
  const started = () => state().standing !== 'starting' && !isForgotten(state().session?.id);
  await whenTask(work, task.number, started, AbortSignal.timeout(startMs));
  const isShell = recordedAgent(project.entry(), run.agent).takesMessages === 'notes';
  const { launch } = state();
  if (begun.way !== 'attach' && !isShell && launch?.activity === 'unknown') {
    await (await work.keepers.of(launch.id)).watchForExit(earlyExitMs);
    await whenTask(work, task.number, started, AbortSignal.timeout(startMs));
  }

  const ending = state().session?.ending;
  if (ending?.reason === 'failed') {
    work.notices.skip(context, run);
    throw withWhatIsKept(
      context,
      new DevamError('launch-failed', ending.detail ?? 'The agent ended at once.'),
    );
  }
  const taken: StartedRun = isForgotten(firstTried)
    ? { ...begun, way: 'brief', because: 'provider-forgot' }
    : begun;
  const message = messageId === undefined ? undefined : project.store.get('message', messageId);
  return {
    task: task.number,
    run: run.number,
    agent: run.agent,
    way: taken.way,
    message: message && { id: message.id, state: message.state },
    summary: summaryOf(context, taken, message, language),
    warnings:
      run.follows && begun.way === 'new' ? [...warnings, ...heldWarning(context, language)] : warnings,
  };
}

function withWhatIsKept({ project: { store }, task }: TaskContext, error: unknown): unknown {
  const taskId = task.id;
  const waits =
    store.count('run', { taskId }) === 0 || store.count('message', { taskId, state: 'queued' }) > 0;
  const mendable = hasCode(error, 'agent-missing', 'launch-failed', 'directory-missing', 'untrusted', 'git');
  if (!(error instanceof DevamError) || !waits || !mendable) return error;
  const kept = `Task #${task.number} and your text are kept: continue it once that is mended.`;
  return new DevamError(error.code, `${error.message} ${kept}`, { cause: error });
}

function summaryOf(
  context: TaskContext,
  { run, way, because, answered }: StartedRun,
  message: Message | undefined,
  language: Language,
): string {
  const say = outcomePhrases[language];
  const { name } = recordedAgent(context.project.entry(), run.agent);
  const target = say.target(labelOf(freshTask(context)), name, run.number);
  if (message?.state === 'held') return say.held(target);
  if (answered) return say.answered(target);
  if (message?.state === 'noted' && message.id !== run.id) return say.noted(target);
  if (way === 'new') return say.started[run.follows?.relation ?? 'first'](target);
  const how = way === 'brief' ? say.fromBrief[because ?? 'never-started'] : say.how[way];
  return (message ? say.sent : say.continuing)(target, how);
}
