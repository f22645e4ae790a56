import { answerPlace, askHeadings } from '../../../contract/descriptions';
import type { ApprovalSummary } from '../../../contract/summaries';
import type { Translator } from '../../../i18n/phrase';
import { choicesOf, type Answer, type Ask } from '../../../model/approval';
import { oneLine, visible } from '../../../model/text';
import type { Channel } from '../../../model/values';
import type { Button, Span } from '../service';
import type { Outgoing } from '../state';

/** About eight messages. Nobody reads more on a phone, and what is not shown whole cannot be allowed. */
const maxShown = 30_000;
/** Chat apps cut a keyboard off at about a hundred buttons. */
const maxOptions = 60;

export function approvalPost(approval: ApprovalSummary, t: Translator): Outgoing {
  const { id, task, run, title, project, agentName, ask, directory } = approval;
  const spans: Span[] = [
    { text: oneLine(`${project} #${task} ${title}`, 200), style: 'bold' },
    { text: `\n${t(askHeadings[ask.kind](t`${oneLine(agentName)} (run ${run})`))}:\n` },
    ...bodyOf(approval, t),
    { text: `\n${t`Directory:`} ` },
    { text: directory, style: 'code' },
    {
      text: visible(
        notesOn(ask, t)
          .map((note) => `\n\n${note}`)
          .join(''),
      ),
    },
  ];
  const card = { kind: 'approval' as const, task, approval: id, picked: [] };
  return { spans, buttons: approvalButtons(approval, [], t), about: { task, run }, card };
}

/** A button shows only the start of its label, and a rule must be read whole. */
function notesOn(ask: Ask, t: Translator): string[] {
  const always = choicesOf(ask)
    .filter(isAlways)
    .map(({ label }) => `${t`Always`}: ${t(label)}`);
  return ask.kind === 'plan' ? [t`Reply to send the plan back with your words.`, ...always] : always;
}

const isAlways = ({ answer }: ReturnType<typeof choicesOf>[number]) => answer.choice === 'always';

function bodyOf({ ask, command }: ApprovalSummary, t: Translator): Span[] {
  if (command.length > maxShown)
    return [
      {
        text: t`It has ${command.length} characters, too many to show here. Allow it at the desk, or deny it.`,
      },
    ];
  if (ask.kind !== 'questions') return [{ text: command, style: 'code' }];
  const questions = ask.questions.map(({ text, options }, at) => {
    const lines = options.map(
      ({ label, description }) => `- ${label}${description ? `: ${description}` : ''}`,
    );
    return [ask.questions.length > 1 ? `${at + 1}. ${text}` : text, ...lines].join('\n');
  });
  const elsewhere = fitsButtons(ask) ? [] : [t`Buttons cannot answer this. Write your answer, or decline.`];
  return [{ text: visible([...questions, ...elsewhere].join('\n\n')) }];
}

export function approvalButtons(
  { ask, command }: ApprovalSummary,
  picked: number[][],
  t: Translator,
): Button[][] {
  const choices = choicesOf(ask)
    .filter(({ answer }) => answer.decision === 'deny' || command.length <= maxShown)
    .map((choice) => ({
      label: isAlways(choice) ? t`Always` : t(choice.label),
      data: dataOf(choice.answer),
    }));
  if (ask.kind !== 'questions' || command.length > maxShown || !fitsButtons(ask))
    return [choices.slice(0, 2), choices.slice(2)].filter((row) => row.length > 0);
  const options = ask.questions.flatMap(({ options }, question) =>
    options.map(({ label }, option) => {
      const tick = takesOneTap(ask) ? '' : picked[question]?.includes(option) ? '☑ ' : '☐ ';
      const number = ask.questions.length > 1 ? `${question + 1}. ` : '';
      return [{ label: `${tick}${number}${label}`, data: `${question}.${option}` }];
    }),
  );
  return [...options, takesOneTap(ask) ? choices : [{ label: t`Send`, data: 'send' }, ...choices]];
}

function dataOf({ decision, choice }: Exclude<Answer, { decision: 'choose' }>): string {
  return choice === undefined ? decision : `${decision}:${choice}`;
}

/** What is ticked after a tap on the button with `data`. */
export function pick(ask: Ask, picked: number[][], data: string): number[][] {
  const [question, option] = data.split('.').map(Number);
  if (ask.kind !== 'questions' || option === undefined) return picked;
  return ask.questions.map(({ multiple }, at) => {
    const before = picked[at] ?? [];
    if (at !== question) return before;
    if (!multiple) return [option];
    return before.includes(option) ? before.filter((each) => each !== option) : [...before, option];
  });
}

/** The answer that a tap gives. Nothing, when it only ticks an option. */
export function answerFrom(ask: Ask, picked: number[][], data: string): Answer | undefined {
  const chosen = choicesOf(ask).find(({ answer }) => dataOf(answer) === data);
  if (chosen) return chosen.answer;
  if (ask.kind !== 'questions' || (data !== 'send' && !takesOneTap(ask))) return undefined;
  const choices = ask.questions.map(({ options }, question) =>
    options.filter((_option, at) => picked[question]?.includes(at)).map(({ label }) => label),
  );
  return { decision: 'choose', choices };
}

export function outcomeOf(
  approval: ApprovalSummary | undefined,
  { t, serviceId }: { t: Translator; serviceId: Channel },
): string {
  if (approval?.state !== 'resolved' || !approval.answered) return t`No longer asked`;
  const { answer, channel } = approval.answered;
  if (approval.answered.rule) return t`Allowed by a rule`;
  const place = channel === serviceId ? t`here` : t(answerPlace(channel));
  if (answer?.decision === 'allow') return t`Allowed ${place}`;
  if (answer?.decision === 'deny') return t`Denied ${place}`;
  return answer ? `${t`Answered ${place}`}: ${answer.choices.flat().join(', ')}` : t`Answered ${place}`;
}

type Questions = Extract<Ask, { kind: 'questions' }>;

function takesOneTap({ questions }: Questions): boolean {
  return questions.length === 1 && !questions[0]?.multiple;
}

function fitsButtons({ questions }: Questions): boolean {
  const counts = questions.map(({ options }) => options.length);
  return !counts.includes(0) && counts.reduce((sum, count) => sum + count, 0) <= maxOptions;
}
