import { lastWorkRun } from '../finder/rank';
import { tags, type Tag } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { clausesOf, endsClause, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { isContent, type Addressee } from './addressees';
import { isExplained, requests, verbsOf } from './requests';

/** A word as the model sees it: its spelling, and what it may mean. The addressee's has no mark. */
interface Token {
  word: string;
  kinds: string[];
  mark?: Mark;
}

const tooCommon = tags(
  'word filler article break to with from in for about likeness nominal speaker reply activity',
);

const onlyForRules = tags('choose setting here');

/** Facts about a sentence, each kept only as a 30-bit hash of its parts. */
class Features extends Set<number> {
  note(...parts: (string | number | boolean | undefined)[]): void {
    let hash = 2166136261;
    for (const part of parts) {
      const text = String(part);
      for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
      hash = Math.imul(hash ^ (hash >>> 15), 2246822507);
    }
    this.add(hash >>> 2);
  }

  cross(name: string, left: string[], right: string[]): void {
    for (const a of left) for (const b of right) this.note(a, name, b);
  }
}

/**
 * What the model knows of a sentence if it is about this addressee. The addressee's own words are hidden, so that
 * nothing is learnt about any one task. Changing this file calls for `npm run train-router`.
 */
export function featuresOf(sentence: Sentence, addressee: Addressee, context: RoutingContext): Set<number> {
  const { by, words, target } = addressee;
  const card = context.tasks.cards.get(target.task ?? NaN);
  const lastRun = lastWorkRun(card);
  const all = sentence.marks.flatMap((mark): Token | [] => {
    if (!words.includes(mark)) return tokenOf(mark, lastRun?.agent);
    return mark === words[0] ? { word: `<${by}>`, kinds: [`<${by}>`] } : [];
  });
  const tokens = all.filter(
    ({ mark }) => !is(mark, 'filler', 'article') || is(mark, 'not', 'speaker', 'should'),
  );
  const focus = context.focus === undefined ? 'no focus' : 'focus';
  const where =
    target.task === undefined
      ? target.because
      : target.task === context.focus
        ? 'here'
        : `elsewhere ${focus}`;
  const rest = `rest ${Math.min(6, unknownIn(all))}`;
  const standing = lastRun?.failed ? 'failed run' : card && !lastRun ? 'not begun' : undefined;

  const features = new Features();
  features.cross('and', [by, `${by} ${focus}`], ['', where, rest, `${card?.status} ${standing}`]);
  features.note('size', Math.min(8, tokens.length >> 1));
  if (context.focus === undefined) for (const { kinds } of tokens) features.cross('alone', [by], kinds);
  if (standing) for (const { kinds } of tokens) features.cross('&', [standing], kinds);
  // How much each request leaves unexplained: in all, and in the clause of its verb.
  const clauses = clausesOf(sentence.marks);
  for (const request of requests) {
    const own = clauses.findIndex((clause) =>
      clause.some((mark) => is(mark, ...verbsOf[request]) && !words.includes(mark)),
    );
    if (own < 0) continue;
    const left = (marks: Mark[] = []) =>
      marks.filter((mark) => !isExplained(mark, { request, addressee })).length;
    const isNamedThere = clauses[own]?.some((mark) => words.includes(mark) || is(mark, 'agent'));
    const counts = [
      `${Math.min(4, left(sentence.marks))}`,
      `${Math.min(2, left(clauses[own]))} ${own === 0} ${isNamedThere}`,
    ];
    features.cross(`${request} leaves`, counts, [
      `${by} ${target.task === undefined}`,
      '',
      ...(context.isStep ? ['step'] : []),
    ]);
  }
  if (context.isStep)
    features.cross('as a step', [by], [rest, ...tokens.slice(0, 3).flatMap(({ kinds }) => kinds)]);
  noteWords(features, all, tokens);
  noteClauses(features, tokens, sentence);
  if (by === 'focus') return features;

  const at = tokens.findIndex(({ mark }) => !mark);
  const side = (offset: number, edge: string) => {
    const token = tokens[at + offset];
    return token ? [token.word, ...token.kinds] : [edge];
  };
  const [before, after] = [side(-1, '^'), side(1, '$')];
  const last = words.at(-1);
  const strength = `${addressee.evidence[0] ?? by} ${where}`;
  const own = [...new Set(words.flatMap((mark) => (isGlue(mark) ? [] : [...mark.tags])))];
  const place = all.findIndex(({ mark }) => !mark);
  const next = all[place + 1]?.word ?? '';
  // A Turkish ending is often typed apart from a foreign name: "billing e geç".
  const name =
    (last?.text ?? '').replace("'", '') + (/^(?:[yn]?[aeiu]n?|[dt][ae]n?)$/.test(next) ? next : '');
  const ending =
    sentence.language.head === 'last' ? [-1, -2, -3].map((length) => `-${name.slice(length)}`) : [];
  const opens = `${by} ${at === 0 ? 'opens' : endsClause(tokens[at - 1]?.mark) ? 'opens clause' : 'within'}`;
  const article = `led by ${all[place - 1]?.word}`;
  features.cross(
    'is',
    [by, opens],
    [...addressee.evidence, ...own, ...ending, strength, article, `followed by ${next}`, last?.form ?? ''],
  );
  features.cross('before', [strength, opens], after);
  features.cross('after', [strength], before);
  features.cross(`around ${by}`, before.slice(0, 3), after.slice(0, 3));
  features.cross('two before', [by, opens], side(2, '$'));
  features.cross('two after', [by], side(-2, '^'));
  features.cross(
    'and',
    [strength, opens],
    [rest, `unknown before ${Math.min(3, unknownIn(tokens.slice(0, at)))}`],
  );
  features.cross('in a sentence from', [opens], [tokens[0]?.word ?? '', ...(tokens[0]?.kinds ?? [])]);
  const [pause] = [
    tokens.findIndex(({ mark }, index) => index > at && endsClause(mark)),
    tokens.length,
  ].filter((index) => index >= 0);
  for (const { kinds } of tokens.slice(at + 1, pause))
    features.cross('then', [opens, ...ending.slice(0, 2)], kinds);
  for (const { word, kinds } of tokens.slice(0, at))
    features.cross('somewhere after', [by], [word, ...kinds]);
  return features;
}

/** The words, and the pairs that stand side by side, with and without filler. */
function noteWords(features: Features, all: Token[], tokens: Token[]): void {
  for (const [at, { word, mark }] of all.entries()) {
    features.note(word);
    features.note(all[at - 1]?.word ?? '^', word);
    if (mark && word.length > 4) features.note(word.slice(0, 4), '-');
    if (mark && word.length > 5) features.note('-', word.slice(-4));
  }
  for (const [at, { word, kinds }] of tokens.entries()) {
    const [before = ['^'], next = ['$']] = [tokens[at - 1]?.kinds, tokens[at + 1]?.kinds];
    for (const kind of kinds) features.note('a', kind);
    features.cross('>', kinds, next);
    features.note(before[0], kinds[0], next[0]);
    if (at === 0) features.cross('opens', [word, ...kinds], ['', next[0] ?? '']);
    if (kinds[0] !== 'word' || at === tokens.length - 1) features.note(word, 'before', next[0]);
    if (kinds[0] !== 'word') features.note(word, 'after', before[0]);
  }
}

/** Which meanings meet in one clause, how much else it says, and how the clauses' verbs follow each other. */
function noteClauses(features: Features, tokens: Token[], { language }: Sentence): void {
  const clauses: Token[][] = [[]];
  for (const token of tokens) {
    if (endsClause(token.mark)) clauses.push([]);
    else clauses.at(-1)?.push(token);
  }
  const verbs = clauses
    .filter((clause) => clause.length > 0)
    .map((clause) => {
      const kinds = [...new Set(clause.flatMap((token) => token.kinds))]
        .filter((kind) => !tooCommon.has(kind as Tag))
        .slice(0, 10)
        .sort();
      const unknown = Math.min(3, unknownIn(clause));
      for (const [at, kind] of kinds.entries()) features.cross('&', [kind], kinds.slice(at + 1));
      features.cross('with', kinds, [`${unknown} unknown`]);
      const verb = language.head === 'first' ? clause[0] : clause.at(-1);
      return (verb?.kinds.slice(0, 3) ?? []).map((kind) => `${kind}${unknown > 0 ? '+' : ''}`);
    });
  for (const [at, verb] of verbs.entries()) features.cross('leads to', verb, verbs[at + 1] ?? ['$']);
}

const unknownIn = (tokens: Token[]) => tokens.filter(({ mark }) => mark && isContent(mark)).length;

function tokenOf(mark: Mark, lastAgent: string | undefined): Token {
  const { text, form, agent } = mark;
  const kinds: string[] = [...mark.tags].filter((tag) => !onlyForRules.has(tag));
  if (kinds.length === 0) kinds.push('word');
  if (form !== 'plain') kinds.push(`${kinds[0]}.${form}`);
  if (agent) kinds.push(agent === lastAgent ? 'its agent' : 'new agent');
  const placeholder = (['agent', 'period', 'literal', 'taskNumber'] as const).find((tag) => is(mark, tag));
  const word = placeholder ? `(${placeholder})` : /^\d/.test(text) ? '(number)' : text;
  return { word, kinds, mark };
}
