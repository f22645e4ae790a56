import { lastWorkRun } from '../finder/rank';
import { tags } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { endsClause, is, isGlue, type Mark } from '../words/mark';
import type { Sentence } from '../words/mark-up';
import { isContent, type Addressee } from './addressees';

/** A word as the model sees it: its spelling, and what it may mean. */
interface Token {
  word: string;
  kinds: string[];
  mark?: Mark;
}

const tooCommon = tags(
  'filler article break to with from in for about likeness nominal speaker reply activity',
);

/**
 * What the model knows of a sentence if it is about this addressee. The addressee's own words are hidden, so that
 * nothing is learnt about any one task. Changing this file calls for `npm run train-router`.
 */
export function featuresOf(
  { marks, language }: Sentence,
  addressee: Addressee,
  context: RoutingContext,
): Set<string> {
  const { by, words, target, evidence } = addressee;
  const card = context.tasks.cards.get(target.task ?? NaN);
  const lastRun = lastWorkRun(card);
  const all = marks.flatMap((mark): Token | [] => {
    if (!words.includes(mark)) return tokenOf(mark, lastRun?.agent);
    return mark === words[0] ? { word: `<${by}>`, kinds: [`<${by}>`] } : [];
  });
  const tokens = all.filter(
    ({ mark }) =>
      !mark ||
      ![...mark.tags].some((tag) => tag === 'filler' || tag === 'article') ||
      is(mark, 'not', 'speaker', 'should'),
  );
  const focus = context.focus === undefined ? 'no focus' : 'focus';
  const where =
    target.task === undefined ? target.because : target.task === context.focus ? 'here' : 'elsewhere';
  const rest = `rest ${Math.min(6, all.filter(({ mark }) => mark && isContent(mark)).length)}`;
  const state = [`${by} ${focus}`, `${by} ${where}`, `${by} ${rest}`, `${by} ${focus} ${rest}`];
  const features = new Set([
    ...state,
    `${by} ${card?.status} ${lastRun?.failed}`,
    `size ${Math.min(8, tokens.length >> 1)}`,
  ]);
  const cross = (name: string, left: string[], right: string[]) => {
    for (const a of left) for (const b of right) features.add(`${a} ${name} ${b}`);
  };

  for (const [at, { word, mark }] of all.entries()) {
    features.add(word).add(`${all[at - 1]?.word ?? '^'} ${word}`);
    if (mark && word.length > 5) features.add(`${word.slice(0, 5)}-`);
  }
  for (const [at, { word, kinds }] of tokens.entries()) {
    const [before = { word: '^', kinds: ['^'] }, next = { word: '$', kinds: ['$'] }] = [
      tokens[at - 1],
      tokens[at + 1],
    ];
    for (const kind of kinds) features.add(kind);
    cross('>', kinds, next.kinds);
    if (at === 0) cross('>', ['^'], [word, ...kinds]);
    if (at === tokens.length - 1) features.add(`${word} > $`);
    cross('>', [`${before.kinds[0]} ${kinds[0]}`], next.kinds.slice(0, 1));
    if (kinds[0] !== 'word') cross('>', [word], next.kinds.slice(0, 1));
  }

  // Which meanings meet in one clause, and how much else that clause says.
  const clauses: Token[][] = [[]];
  for (const token of tokens) {
    if (endsClause(token.mark)) clauses.push([]);
    else clauses.at(-1)?.push(token);
  }
  const meanings = clauses
    .filter((clause) => clause.length > 0)
    .slice(0, 4)
    .map((clause) => {
      const kinds = [...new Set(clause.flatMap((token) => token.kinds))]
        .filter((kind) => kind !== 'word' && !tooCommon.has(kind as never))
        .slice(0, 10)
        .sort();
      const unknown = Math.min(3, clause.filter(({ mark }) => mark && isContent(mark)).length);
      for (const [at, kind] of kinds.entries()) cross('&', [kind], kinds.slice(at + 1));
      cross('with', kinds, [`${unknown} unknown`]);
      const verb = language.head === 'first' ? clause[0] : clause.at(-1);
      return (verb?.kinds.slice(0, 3) ?? []).map((kind) => `${kind}${unknown > 0 ? '+' : ''}`);
    });
  for (const [at, clause] of meanings.entries()) cross('then', clause, meanings[at + 1] ?? ['$']);
  if (lastRun?.failed)
    cross(
      '&',
      ['failed run'],
      tokens.flatMap(({ kinds }) => kinds),
    );
  if (card && !lastRun)
    cross(
      '&',
      ['not begun'],
      tokens.flatMap(({ kinds }) => kinds),
    );
  if (by === 'focus') return features;

  const at = tokens.findIndex(({ mark }) => !mark);
  const side = (offset: number, edge: string) => {
    const token = tokens[at + offset];
    return token ? [token.word, ...token.kinds] : [edge];
  };
  const last = words.at(-1);
  const strength = `${evidence[0] ?? by} ${where === 'elsewhere' ? focus : where}`;
  const own = [...new Set(words.flatMap((mark) => (isGlue(mark) ? [] : [...mark.tags])))];
  const ending = language.head === 'last' ? [-1, -2, -3].map((length) => `-${last?.text.slice(length)}`) : [];
  const opens = at === 0 ? 'opens' : endsClause(tokens[at - 1]?.mark) ? 'opens clause' : 'within';
  cross('is', [by, `${by} ${opens}`], [...evidence, ...own, ...ending, strength, last?.form ?? '']);
  cross('before', [strength], side(1, '$'));
  cross('after', [strength], side(-1, '^'));
  cross(
    'around',
    side(-1, '^').slice(0, 3),
    side(1, '$')
      .slice(0, 3)
      .map((each) => `${by} ${each}`),
  );
  cross('two before', [by], side(2, '$'));
  cross('two after', [by], side(-2, '^'));
  cross('and', [strength], [rest]);
  return features;
}

function tokenOf(mark: Mark, lastAgent: string | undefined): Token {
  const { text, form, agent } = mark;
  const kinds: string[] = mark.tags.size > 0 ? [...mark.tags] : ['word'];
  if (form !== 'plain') kinds.push(`${kinds[0]}.${form}`);
  if (agent) kinds.push(agent === lastAgent ? 'its agent' : 'new agent');
  const placeholder = (['agent', 'period', 'literal', 'taskNumber'] as const).find((tag) => is(mark, tag));
  const word = placeholder ? `(${placeholder})` : /^\d/.test(text) ? '(number)' : text;
  return { word, kinds, mark };
}
