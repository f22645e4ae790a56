import { languages } from './languages/languages';
import { fold } from './words/spelling';

/** What the router keeps of a task. */
export interface TaskCard {
  number: number;
  title: string;
  status: 'open' | 'done' | 'archived';
  runs: RunCard[];
}

interface RunCard {
  agent: string;
  role: 'work' | 'review';
  failed: boolean;
  /** When its turns took place, in epoch milliseconds. */
  times: number[];
}

/** A card with the texts by which its task is found. Only their terms are kept. */
export interface TaskText extends TaskCard {
  formerTitles: string[];
  goal: string;
  runs: (RunCard & { prompts: string[]; answer?: string; files: string[] })[];
}

/** The tasks as they are at one moment. What is looked up in it is remembered, so it must not change. */
export interface TaskIndex {
  cards: ReadonlyMap<number, TaskCard>;
  projectOf(task: number): string | undefined;
  /** How strongly each task holds a term, from 1 to 100. */
  holders(term: string): ReadonlyMap<number, number>;
  /** The terms that begin so. */
  terms(prefix: string): string[];
}

/** An index of a few tasks, held in memory. */
export function indexOf(tasks: (TaskText & { projectId: string })[]): TaskIndex {
  const holders = new Map<string, Map<number, number>>();
  for (const task of tasks)
    for (const [term, strength] of termsOfTask(task))
      holders.set(term, (holders.get(term) ?? new Map<number, number>()).set(task.number, strength));
  const terms = [...holders.keys()];
  const projects = new Map(tasks.map(({ number, projectId }) => [number, projectId]));
  return {
    cards: new Map(tasks.map((task) => [task.number, cardOf(task)])),
    projectOf: (number) => projects.get(number),
    holders: (term) => holders.get(term) ?? new Map(),
    terms: (prefix) => terms.filter((term) => term.startsWith(prefix)),
  };
}

/** Every time zone's days begin on one, so a single time for each is enough. */
const quarterHour = 900_000;

export function cardOf({ number, title, status, runs }: TaskText): TaskCard {
  return {
    number,
    title,
    status,
    runs: runs.map(({ agent, role, failed, times }) => ({
      agent,
      role,
      failed,
      times: [
        ...new Map(
          times.toSorted((a, b) => a - b).map((time) => [Math.floor(time / quarterHour), time]),
        ).values(),
      ],
    })),
  };
}

/** Everything a decision depends on, beside the words. */
export interface RoutingContext {
  tasks: TaskIndex;
  /** The number of the person's current task. */
  focus?: number;
  /** The words were addressed to the focus, by its number or its name. */
  isAddressed?: boolean;
  /** The words are one of several steps. */
  isStep?: boolean;
  /** The project they are looking at. Without it, the focus's. */
  projectId?: string;
  projects?: readonly { id: string; name: string }[];
  now: number;
  timeZone: string;
  agents: readonly { id: string; name: string }[];
}

/** A term at least this strong is in one of the task's titles. */
export const titleStrength = 85;

/** How strongly each term speaks for a task, from 1 to 100. The text read is bounded, however long the task has run. */
export function termsOfTask(task: TaskText): Map<string, number> {
  const terms = new Map<string, number>();
  const add = (texts: string[], characters: number, strength: number) => {
    for (const text of texts)
      for (const term of termsOf(text.slice(0, characters)))
        terms.set(term, Math.max(strength, terms.get(term) ?? 0));
  };
  const prompts = task.runs.flatMap((run) => run.prompts);
  const files = [...new Set(task.runs.flatMap((run) => run.files))];
  add([task.title], 300, 100);
  add(task.formerTitles.slice(-5), 300, titleStrength);
  add([task.goal], 200, 60);
  if (task.goal.length > 200) add([task.goal], 2000, 42);
  add([...prompts.slice(0, 4), ...prompts.slice(4).slice(-12)], 300, 50);
  add(
    task.runs.slice(-3).flatMap((run) => run.answer ?? []),
    300,
    40,
  );
  add(files.slice(-60), 200, 50);
  add([...new Set(task.runs.slice(-20).map((run) => run.agent))], 100, 50);
  return terms;
}

/** The words of a text that could tell tasks apart, with `camelCase` and `kebab-case` taken to pieces. */
export function wordsOf(text: string): string[] {
  return piecesOf(text).filter((word) => !isStopWord(word));
}

/** Its words, and each compound written as one: "round-trip" is also "roundtrip". */
function termsOf(text: string): string[] {
  if (!/[-_.][\p{L}\p{N}]|\p{Ll}\p{Lu}/u.test(text)) return wordsOf(text);
  const compounds = (text.match(/[\p{L}\p{N}]+(?:[-_.][\p{L}\p{N}]+)*/gu) ?? []).flatMap((chunk) => {
    const pieces = /^\p{L}?\p{Ll}*$/u.test(chunk) ? [] : piecesOf(chunk);
    return pieces.length > 1 ? [pieces.join('')] : [];
  });
  return [...wordsOf(text), ...compounds];
}

export function piecesOf(text: string): string[] {
  const spaced = text
    .replace(/n['’]t\b/g, 'nt')
    .replace(/(?<=[\p{L}\p{N}])['’]\p{L}+/gu, '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return (fold(spaced).match(/\d+(?:\.\d+)+|[\p{L}\p{N}]+/gu) ?? []).filter((word) => word.length <= 40);
}

const stopWords = new Set(languages.flatMap((language) => [...language.stopWords]));

export const isStopWord = (word: string) => stopWords.has(word);
