import { answerPlace } from '../../contract/descriptions';
import type { Caller } from '../../contract/operations/callers';
import type { ApprovalSummary } from '../../contract/summaries';
import { joined, msg, type Text } from '../../i18n/phrase';
import { choicesOf, isSameAnswer, type Answer, type Approval, type Ask } from '../../model/approval';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import { put } from '../../store/change';
import type { OpenProject } from '../core/projects';
import { whenTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { summariseApproval } from './list-approvals';
import { ruleFor } from './approval-rules';

/** How long a caller waits to hear that the agent took the answer. After it, the answer stands as sent. */
const takenWithinMs = 10_000;

export const answerApproval: Operation<'approval.answer'> = async (work, { approval, answer }, { caller }) =>
  sendAnswer(work, await findApproval(work, approval), answer, caller);

/**
 * Gives `text` as the answer to each part of the question that `run` waits on, or sends its waiting plan back with it.
 * Resolves to `undefined`, with nothing sent, when neither waits or the caller is an agent. Words never allow anything.
 */
export async function answerQuestionWithText(
  work: Work,
  project: OpenProject,
  { run, text }: { run: Run; text: string },
  caller: Caller,
): Promise<ApprovalSummary | undefined> {
  const approval = project.store
    .find('approval', { state: 'pending' })
    .find(({ runId, ask }) => runId === run.id && (ask.kind === 'questions' || ask.kind === 'plan'));
  if (!approval || caller.insideRun || text.trim() === '') return undefined;
  const { ask } = approval;
  const answer: Answer =
    ask.kind === 'questions'
      ? { decision: 'choose', choices: ask.questions.map(() => [text]), freeText: true }
      : { decision: 'deny', reason: text };
  return sendAnswer(work, { project, approval }, answer, caller);
}

/** Allows each of a task's waiting requests that one of its rules covers. They stand as sent before this returns. */
export async function applyRules(work: Work, project: OpenProject, taskId: string): Promise<void> {
  const sends = project.store.find('approval', { taskId, state: 'pending' }).flatMap((approval) => {
    const rule = ruleFor(project, approval);
    if (!rule) return [];
    const { channel, by: name } = rule.answered;
    return sendAnswer(
      work,
      { project, approval },
      { decision: 'allow' },
      { channel, name, rule: rule.approval.id },
    );
  });
  await Promise.all(sends);
}

/** The first answer wins. Only the same answer may be sent again, in case it was lost on its way. */
async function sendAnswer(
  work: Work,
  { project, approval }: { project: OpenProject; approval: Approval },
  answer: Answer,
  { channel, name, rule }: Pick<Caller, 'channel' | 'name'> & { rule?: string },
): Promise<ApprovalSummary> {
  const { task } = summariseApproval(project, approval);
  const current = () => project.store.get('approval', approval.id) ?? approval;
  const update = (fields: Partial<Approval>) =>
    project.commit({ number: task }, [put('approval', { ...current(), ...fields })]);
  const isSending = () => current().state === 'answer-sent';
  const isOurs = () => isSameAnswer(current().answered?.answer, answer);
  const untilSettled = (ms: number) => whenTask(work, task, () => !isSending(), AbortSignal.timeout(ms));

  // Another answer is on its way. It may yet fail, or lose to the terminal.
  if (isSending() && !isOurs()) await untilSettled(takenWithinMs);
  const isFirst = current().state === 'pending';
  if (!isFirst && !(isSending() && isOurs())) throw tooLate(current());
  checkFits(approval.ask, answer);

  const answered = { answer, channel, by: name, rule, at: work.options.now() };
  if (isFirst) update({ state: 'answer-sent', answered });
  const failure = await work.keepers
    .of(approval.launchId)
    .then((keeper) => keeper.answer(approval.id, answer))
    .catch((error: unknown) => error as Error);
  // A failed send may have lost to another answer, news of which is then on its way.
  await untilSettled(failure ? takenWithinMs / 10 : takenWithinMs);

  if (failure && isSending()) {
    const failedSends = [...(current().failedSends ?? []), answered];
    if (isFirst) update({ state: 'pending', answered: undefined, failedSends });
    throw failure;
  }
  const outcome = current();
  if (!isOurs() || outcome.answered?.channel === 'terminal')
    throw failure && outcome.state === 'pending' ? failure : tooLate(outcome);
  return summariseApproval(project, outcome);
}

async function findApproval(work: Work, id: string) {
  for (const project of await work.projects.all()) {
    const approval = project.store.get('approval', id);
    if (approval) return { project, approval };
  }
  throw new DevamError(
    'not-found',
    msg`There is no approval ${id}. \`devam approvals\` lists those that wait.`,
  );
}

function checkFits(ask: Ask, answer: Answer): void {
  const refuse = (message: Text) => new DevamError('bad-input', message);
  if (ask.kind === 'terminal')
    throw new DevamError('refused', msg`Only the agent's own terminal can answer this one.`);
  if (ask.kind !== 'questions' || answer.decision === 'deny') {
    if (answer.decision === 'choose') throw refuse(msg`This request has no options. Allow it or deny it.`);
    const isOffered = choicesOf(ask).some(
      (each) => each.answer.decision === answer.decision && each.answer.choice === answer.choice,
    );
    if (!isOffered) throw refuse(msg`The agent does not offer that answer.`);
    return;
  }
  if (answer.decision !== 'choose' || answer.choices.length !== ask.questions.length)
    throw refuse(msg`This is a question. Choose an answer for each of its parts, or deny it.`);
  ask.questions.forEach(({ text, options, multiple }, at) => {
    const chosen = answer.choices[at] ?? [];
    const labels = options.map(({ label }) => label);
    const fits = (label: string) =>
      answer.freeText || labels.length === 0 ? label.trim() !== '' : labels.includes(label);
    if (chosen.length > 0 && (multiple || chosen.length === 1) && chosen.every(fits)) return;
    const list = labels.join(', ');
    throw refuse(multiple ? msg`"${text}" takes any of: ${list}.` : msg`"${text}" takes one of: ${list}.`);
  });
}

/** Tells whoever answered second what became of the request, and where. */
function tooLate({ state, answered }: Approval): DevamError {
  if (!answered)
    return new DevamError(
      'conflict',
      msg`That request has expired: the agent stopped asking. Your answer was not applied.`,
    );
  const { channel, by, answer } = answered;
  const place = answered.rule
    ? msg`by one of this task's rules`
    : by
      ? joined([answerPlace(channel), `(${by})`])
      : answerPlace(channel);
  const outcomes = {
    allow: msg`Already allowed ${place}. Your answer was not applied.`,
    deny: msg`Already denied ${place}. Your answer was not applied.`,
    choose: msg`Already answered ${place}. Your answer was not applied.`,
    sent: msg`Another answer was given ${place}, and the agent has not taken it yet. Yours was not applied.`,
  };
  // Until the agent has taken an answer, its terminal may still give another.
  return new DevamError('conflict', outcomes[state === 'resolved' ? (answer?.decision ?? 'choose') : 'sent']);
}
