import { oneLine } from '../model/text';
import { isStopWord, piecesOf } from '../routing/task-index';
import { cueWords, isOrder } from './cues';
import { termsOf } from './select';

/** In characters. An agent asks at the end of its answer, so only that is read. */
const most = { ending: 3000, question: 300, options: 700, option: 200 };

const numberedItem =
  /^\s*(?:#+\s*|[-*]\s+)?\W{0,2}(?:\p{L}{6,8} )?(?:\d{1,2}|[a-z])\W{0,2}(?:[.):]|\s[-–—])\W{0,2}\s/iu;
const firstItem = /^\W*(?:\p{L}{6,8} )?[1a]\b/iu;
const bulletItem = /^[-*•]\s/;

/** "ok", "go on", "tamam devam et". */
export function isAcknowledgement(message: string): boolean {
  return message.length < 80 && piecesOf(message).every((word) => cueWords.acknowledging.has(word));
}

/**
 * What `reply` answers, if it would mean little without that: the question or the options that the agent's last answer
 * ended with. `lastAnswer` is called only for a message that could be such a reply.
 */
export function questionAnswered(reply: string, lastAnswer: () => string | undefined): string | undefined {
  const opening = piecesOf(reply.slice(0, 200).split(/[.,;:!?](?:\s|$)|\n/, 1)[0] ?? '');
  const choosesOption =
    opening.slice(0, 6).some((word) => cueWords.choosing.has(word)) || namesAnOption(opening);
  const acknowledges = opening.every((word) => cueWords.acknowledging.has(word)) && isAcknowledgement(reply);
  const saysYesOrNo = acknowledges || cueWords.yesOrNo.has(opening[0] ?? '');
  const isFragment = opening.length <= 2 || (opening.length <= 6 && !isOrder(opening));
  if (!choosesOption && !saysYesOrNo && !isFragment) return undefined;

  const answer = lastAnswer() ?? '';
  const question = closingQuestion(answer);
  if (!question && !choosesOption) return undefined;
  const options = optionsIn(answer);
  if (choosesOption && options) return `${question} ${options}`.trim();
  if (!question) return undefined;
  // With no list, the options are in the sentences before the question.
  if (choosesOption) return endOf(answer, most.options);
  if (saysYesOrNo) return question;
  const offered = new Set(termsOf(piecesOf(`${question} ${options ?? ''}`)));
  const picksFromIt = termsOf(opening).some((term) => offered.has(term));
  if (!picksFromIt && piecesOf(reply.slice(0, 200)).length > 4) return undefined;
  return picksFromIt && options ? `${question} ${options}` : question;
}

/** What an answer ends by asking, or an empty string. "Shall I go on?" asks for no decision, and does not count. */
export function closingQuestion(answer: string): string {
  const prose = linesAtEnd(answer).filter((line) => !numberedItem.test(line) && !bulletItem.test(line));
  const line = prose.slice(-3).findLast((each) => each.includes('?')) ?? '';
  const asking = line.split(/(?<=[.!?])\s/).filter((sentence) => sentence.includes('?'));
  const isEmptyWord = (word: string) =>
    !cueWords.whichOne.has(word) &&
    (isStopWord(word) || cueWords.acknowledging.has(word) || cueWords.offering.has(word));
  return piecesOf(asking.join(' ')).every(isEmptyWord) ? '' : endOf(line, most.question);
}

/** "2", "go with B", "2 olsun". */
function namesAnOption(words: string[]): boolean {
  const isLabel = (word: string, at: number) =>
    /^[1-9b-e]$/.test(word) || (word === 'a' && at === words.length - 1);
  return words.length <= 4 && words.some(isLabel);
}

/** The last list in an answer, which may first have listed what it did. */
function optionsIn(answer: string): string | undefined {
  const lines = linesAtEnd(answer);
  const numbered = lines.filter((line) => numberedItem.test(line));
  const bullets = lines.slice(-8).filter((line) => bulletItem.test(line));
  const items =
    numbered.length > 1
      ? numbered.slice(
          Math.max(
            0,
            numbered.findLastIndex((line) => firstItem.test(line)),
          ),
        )
      : bullets;
  const length = Math.min(most.option, Math.floor(most.options / items.length));
  return items.length > 1 ? items.map((item) => oneLine(item, length)).join(' ') : undefined;
}

function linesAtEnd(answer: string): string[] {
  return answer
    .slice(-most.ending)
    .split('\n')
    .filter((line) => line.trim() !== '');
}

function endOf(text: string, length: number): string {
  const line = oneLine(text.slice(-most.ending), most.ending);
  return line.length > length ? `…${line.slice(-length)}` : line;
}
