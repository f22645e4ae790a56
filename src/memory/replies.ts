import { cut, oneLine } from '../model/text';
import { isStopWord, piecesOf } from '../routing/task-index';
import { acknowledgingWords, isOrder, replyingWords } from './cues';

/** Enough for a question and four or five options. */
const questionLength = 700;
const optionLength = 160;

/** An agent asks at the end of its answer. */
const endingLength = 3000;

const option = /^\s*(?:#+\s*|[-*]\s+)?\W{0,2}(?:(?:option|seçenek) )?(?:\d{1,2}|[a-z])\W{0,2}[.):]\W{0,2}\s/i;
const bullet = /^[-*•]\s/;

/** "ok", "go on", "tamam devam et". */
export function isAcknowledgement(message: string): boolean {
  return message.length < 80 && piecesOf(message).every((word) => acknowledgingWords.has(word));
}

/**
 * What `reply` answers, if it would mean little without that: the question and the options that the agent's last answer
 * ended with. `lastAnswer` is called only for a message that could be such a reply.
 */
export function questionAnswered(reply: string, lastAnswer: () => string | undefined): string | undefined {
  const opening = reply.slice(0, 200).split(/[.,;:!?\n](?:\s|$)/, 1)[0] ?? '';
  const words = piecesOf(opening);
  const points = words.slice(0, 6).some((word) => replyingWords.has(word)) || namesAnOption(words);
  if (!points && !isAcknowledgement(reply) && (words.length > 6 || (words.length > 2 && isOrder(words))))
    return undefined;

  const { question, options } = endingOf(lastAnswer() ?? '');
  if (isAcknowledgement(reply) && !decidesSomething(question)) return undefined;
  if (!question && !(points && options.length > 1)) return undefined;
  const each = Math.max(
    optionLength / 3,
    Math.min(optionLength, (questionLength - question.length) / options.length),
  );
  return cut(
    [question, ...options.map((line) => oneLine(line, Math.floor(each)))].join(' ').trim(),
    questionLength * 1.5,
  );
}

/** "2", "go with B", "2 olsun". */
function namesAnOption(words: string[]): boolean {
  return (
    words.length <= 5 &&
    words.some((word, at) => /^[1-9b-e]$/.test(word) || (word === 'a' && at === words.length - 1))
  );
}

/** "Shall I go on?" decides nothing. "Shall I drop the old column?" does. */
function decidesSomething(question: string): boolean {
  const asking = /^(?:shall|want|like|anything|else|ready|edeyim|istersen\w*|ister|misin\w*)$/;
  const last = question.split(/[.!] /).findLast((sentence) => sentence.includes('?')) ?? '';
  return piecesOf(last).some(
    (word) => !isStopWord(word) && !acknowledgingWords.has(word) && !asking.test(word),
  );
}

function endingOf(answer: string): { question: string; options: string[] } {
  const lines = answer
    .slice(-endingLength)
    .split('\n')
    .filter((line) => line.trim() !== '');
  const numbered = lines.filter((line) => option.test(line));
  // An answer may have listed what it did before it lists what it offers.
  const first = numbered.findLastIndex((line) => /^\W*(?:\p{L}{3,} )?[1a]\b/iu.test(line));
  const options =
    numbered.length > 1
      ? numbered.slice(Math.max(first, 0))
      : lines.filter((line) => bullet.test(line)).slice(-6);
  const prose = lines.filter((line) => !option.test(line) && !bullet.test(line));
  const asking = prose.slice(-3).findLast((line) => line.includes('?'));
  // Options may also be offered in a sentence, with no list: "Either … or …. Which?"
  const question = asking === undefined ? '' : options.length > 1 ? asking : prose.slice(-2).join(' ');
  const line = oneLine(question, endingLength);
  return { question: line.length > questionLength ? `…${line.slice(-questionLength)}` : line, options };
}

/** What an answer ends by asking, or an empty string. */
export function closingQuestion(answer: string): string {
  return endingOf(answer).question;
}
