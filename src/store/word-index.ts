/** A posting is one number: the document's slot, and under it how much the word weighs there. */
const weights = 256;

/** How fast more of a word stops counting: BM25's `k1`, for weights in which one plain mention is 1. */
const saturation = 4;

/** "login" says more for the query "login" than for "log". */
const prefixShare = 0.6;

/**
 * Which documents hold which words. It keeps no text, and four to eight bytes for each different word of a document.
 * SQLite's FTS4 would need a copy of the text to delete by, and merges its segments in steps that cannot be sliced.
 */
export class WordIndex<Key> {
  /** By their first character, so that a prefix looks through few. Most words are in one document only. */
  private readonly shelves = new Map<number, Map<string, number | number[]>>();
  /** A removed document's slot is emptied, and its postings are passed over. */
  private readonly keys: (Key | undefined)[] = [];
  private readonly slots = new Map<Key, number>();

  /** How many slots hold nothing for each that is used. The index only sheds them by being made anew. */
  get waste(): number {
    return (this.keys.length - this.slots.size) / Math.max(this.slots.size, 100);
  }

  /** Empties the document `key`, and returns the way to add each of its words, once. */
  begin(key: Key): (word: string, weight: number) => void {
    this.remove(key);
    const slot = this.keys.push(key) - 1;
    this.slots.set(key, slot);
    return (word, weight) => this.post(word, slot * weights + Math.min(weight, weights - 1));
  }

  remove(key: Key): void {
    const slot = this.slots.get(key);
    if (slot !== undefined) this.keys[slot] = undefined;
    this.slots.delete(key);
  }

  /** The best of the documents in which each term begins a word. Among equals, the one that was added last. */
  find(terms: string[], limit: number): { key: Key; score: number }[] {
    const scores = new Float64Array(this.keys.length);
    const held = new Uint16Array(this.keys.length);
    for (const term of terms) {
      const { slots, weightOf } = this.weigh(term);
      const rarity = Math.log(2 + this.slots.size / (slots.length + 1));
      for (const slot of slots) {
        held[slot] = (held[slot] ?? 0) + 1;
        const weight = weightOf[slot] ?? 0;
        scores[slot] = (scores[slot] ?? 0) + (rarity * weight) / (weight + saturation);
      }
    }
    const best: { key: Key; score: number }[] = [];
    for (let slot = scores.length - 1, least = 0; slot >= 0; slot--) {
      const score = scores[slot] ?? 0;
      if (score <= least || held[slot] !== terms.length) continue;
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, {
        key: this.keys[slot] as Key,
        score,
      });
      if (best.length > limit) best.pop();
      least = best[limit - 1]?.score ?? 0;
    }
    return best;
  }

  private weigh(term: string): { slots: number[]; weightOf: Float32Array } {
    const weightOf = new Float32Array(this.keys.length);
    const slots: number[] = [];
    this.shelves.get(term.charCodeAt(0))?.forEach((postings, word) => {
      if (!word.startsWith(term)) return;
      const share = word === term ? 1 : prefixShare;
      for (const posting of typeof postings === 'number' ? [postings] : postings) {
        const slot = Math.floor(posting / weights);
        if (this.keys[slot] === undefined) continue;
        if (!weightOf[slot]) slots.push(slot);
        weightOf[slot] = (weightOf[slot] ?? 0) + share * (posting % weights);
      }
    });
    return { slots, weightOf };
  }

  private post(word: string, posting: number): void {
    let shelf = this.shelves.get(word.charCodeAt(0));
    if (!shelf) this.shelves.set(word.charCodeAt(0), (shelf = new Map<string, number | number[]>()));
    const postings = shelf.get(word);
    // A word cut from a text would keep all of that text in memory, so the index takes a copy.
    if (postings === undefined) shelf.set(Buffer.from(word).toString(), posting);
    else if (typeof postings === 'number') shelf.set(word, [postings, posting]);
    else postings.push(posting);
  }
}
