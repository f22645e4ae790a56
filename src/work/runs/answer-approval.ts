import type { Caller } from '../../contract/operations/callers';
import { ChatServiceId, chatServiceName } from '../../contract/operations/chat';
import type { ApprovalSummary } from '../../contract/summaries';
import type { Language } from '../../i18n/languages';
import { isSameAnswer, type Answer, type Approval, type Ask } from '../../model/approval';
import { DevamError } from '../../model/errors';
import type { Run } from '../../model/run';
import type { Channel } from '../../model/values';
import { put } from '../../store/change';
import type { OpenProject } from '../core/projects';
import { whenTask } from '../core/task-state';
import type { Operation, Work } from '../core/work';
import { summariseApproval } from './list-approvals';

/** How long a caller waits to hear that the agent took the answer. After it, the answer stands as sent. */
const takenWithinMs = 10_000;

export const answerApproval: Operation<'approval.answer'> = async (work, { approval, answer }, { caller }) =>
  sendAnswer(work, await findApproval(work, approval), answer, caller);

/**
 * Gives `text` as the answer to the question that `run` waits on, for each of its parts. Resolves to `undefined`, with
 * nothing sent, when no question waits or the caller is an agent. Words never answer a request for permission.
 */
export async function answerQuestionWithText(
  work: Work,
  project: OpenProject,
  { run, text }: { run: Run; text: string },
  caller: Caller,
): Promise<ApprovalSummary | undefined> {
  const approval = project.store
    .find('approval', { state: 'pending' })
    .find(({ runId, ask }) => runId === run.id && ask.kind === 'questions');
  if (approval?.ask.kind !== 'questions' || caller.insideRun || text.trim() === '') return undefined;
  const choices = approval.ask.questions.map(() => [text]);
  return sendAnswer(work, { project, approval }, { decision: 'choose', choices, freeText: true }, caller);
}

/** The first answer wins. Only the same answer may be sent again, in case it was lost on its way. */
async function sendAnswer(
  work: Work,
  { project, approval }: { project: OpenProject; approval: Approval },
  answer: Answer,
  caller: Caller,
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
  if (!isFirst && !(isSending() && isOurs())) throw tooLate(current(), caller.language);
  checkFits(approval.ask, answer);

  const answered = { answer, channel: caller.channel, by: caller.name, at: work.options.now() };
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
    throw failure && outcome.state === 'pending' ? failure : tooLate(outcome, caller.language);
  return summariseApproval(project, outcome);
}

async function findApproval(work: Work, id: string) {
  for (const project of await work.projects.all()) {
    const approval = project.store.get('approval', id);
    if (approval) return { project, approval };
  }
  throw new DevamError('not-found', `There is no approval ${id}. \`devam approvals\` lists those that wait.`);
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
      answer.freeText || options.length === 0
        ? label.trim() !== ''
        : options.some((option) => option.label === label);
    if (chosen.length === 0 || (chosen.length > 1 && !multiple) || !chosen.every(offered)) {
      throw refuse(
        `"${text}" takes ${multiple ? 'any' : 'one'} of: ${options.map(({ label }) => label).join(', ')}.`,
      );
    }
  });
}

/** Tells whoever answered second what became of the request, and where. */
function tooLate({ state, answered }: Approval, language: Language): DevamError {
  const say = phrases[language];
  if (!answered) return new DevamError('conflict', `${say.expired} ${say.notApplied}`);
  const { channel, by } = answered;
  const where = isChat(channel) ? say.inChat(chatServiceName(channel)) : say.places[channel];
  const place = by ? `${where} (${by})` : where;
  // Until the agent has taken an answer, its terminal may still give another.
  const outcome = state === 'resolved' ? say[answered.answer?.decision ?? 'choose'] : say.sent;
  return new DevamError('conflict', `${outcome(place)} ${say.notApplied}`);
}

const isChat = (channel: Channel): channel is ChatServiceId => ChatServiceId.safeParse(channel).success;

type Phrases = Record<Answer['decision'] | 'sent', (place: string) => string> & {
  places: Record<Exclude<Channel, ChatServiceId>, string>;
  inChat: (service: string) => string;
  expired: string;
  notApplied: string;
};

const phrases: Record<Language, Phrases> = {
  en: {
    allow: (place) => `Already allowed ${place}.`,
    deny: (place) => `Already denied ${place}.`,
    choose: (place) => `Already answered ${place}.`,
    sent: (place) => `Another answer was given ${place}, and the agent has not taken it yet.`,
    places: {
      editor: 'in the editor',
      cli: 'on the command line',
      terminal: "in the agent's terminal",
      web: 'on the web page',
      mcp: 'through MCP',
    },
    inChat: (service) => `in ${service}`,
    expired: 'That request has expired: the agent stopped asking.',
    notApplied: 'Your answer was not applied.',
  },
  tr: {
    allow: (place) => `${place} zaten izin verildi.`,
    deny: (place) => `${place} zaten reddedildi.`,
    choose: (place) => `${place} zaten yanıtlandı.`,
    sent: (place) => `${place} başka bir yanıt verildi; ajan henüz almadı.`,
    places: {
      editor: 'Düzenleyicide',
      cli: 'Komut satırında',
      terminal: 'Ajanın terminalinde',
      web: 'Web sayfasında',
      mcp: 'MCP üzerinden',
    },
    inChat: (service) => `${service} sohbetinde`,
    expired: 'Bu istek artık geçerli değil: ajan sormayı bıraktı.',
    notApplied: 'Yanıtınız uygulanmadı.',
  },
};
