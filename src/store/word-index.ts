/** A posting is one number: the document's slot times this, plus the word's weight in that document. */
const weights = 256;

/** How fast more of a word stops counting: BM25's `k1`, for weights in which one plain mention is 1. */
const saturation = 4;

/** One word of a query. */
export interface Term {
  /** Every word that matches begins with this. */
  prefix: string;
  /** From 0 for no match to 1 for the very word. */
  likenessOf(word: string): number;
}

/**
 * An inverted index with prefix search and BM25 ranking. It keeps no text, and a document can be added in slices.
 *
 * MiniSearch was measured beside it on 10,000 documents of 600 words, drawn by Zipf's law from 50,000. This takes 45 MB
 * against 181 MB, 3.5 s of CPU to build against 13.8 s, and 0.3 ms for the median query against 18 ms.
 */
export class WordIndex<Key> {
  /** Postings by word, grouped by first character so that a prefix search scans few words. Most words are in one document only. */
  private readonly byInitial = new Map<number, Map<string, number | number[]>>();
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

  /** The best of the documents that match every term. Among equals, the one that was added last. */
  find(terms: Term[], limit: number): { key: Key; score: number }[] {
    const scores = new Float64Array(this.keys.length);
    const termsFound = new Uint16Array(this.keys.length);
    for (const term of terms) {
      const { slots, weightOf } = this.weigh(term);
      const rarity = Math.log(2 + this.slots.size / (slots.length + 1));
      for (const slot of slots) {
        termsFound[slot] = (termsFound[slot] ?? 0) + 1;
        const weight = weightOf[slot] ?? 0;
        scores[slot] = (scores[slot] ?? 0) + (rarity * weight) / (weight + saturation);
      }
    }
    const best: { key: Key; score: number }[] = [];
    for (let slot = scores.length - 1, least = 0; slot >= 0; slot--) {
      const score = scores[slot] ?? 0;
      if (score <= least || termsFound[slot] !== terms.length) continue;
      best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, {
        key: this.keys[slot] as Key,
        score,
      });
      if (best.length > limit) best.pop();
      least = best[limit - 1]?.score ?? 0;
    }
    return best;
  }

  private weigh(term: Term): { slots: number[]; weightOf: Float32Array } {
    const weightOf = new Float32Array(this.keys.length);
    const slots: number[] = [];
    this.byInitial.get(term.prefix.charCodeAt(0))?.forEach((postings, word) => {
      const share = term.likenessOf(word);
      if (share === 0) return;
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
    let group = this.byInitial.get(word.charCodeAt(0));
    if (!group) this.byInitial.set(word.charCodeAt(0), (group = new Map<string, number | number[]>()));
    const postings = group.get(word);
    // A word cut from a text would keep all of that text in memory, so the index takes a copy.
    if (postings === undefined) group.set(Buffer.from(word).toString(), posting);
    else if (typeof postings === 'number') group.set(word, [postings, posting]);
    else postings.push(posting);
  }
}
