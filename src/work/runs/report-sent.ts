import type { Language } from '../../contract/language';
import type { Sent } from '../../contract/result';
import { DevamError, hasCode } from '../../model/errors';
import type { Message } from '../../model/message';
import type { Run } from '../../model/run';
import { labelOf } from '../../model/title';
import type { WayBack } from '../../model/way-back';
import { outcomePhrases } from '../phrases/outcome-phrases';
import { recordedAgent } from '../projects/agents';
import type { Held } from '../projects/open-project';
import { readRun } from '../reading/run-state';
import { freshTask, whenTask } from '../tasks/with-task';
import type { Work } from '../work';
import { heldWarning } from './held-messages';

/** A run whose keeper has been started or reached. */
export interface Begun {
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
const stumbleMs = 750;

/** Runs `begin` with the task's queue held, sees the agent through its start, and says what came of it. */
export async function reportSent(
  work: Work,
  held: Held,
  language: Language,
  begin: () => Promise<Begun>,
): Promise<Sent> {
  const { project, task } = held;
  const begun = await work.queue.run(task.number, begin).catch((error: unknown) => {
    throw withWhatIsKept(held, error);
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
    await (await work.keepers.of(launch.id)).watchForExit(stumbleMs);
    await whenTask(work, task.number, started, AbortSignal.timeout(startMs));
  }

  const ending = state().session?.ending;
  if (ending?.reason === 'failed') {
    work.notices.skip(held, run);
    throw withWhatIsKept(held, new DevamError('launch-failed', ending.detail ?? 'The agent ended at once.'));
  }
  const taken: Begun = isForgotten(firstTried)
    ? { ...begun, way: 'brief', because: 'provider-forgot' }
    : begun;
  const message = messageId === undefined ? undefined : project.store.get('message', messageId);
  return {
    task: task.number,
    run: run.number,
    agent: run.agent,
    way: taken.way,
    message: message && { id: message.id, state: message.state },
    summary: summaryOf(held, taken, message, language),
    warnings: run.follows && begun.way === 'new' ? [...warnings, ...heldWarning(held, language)] : warnings,
  };
}

function withWhatIsKept({ project: { store }, task }: Held, error: unknown): unknown {
  const taskId = task.id;
  const waits =
    store.count('run', { taskId }) === 0 || store.count('message', { taskId, state: 'queued' }) > 0;
  const mendable = hasCode(error, 'agent-missing', 'launch-failed', 'directory-missing', 'untrusted', 'git');
  if (!(error instanceof DevamError) || !waits || !mendable) return error;
  const kept = `Task #${task.number} and your text are kept: continue it once that is mended.`;
  return new DevamError(error.code, `${error.message} ${kept}`, { cause: error });
}

function summaryOf(
  held: Held,
  { run, way, because, answered }: Begun,
  message: Message | undefined,
  language: Language,
): string {
  const say = outcomePhrases[language];
  const { name } = recordedAgent(held.project.entry(), run.agent);
  const target = say.target(labelOf(freshTask(held)), name, run.number);
  if (message?.state === 'held') return say.held(target);
  if (answered) return say.answered(target);
  if (message?.state === 'noted' && message.id !== run.id) return say.noted(target);
  if (way === 'new') return say.started[run.follows?.relation ?? 'first'](target);
  const how = way === 'brief' ? say.fromBrief[because ?? 'never-started'] : say.how[way];
  return (message ? say.sent : say.continuing)(target, how);
}
