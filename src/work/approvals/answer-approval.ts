import { isDeepStrictEqual } from 'node:util';
import type { Answer, Approval, Ask } from '../../model/approval';
import { DevamError } from '../../model/errors';
import { put } from '../../store/change';
import { whenTask } from '../tasks/with-task';
import type { Operation, Work } from '../work';
import { summariseApproval } from './list-approvals';

/** How long a caller waits to hear that the agent took the answer. After it, the answer stands as sent. */
const takenWithinMs = 10_000;

export const answerApproval: Operation<'approval.answer'> = async (
  work,
  { approval: id, answer },
  { caller },
) => {
  const { project, approval } = await findApproval(work, id);
  const current = () => project.store.get('approval', id) ?? approval;
  const { task } = summariseApproval(project, approval);
  checkStillAsked(approval, answer);
  checkFits(approval.ask, answer);

  if (approval.state === 'pending') {
    const answered = { answer, channel: caller.channel, by: caller.name, at: work.setting.now() };
    project.commit({ number: task }, [put('approval', { ...approval, state: 'answer-sent', answered })]);
  }
  const failure = await work.keepers
    .of(approval.launchId)
    .then((keeper) => keeper.answer(id, answer))
    .catch((error: unknown) => error as Error);
  // A failed send may have lost to the terminal, whose answer is then on its way.
  const settled = () => current().state !== 'answer-sent';
  await whenTask(work, task, settled, AbortSignal.timeout(failure ? takenWithinMs / 10 : takenWithinMs));

  const outcome = current();
  if (failure && outcome.state === 'answer-sent') {
    if (approval.state === 'pending') project.commit({ number: task }, [put('approval', approval)]);
    throw failure;
  }
  const taken = outcome.state === 'resolved' && outcome.answered?.channel !== 'terminal';
  if (!taken && outcome.state !== 'answer-sent') throw tooLate(outcome);
  return summariseApproval(project, outcome);
};

async function findApproval(work: Work, id: string) {
  for (const project of await work.projects.all()) {
    const approval = project.store.get('approval', id);
    if (approval) return { project, approval };
  }
  throw new DevamError('not-found', `There is no approval ${id}. \`devam approvals\` lists those that wait.`);
}

/** The first answer wins. Only the same answer may be sent again, in case it was lost on its way. */
function checkStillAsked(approval: Approval, answer: Answer): void {
  const repeated = approval.state === 'answer-sent' && isDeepStrictEqual(approval.answered?.answer, answer);
  if (approval.state !== 'pending' && !repeated) throw tooLate(approval);
}

function tooLate({ state, answered }: Approval): DevamError {
  const where = answered && (answered.by ? `${answered.channel}, ${answered.by}` : answered.channel);
  const cause =
    state === 'expired' || !where ? 'the agent stopped asking' : `it was already answered (${where})`;
  return new DevamError('conflict', `That request has expired: ${cause}. Your answer was not applied.`);
}

function checkFits(ask: Ask, answer: Answer): void {
  const refuse = (message: string) => new DevamError('bad-input', message);
  if (ask.kind === 'terminal')
    throw new DevamError('refused', "Only the agent's own terminal can answer this one.");
  if (answer.decision === 'deny') return;
  if (ask.kind !== 'questions') {
    if (answer.decision === 'choose') throw refuse('This request has no options. Allow it or deny it.');
    return;
  }
  if (answer.decision !== 'choose' || answer.choices.length !== ask.questions.length) {
    throw refuse('This is a question. Choose an answer for each of its parts, or deny it.');
  }
  ask.questions.forEach(({ text, options, multiple }, at) => {
    const chosen = answer.choices[at] ?? [];
    const offered = (label: string) =>
      options.length === 0 || options.some((option) => option.label === label);
    if (chosen.length === 0 || (chosen.length > 1 && !multiple) || !chosen.every(offered)) {
      throw refuse(
        `"${text}" takes ${multiple ? 'any' : 'one'} of: ${options.map(({ label }) => label).join(', ')}.`,
      );
    }
  });
}
