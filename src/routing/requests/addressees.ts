import { resolve, type Mention, type Target } from '../finder/find-tasks';
import { lookUp, type Hit } from '../finder/look-up';
import { shareOfTitle, workedOnBy } from '../finder/rank';
import { tags, type Language } from '../languages/language';
import { isStopWord, piecesOf, type RoutingContext } from '../task-index';
import { clausesOf, has, is, isGlue, wordsIn, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';

/** One guess at which task a sentence is about, and at the words that say so. */
export interface Addressee {
  /** `focus` has no words. `author`, `period` and `pick` are "Codex's", "yesterday's" and "the last". */
  by: 'focus' | 'name' | 'number' | 'author' | 'period' | 'pick';
  words: Mark[];
  target: Target;
  /** What speaks for and against it, for the model to weigh. */
  evidence: string[];
}

type Hits = Map<Mark, ReadonlyMap<number, Hit>>;

const mostNames = 12;

type Addressees = [Addressee, ...Addressee[]];

/** Set phrases, the model and the cuts all ask about the same sentence. */
const foundIn = new WeakMap<Sentence, { context: RoutingContext; addressees: Addressees }>();

/** Every way in which a sentence could point at a task. The first is the focus. */
export function addresseesIn(sentence: Sentence, context: RoutingContext): Addressees {
  const known = foundIn.get(sentence);
  const addressees = known?.context === context ? known.addressees : findAddressees(sentence, context);
  foundIn.set(sentence, { context, addressees });
  return addressees;
}

function findAddressees(sentence: Sentence, context: RoutingContext): Addressees {
  const { marks, language } = sentence;
  const noun = has(marks, 'task') ? 'task' : has(marks, 'thing') ? 'thing' : undefined;
  const period = marks.find((mark) => mark.period)?.period;
  const guess = (by: Addressee['by'], words: Mark[], mention: Mention): Addressee => {
    return { by, words, target: resolve({ noun, ...mention }, context, language), evidence: [] };
  };

  const described = marks.flatMap((mark, at) => {
    const isCalledTask = is(marks[at - 1], 'task') || is(marks[at + 1], 'task');
    const isNumber =
      /^[^-.]?\d/.test(sentence.text.slice(Math.max(0, mark.start - 1), mark.end)) &&
      is(mark, 'number') &&
      context.tasks.cards.has(mark.value ?? NaN) &&
      !isCount(marks[at - 1], marks[at + 1], language);
    if (is(mark, 'taskNumber') || isNumber || (isCalledTask && is(mark, 'number')))
      return guess('number', [mark], { number: mark.value });
    if (mark.agent) return guess('author', [mark], { author: mark.agent, period });
    const dated = mark.period && guess('period', [mark], { period });
    // In "resume from yesterday's backup", no task is missing.
    if (dated) return noun || dated.target.candidates.length > 0 ? dated : [];
    const pick = (['failed', 'previous', 'latest'] as const).find((tag) => is(mark, tag));
    return pick ? guess('pick', [mark], { pick }) : [];
  });

  const hits = hitsIn(sentence, context);
  const guesses = namesIn(marks, hits).map((words) => {
    const others = marks.filter((mark) => !words.includes(mark));
    return guess('name', words, {
      name: sentence.text.slice(words[0]?.start, words.at(-1)?.end).slice(0, 600),
      period: others.find((mark) => mark.period)?.period,
      author: others.find(({ form }) => form === 'of')?.agent,
    });
  });
  // Words that are in no title, or that any sentence could hold ("review", "the tests"), need more to make them a name.
  const named = guesses.filter(({ words, target }) => {
    const { match } = target;
    if (guesses.some((other) => outdoes(other, { words, target }))) return false;
    const [from, to] = [marks.indexOf(words[0] as Mark), marks.indexOf(words.at(-1) as Mark)];
    if (is(marks[to + 1], 'task', 'thing', 'theAgent')) return true;
    // In "close 1", the number is a task's own, whichever other task has it among its words.
    if (described.some((other) => other.by === 'number' && words.every((mark) => other.words.includes(mark))))
      return false;
    const isPointedAt =
      is(marks[from - 1], 'resume', 'goTo', 'tell') || (from === 0 && marks[to + 1]?.text === ':');
    if (!words.some(isContent) && words.length < 2) return isPointedAt && match?.inTitle;
    const clause = clausesOf(marks).find((each) => words.some((mark) => each.includes(mark))) ?? [];
    if (context.focus === undefined || has(clause, 'resume', 'status', 'which')) return true;
    if (has(clause, 'goTo') && (match?.inTitle || words.length > 1)) return true;
    if (words.some((mark) => isContent(mark) && !is(mark, 'generic', 'common', 'widget')))
      return noun === 'task' || match?.inTitle;
    const isAllThereIs = marks.every(
      (mark) => words.includes(mark) || !isContent(mark) || is(mark, 'mistake', 'message', 'pending'),
    );
    const isAsked = has(marks, 'why', 'failed', 'mistake', 'close', 'finished', 'retry', 'review', 'give');
    return match?.inTitle && (isPointedAt || match.inTitle > 1 || (isAllThereIs && isAsked));
  });
  for (const each of named) each.evidence = evidenceFor(each, named, hits, context);
  // In "what gemini did on the catalog", the name says which of Gemini's tasks.
  const isNarrowed = ({ words: [first], target }: Addressee) =>
    first?.agent !== undefined &&
    named.some(
      ({ target: { task, match } }) =>
        task !== target.task && match?.inTitle && workedOnBy(match.card, first.agent ?? ''),
    );
  return [
    guess('focus', [], {}),
    ...described.filter((each) => !isNarrowed(each)).slice(0, mostNames),
    ...named,
  ];
}

/** Where one task has all of "quick xml advisories", "xml advisories" names no other. */
function outdoes({ words, target }: Addressee, part: Pick<Addressee, 'words' | 'target'>): boolean {
  const { covered = 0, inTitle = 0, held = 0 } = target.match ?? {};
  const isBetter = covered > 0.99 && inTitle > 0 && held > (part.target.match?.held ?? Infinity);
  const isAnother = target.task !== undefined && target.task !== part.target.task;
  return isBetter && isAnother && part.words.every((mark) => words.includes(mark));
}

/** In "step 4" and "it takes 8 seconds", a neighbour says what is numbered. */
function isCount(before: Mark | undefined, after: Mark | undefined, { head }: Language): boolean {
  if (
    !before ||
    head === 'last' ||
    isGlue(before) ||
    is(before, 'number', 'mistake', 'goTo', 'start', 'close', 'mark')
  )
    return false;
  return isContent(before) || (after !== undefined && isContent(after));
}

const alsoInNames = tags(
  'generic common widget product content value literal number pending everyone mistake message choose setting',
);

/** Whether a word is none of Devam's, and so belongs to a task's name or is meant for an agent. */
export function isContent(mark: Mark): boolean {
  const isGuessed =
    mark.tags.size === 1 && is(mark, 'statement', 'condition', 'wish') && mark.text.length > 6;
  return !isStopWord(mark.text) && (isGuessed || [...mark.tags].every((tag) => alsoInNames.has(tag)));
}

/** After an article, even filler may belong to a name: "the quick view task". */
const isNameWord = (mark: Mark, before: Mark | undefined) =>
  !isGlue(mark) || (is(mark, 'filler') && is(before, 'article'));

/** For each word that could be part of a name, the tasks that hold it. */
function hitsIn({ marks, text, language }: Sentence, { tasks }: RoutingContext): Hits {
  const words = marks.filter(
    (mark, at) =>
      isNameWord(mark, marks[at - 1]) && !is(mark, 'task', 'pointer', 'period', 'agent', 'taskNumber'),
  );
  return new Map(
    words.map((mark): [Mark, ReadonlyMap<number, Hit>] => {
      const pieces = piecesOf(text.slice(mark.start, Math.min(mark.end, mark.start + 80))).filter(
        (word) => !isStopWord(word),
      );
      const found = pieces.slice(0, 3).map((word) => lookUp(word, tasks, language));
      if (found.length === 1 && found[0]) return [mark, found[0]];
      const all = found.flatMap((each) => [...each]);
      return [mark, new Map([...all, ...all.filter(([, hit]) => hit.inTitle)])];
    }),
  );
}

/** The stretches of words that could be a task's name: what runs along one title, and what Devam's own words enclose. */
function namesIn(marks: Mark[], hits: Hits): Mark[][] {
  const stretches = [...alongTitles(marks, hits)];
  for (const clause of [...clausesOf(marks), marks].filter((each) => each.length <= 16)) {
    const runs: Mark[][] = [[]];
    for (const mark of clause) {
      if (isContent(mark) || isGlue(mark)) runs.at(-1)?.push(mark);
      else runs.push([]);
    }
    const verb = clause.findIndex((mark) => is(mark, 'resume', 'goTo', 'status'));
    const noun = clause.findLastIndex((mark) => is(mark, 'task', 'thing'));
    if (clause !== marks)
      stretches.push(...runs, clause.slice(clause.findIndex(isContent), clause.findLastIndex(isContent) + 1));
    if (clause === marks && (has(clause.slice(0, -1), 'break') || noun < clause.length - 1)) continue;
    if (noun > verb + 1) stretches.push(clause.slice(verb + 1, noun));
    if (verb >= 0 && noun < clause.length - 1)
      stretches.push(clause.slice(Math.max(verb, noun <= verb + 2 ? noun : 0) + 1));
  }

  const isEdge = (mark: Mark) =>
    isNameWord(mark, marks[marks.indexOf(mark) - 1]) && !is(mark, 'task', 'pointer', 'about');
  const trimmed = stretches.map((words) =>
    words.slice(words.findIndex(isEdge), words.findLastIndex(isEdge) + 1),
  );
  const mayBeUnknown = has(marks, 'task', 'thing', 'resume', 'goTo');
  const names = trimmed.filter((words) =>
    words.some((mark) => hits.get(mark)?.size || (mayBeUnknown && isContent(mark))),
  );
  return [...new Map(names.map((words) => [`${words[0]?.start} ${words.length}`, words])).values()].slice(
    0,
    mostNames,
  );
}

function* alongTitles(marks: Mark[], hits: Hits): Generator<Mark[]> {
  const inTitle = (mark: Mark | undefined, task: number) => mark && hits.get(mark)?.get(task)?.inTitle;
  let reached = 0;
  for (const [from, first] of marks.entries()) {
    let tasks = [...(hits.get(first)?.keys() ?? [])].filter((task) => inTitle(first, task));
    if (tasks.length === 0) continue;
    let to = from + 1;
    for (let at = to; at < Math.min(marks.length, to + 3) && !is(marks[at], 'break'); at++) {
      const still = tasks.filter((task) => inTitle(marks[at], task));
      if (still.length > 0) [tasks, to] = [still, at + 1];
      else if (!isGlue(marks[at])) break;
    }
    if (to > reached) yield marks.slice(from, to);
    // In "review the auth change", the first word may be the request and not part of the title.
    if (isContent(first)) reached = Math.max(reached, to);
  }
}

function evidenceFor(own: Addressee, names: Addressee[], hits: Hits, { focus }: RoutingContext): string[] {
  const { words, target } = own;
  const { match } = target;
  const length = `length ${Math.min(5, wordsIn(words).length)}`;
  const vocabulary = `known ${Math.min(2, words.filter((mark) => !isGlue(mark) && !isContent(mark)).length)}`;
  const overlaps = names.filter((other) => other !== own && other.words.some((mark) => words.includes(mark)));
  if (!match)
    return ['unknown', length, vocabulary, `overlaps ${overlaps.some((other) => other.target.match)}`];

  const heldBy = (task: number | undefined, inName: boolean) =>
    Math.min(
      2,
      [...hits].filter(
        ([mark, each]) => words.includes(mark) === inName && isContent(mark) && each.has(task ?? NaN),
      ).length,
    );
  const isWhole = match.covered > 0.99;
  const strength =
    match.inTitle >= 2 || shareOfTitle(match) >= 0.5 ? 'strong' : match.inTitle > 0 ? 'titled' : 'faint';
  const beaten = (others: Addressee[]) =>
    others.some((other) => (other.target.match?.score ?? 0) > match.score * 1.1);
  return [
    `${strength} ${isWhole}`,
    length,
    vocabulary,
    `title ${Math.min(3, match.inTitle)} of ${Math.min(4, match.sought)}`,
    `held ${Math.min(4, match.held)} of ${Math.min(5, match.sought)}`,
    `share ${Math.round(shareOfTitle(match) * 3)}`,
    `covered ${Math.round(match.covered * 4)}`,
    `common ${words.every((mark) => mark.tags.size > 0)}`,
    `beaten ${beaten(overlaps)} ${beaten(names)}`,
    `focus holds ${heldBy(focus, true)}`,
    `rest ${heldBy(match.card.number, false)} ${heldBy(focus, false)}`,
  ];
}

const orderVerbs = tags('order create fix use run work rerun resume goTo close tell');

/** Whether a clause tells someone to do something, as against how things are: "it shipped", "cihazı açtım". */
export function isOrder(clause: Mark[], { language }: Sentence): boolean {
  const words = clause.filter((mark) => !isGlue(mark) || is(mark, 'article', 'speaker', 'tell'));
  const [verb, object] = language.head === 'first' ? words : words.toReversed();
  if (!verb || is(verb, 'speaker') || has(clause, 'statement', 'finished', 'failed', 'verdict')) return false;
  if (language.head === 'first')
    return is(verb, ...orderVerbs) || (isContent(verb) && is(object, 'article', 'pointer'));
  const states = language.inflections(verb.text).some(({ of, form }) => of.has('finished') || form === 'in');
  return !states && object !== undefined && (isContent(verb) || is(verb, ...orderVerbs, 'changed'));
}
