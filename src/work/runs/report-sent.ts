import type { Sent } from '../../contract/result';
import { joined, msg, recorded, type Text, type WithPhrases } from '../../i18n/phrase';
import { DevamError, hasCode } from '../../model/errors';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import type { WayBack } from '../../model/session';
import { labelOf } from '../../model/task';
import { recordedAgent } from '../core/agents';
import type { TaskContext } from '../core/projects';
import { agentNameOf, readRun } from '../core/run-state';
import { freshTask, relatedTo, whenTask } from '../core/task-state';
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
  warnings: Text[];
}

/** An agent that exits at once, or has forgotten a conversation, shows it within this. A slower start goes on unwatched. */
const startMs = 15_000;
/** An agent with no signals never says that it has started. One that refuses its arguments is gone within this. */
const earlyExitMs = 750;

/** Runs `begin` under the task's lock, waits for the agent to start, and says what came of it. */
export async function reportSent(
  work: Work,
  context: TaskContext,
  begin: () => Promise<StartedRun>,
): Promise<WithPhrases<Sent>> {
  const { project, task } = context;
  const started = await work.locks.run(task.number, begin).catch((error: unknown) => {
    throw withWhatIsKept(context, error);
  });
  const { run, messageId, warnings } = started;
  const state = () => readRun(project.store, run);
  const isForgotten = (id = '') => project.store.get('session', id)?.ending?.reason === 'forgotten';
  const firstTried = state().session?.id;
  const isUp = () => state().standing !== 'starting' && !isForgotten(state().session?.id);
  await whenTask(work, task.number, isUp, AbortSignal.timeout(startMs));
  const isShell = recordedAgent(project.entry(), run.agent).takesMessages === 'notes';
  const { launch } = state();
  if (started.way !== 'attach' && !isShell && launch?.activity === 'unknown') {
    await (await work.keepers.of(launch.id)).watchForExit(earlyExitMs);
    await whenTask(work, task.number, isUp, AbortSignal.timeout(startMs));
  }

  const ending = state().session?.ending;
  if (ending?.reason === 'failed') {
    work.notices.skip(context, run);
    throw withWhatIsKept(
      context,
      new DevamError(
        'launch-failed',
        ending.detail ? recorded(ending.detail) : msg`The agent ended at once.`,
      ),
    );
  }
  const outcome: StartedRun = isForgotten(firstTried)
    ? { ...started, way: 'brief', because: 'provider-forgot' }
    : started;
  const message = messageId === undefined ? undefined : project.store.get('message', messageId);
  const related = run.number === 1 && started.way === 'new' ? relatedTo(context) : undefined;
  return {
    task: task.number,
    run: run.number,
    agent: run.agent,
    way: outcome.way,
    message: message && { id: message.id, state: message.state },
    related,
    summary: joined([
      summaryOf(context, outcome, message),
      related && msg`Its agent was told of related work: ${related.map(labelOf).join('; ')}.`,
    ]),
    warnings: run.follows && started.way === 'new' ? [...warnings, ...heldWarning(context)] : warnings,
  };
}

/** Adds to a launch's error that the person's text is kept, when it is. */
function withWhatIsKept({ project: { store }, task }: TaskContext, error: unknown): unknown {
  const taskId = task.id;
  const waits =
    store.count('run', { taskId }) === 0 || store.count('message', { taskId, state: 'queued' }) > 0;
  const mendable = hasCode(error, 'agent-missing', 'launch-failed', 'directory-missing', 'untrusted', 'git');
  if (!(error instanceof DevamError) || !waits || !mendable) return error;
  const kept = msg`Task #${task.number} and your text are kept: continue it once that is mended.`;
  return new DevamError(error.code, joined([error.text, kept]), { cause: error });
}

function summaryOf(
  context: TaskContext,
  { run, way, because, answered }: StartedRun,
  message: Message | undefined,
): Text {
  const target = msg`${labelOf(freshTask(context))} · ${agentNameOf(context, run)} (run ${run.number})`;
  if (message?.state === 'held') return msg`Not sent: the message is held under ${target}.`;
  if (answered) return msg`Answered the question of ${target}.`;
  if (message?.state === 'noted' && message.id !== run.id) return msg`Noted under ${target}.`;
  if (way === 'new')
    return {
      first: msg`Started ${target}.`,
      review: msg`Started a read-only review of ${target}.`,
      handoff: msg`Handed over ${target}.`,
      retry: msg`Started a new attempt at ${target}.`,
      rival: msg`Started another attempt at ${target}.`,
    }[run.follows?.relation ?? 'first'];
  const how = {
    attach: msg`same session`,
    resume: msg`conversation resumed`,
    'never-started': msg`new conversation from the brief, as the last one had not begun`,
    'provider-forgot': msg`new conversation from the brief, as the old one is gone`,
    'agent-cannot-resume': msg`new conversation from the brief, as the old one cannot be resumed`,
  }[way === 'brief' ? (because ?? 'never-started') : way];
  return message ? msg`Sent to ${target}: ${how}.` : msg`Continuing ${target}: ${how}.`;
}
