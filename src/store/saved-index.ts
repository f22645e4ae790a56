import type { Task } from '../model/task';
import { Records } from './records';
import { scalarCell, type Tables } from './tables';

// An index in a snapshot is two tables: a card for each task, and the postings of each word. A posting is 32 bits: a
// task's number times 256, plus the word's weight in that task.

/** What an index keeps of one task. */
export interface IndexEntry<Card> {
  /** Each word's weight is a whole number from 1 to 255. */
  words: Map<string, number>;
  /** A little JSON, which is held in memory for every task. */
  card: Card;
}

/**
 * Says what an index holds. Those listed in `main/snapshot.ts` are saved in each snapshot, so that a new owner need not
 * build them.
 */
export interface Indexer<Card> {
  name: string;
  /** Raised whenever `read` would give something else for the same records. */
  version: number;
  /** It may use only the task and the records that have its `taskId`. */
  read(records: Records, task: Task): IndexEntry<Card> | Promise<IndexEntry<Card>>;
}

type Name = Pick<Indexer<unknown>, 'name' | 'version'>;

const cardsOf = ({ name, version }: Name) => `index-${name}-${version}-cards`;
const wordsOf = ({ name, version }: Name) => `index-${name}-${version}-words`;
const isSaved = (tables: Tables, index: Name) => tables.columns(cardsOf(index)).length > 0;
const rowsAtOnce = 1000;

/** Brings these indexes up to date with the changes that were applied to `tables`, and drops any others. */
export async function saveIndexes(tables: Tables, indexers: Indexer<unknown>[]): Promise<void> {
  try {
    dropIndexes(tables, indexers);
    for (const indexer of indexers) await save(tables, indexer);
  } catch {
    // An index must never cost a snapshot. The owner builds a missing one itself, and reports the fault if it recurs.
    dropIndexes(tables);
  }
}

export function dropIndexes(tables: Tables, kept: Name[] = []): void {
  const names = kept.flatMap((index) => [cardsOf(index), wordsOf(index)]);
  for (const name of indexTables(tables)) if (!names.includes(name)) tables.run(`DROP TABLE "${name}"`);
}

export function indexTables(tables: Tables): string[] {
  return tables
    .rows(`SELECT name FROM sqlite_schema WHERE name GLOB 'index-*'`)
    .map(([name]) => name as string);
}

/** Each task's number and card, a page at a time, or `undefined` when the index is not saved. */
export function readCards<Card>(tables: () => Tables, index: Name): Iterable<[number, Card][]> | undefined {
  const sql = `SELECT group_concat('[' || number || ',' || card || ']')
    FROM (SELECT * FROM "${cardsOf(index)}" WHERE number > ? ORDER BY number LIMIT ${rowsAtOnce})`;
  function* pages() {
    for (let after: number | undefined = 0; after !== undefined;) {
      const list = tables().rows(sql, [after])[0]?.[0] as string | null;
      const page = JSON.parse(`[${list ?? ''}]`) as [number, Card][];
      yield page;
      after = page.at(-1)?.[0];
    }
  }
  return isSaved(tables(), index) ? pages() : undefined;
}

export function savedNumber(tables: Tables, index: Name, taskId: string): number | undefined {
  if (!isSaved(tables, index)) return undefined;
  return (
    tables.number(`SELECT number FROM "${cardsOf(index)}" WHERE id = ?`, [scalarCell(taskId)]) || undefined
  );
}

export function readWords(tables: Tables, index: Name, prefix: string): string[] {
  if (!isSaved(tables, index)) return [];
  const sql = `SELECT json_group_array(word) FROM "${wordsOf(index)}" WHERE word >= ? AND word < ?`;
  return JSON.parse(tables.rows(sql, [prefix, `${prefix}\u{10ffff}`])[0]?.[0] as string) as string[];
}

export function readPostings(tables: Tables, index: Name, word: string): Uint32Array {
  const sql = `SELECT postings FROM "${wordsOf(index)}" WHERE word = ?`;
  return postingsIn(isSaved(tables, index) ? tables.rows(sql, [word])[0]?.[0] : undefined);
}

/** The entry for `word`, which is made if there is none. A word cut from a text would keep all that text in memory, so the key is a copy. */
export function entryFor<Entry>(entries: Map<string, Entry>, word: string, create: () => Entry): Entry {
  const key = entries.has(word) ? word : Buffer.from(word).toString();
  let entry = entries.get(key);
  if (entry === undefined) entries.set(key, (entry = create()));
  return entry;
}

async function save(tables: Tables, indexer: Indexer<unknown>): Promise<void> {
  const records = new Records(() => tables);
  const [cards, words] = [cardsOf(indexer), wordsOf(indexer)];
  const due = isSaved(tables, indexer)
    ? [...tables.revisions.keys()]
    : records.pick('task', ['id']).map(({ id }) => id);
  tables.run(`CREATE TABLE IF NOT EXISTS "${cards}" (number INTEGER PRIMARY KEY, id TEXT UNIQUE, card TEXT);
    CREATE TABLE IF NOT EXISTS "${words}" (word TEXT UNIQUE, postings BLOB)`);
  const remove = `DELETE FROM "${cards}" WHERE id = ? RETURNING number`;
  const outdated = new Set(due.flatMap((id) => tables.rows(remove, [scalarCell(id)]).flat()));

  const added = new Map<string, number[]>();
  for (const id of due) {
    const task = records.get('task', id);
    if (!task) continue;
    if (task.number >= 2 ** 24) throw new RangeError('A posting has no room for this number.');
    const entry = await indexer.read(records, task);
    const card = JSON.stringify(entry.card);
    tables.rows(`INSERT INTO "${cards}" VALUES (?, ?, ?)`, [task.number, scalarCell(id), card]);
    for (const [word, weight] of entry.words)
      entryFor(added, word, () => []).push(task.number * 256 + weight);
  }

  const write = (word: string, postings: number[]) => {
    if (postings.length === 0) return tables.rows(`DELETE FROM "${words}" WHERE word = ?`, [word]);
    const bytes = new Uint8Array(Uint32Array.from(postings).buffer);
    return tables.rows(`INSERT INTO "${words}" VALUES (?, ?) ON CONFLICT DO UPDATE SET postings = ?2`, [
      word,
      bytes,
    ]);
  };
  const isCurrent = (posting: number) => !outdated.has(posting >>> 8);
  // Nothing says which words a task had, so all are looked at. That is also what leaves no word of a deleted task behind.
  for (const word of outdated.size > 0 ? readWords(tables, indexer, '') : []) {
    if (!added.has(word) && !readPostings(tables, indexer, word).every(isCurrent)) added.set(word, []);
  }
  for (const [word, postings] of added)
    write(word, [...readPostings(tables, indexer, word).filter(isCurrent), ...postings]);
}

function postingsIn(cell: unknown): Uint32Array {
  return cell instanceof Uint8Array
    ? new Uint32Array(cell.buffer, cell.byteOffset, cell.length / 4)
    : new Uint32Array();
}
