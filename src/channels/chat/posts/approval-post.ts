import type { ApprovalSummary } from '../../../contract/summaries';
import type { Language } from '../../../i18n/languages';
import type { Answer, Ask } from '../../../model/approval';
import { oneLine, visible } from '../../../model/text';
import type { Outgoing } from '../memory';
import { approvalPhrases } from '../phrases/approval-phrases';
import { newsPhrases } from '../phrases/news-phrases';
import type { Button, Span } from '../service';

/** About eight messages. Nobody reads more on a phone, and what is not shown whole cannot be allowed. */
const mostShown = 30_000;
/** Chat apps cut a keyboard off at about a hundred buttons. */
const mostOptions = 60;

export function approvalPost(approval: ApprovalSummary, language: Language): Outgoing {
  const say = approvalPhrases[language];
  const { id, task, run, title, project, agentName, ask, directory } = approval;
  const spans: Span[] = [
    { text: oneLine(`${project} #${task} ${title}`, 200), style: 'bold' },
    { text: `\n${newsPhrases[language].run(oneLine(agentName), run)} ${say.wants[ask.kind]}:\n` },
    ...bodyOf(approval, language),
    { text: `\n${say.beforeDirectory} ` },
    { text: directory, style: 'code' },
  ];
  const card = { kind: 'approval' as const, task, approval: id, picked: [] };
  return { spans, buttons: approvalButtons(approval, [], language), about: { task, run }, card };
}

function bodyOf({ ask, command }: ApprovalSummary, language: Language): Span[] {
  const say = approvalPhrases[language];
  if (command.length > mostShown) return [{ text: say.tooLong(command.length) }];
  if (ask.kind !== 'questions') return [{ text: command, style: 'code' }];
  const questions = ask.questions.map(({ text, options }, at) => {
    const lines = options.map(
      ({ label, description }) => `- ${label}${description ? `: ${description}` : ''}`,
    );
    return [ask.questions.length > 1 ? `${at + 1}. ${text}` : text, ...lines].join('\n');
  });
  const elsewhere = fitsButtons(ask) ? [] : [say.notByButtons];
  return [{ text: visible([...questions, ...elsewhere].join('\n\n')) }];
}

export function approvalButtons(
  { ask, command }: ApprovalSummary,
  picked: number[][],
  language: Language,
): Button[][] {
  const say = approvalPhrases[language];
  if (ask.kind === 'terminal') return [];
  const deny = { label: ask.kind === 'questions' ? say.decline : say.deny, data: 'deny' };
  if (command.length > mostShown) return [[deny]];
  if (ask.kind !== 'questions')
    return [[{ label: ask.kind === 'plan' ? say.goAhead : say.allow, data: 'allow' }, deny]];
  if (!fitsButtons(ask)) return [[deny]];
  const options = ask.questions.flatMap(({ options }, question) =>
    options.map(({ label }, option) => {
      const tick = takesOneTap(ask) ? '' : picked[question]?.includes(option) ? '☑ ' : '☐ ';
      const number = ask.questions.length > 1 ? `${question + 1}. ` : '';
      return [{ label: `${tick}${number}${label}`, data: `${question}.${option}` }];
    }),
  );
  return [...options, takesOneTap(ask) ? [deny] : [{ label: say.send, data: 'send' }, deny]];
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
  if (data === 'allow' || data === 'deny') return { decision: data };
  if (ask.kind !== 'questions' || (data !== 'send' && !takesOneTap(ask))) return undefined;
  const choices = ask.questions.map(({ options }, question) =>
    options.filter((_option, at) => picked[question]?.includes(at)).map(({ label }) => label),
  );
  return { decision: 'choose', choices };
}

export function outcomeOf(approval: ApprovalSummary | undefined, language: Language): string {
  const say = approvalPhrases[language];
  if (approval?.state !== 'resolved' || !approval.answered) return say.noLongerAsked;
  const { answer, channel } = approval.answered;
  const place = channel in say.places ? say.places[channel as keyof typeof say.places] : say.here;
  if (answer?.decision === 'choose') return `${say.answered(place)}: ${answer.choices.flat().join(', ')}`;
  return (answer ? { allow: say.allowed, deny: say.denied }[answer.decision] : say.answered)(place);
}

type Questions = Extract<Ask, { kind: 'questions' }>;

function takesOneTap({ questions }: Questions): boolean {
  return questions.length === 1 && !questions[0]?.multiple;
}

function fitsButtons({ questions }: Questions): boolean {
  const counts = questions.map(({ options }) => options.length);
  return !counts.includes(0) && counts.reduce((sum, count) => sum + count, 0) <= mostOptions;
}
