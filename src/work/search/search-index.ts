import { pacer } from '../../platform/pacer';
import type { Indexer, WordIndex } from '../../store/word-index';
import { passagesOf, type Passage } from './passages';
import { eachWord, type Term } from './tokenize';

/** What one mention counts for. People remember their own words better than an agent's. */
const weightIn: Record<Passage['in'], number> = {
  title: 24,
  goal: 2,
  notes: 4,
  memory: 4,
  prompt: 3,
  finding: 2,
  path: 2,
  answer: 1,
};

/** How fast more of a word stops counting: BM25's `k1`, for weights in which one plain mention is 1. */
const saturation = 4;

/** Every word of a task. */
export const searchIndexer: Indexer<null> = {
  name: 'search',
  version: 2,
  async read(records, task) {
    const words = new Map<string, number>();
    const pause = pacer();
    // All that a merged task said is found in the one that it points to.
    const tasks = new Map(task.mergedInto === undefined ? [[task.id, task]] : []);
    for (const passage of passagesOf(records, tasks)) {
      const weight = weightIn[passage.in];
      eachWord(passage.text, (word) => words.set(word, Math.min((words.get(word) ?? 0) + weight, 255)));
      await pause();
    }
    return { words, card: null };
  },
};

/** The best of the tasks that match every term, by BM25. Among equals, the newest. */
export async function bestTasks(
  index: WordIndex<null>,
  terms: Term[],
  limit: number,
): Promise<{ number: number; score: number }[]> {
  let best: { number: number; score: number }[] | undefined;
  for (const term of terms) {
    const weights = await weigh(index, term);
    const rarity = Math.log(2 + index.cards.size / (weights.size + 1));
    best = (best ?? Array.from(weights.keys(), (number) => ({ number, score: 0 }))).filter((task) => {
      const weight = weights.get(task.number) ?? 0;
      task.score += (rarity * weight) / (weight + saturation);
      return weight > 0;
    });
    if (best.length === 0) break;
  }
  return (best ?? []).sort((a, b) => b.score - a.score || b.number - a.number).slice(0, limit);
}

/** How much each task has of the words that match a term. */
async function weigh(index: WordIndex<null>, term: Term): Promise<Map<number, number>> {
  const weights = new Map<number, number>();
  const pause = pacer();
  for (const word of index.words(term.prefix)) {
    const share = term.likenessOf(word);
    if (share === 0) continue;
    index
      .holders(word)
      .forEach((weight, number) => weights.set(number, (weights.get(number) ?? 0) + share * weight));
    await pause();
  }
  return weights;
}
