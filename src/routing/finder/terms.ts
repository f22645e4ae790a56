import { fold } from '../fold';
import { languages } from '../languages/languages';
import type { TaskText } from '../task-index';

/** A term at least this strong is in one of the task's titles. */
export const titleStrength = 0.85;

/** How strongly each term speaks for a task, from 0 to 1. The text read is bounded, however long the task has run. */
export function termsOfTask(task: TaskText): Map<string, number> {
  const terms = new Map<string, number>();
  const add = (texts: string[], characters: number, strength: number) => {
    for (const text of texts)
      for (const term of termsOf(text.slice(0, characters)))
        terms.set(term, Math.max(strength, terms.get(term) ?? 0));
  };
  const prompts = task.runs.flatMap((run) => run.prompts);
  const files = [...new Set(task.runs.flatMap((run) => run.files))];
  add([task.title], 300, 1);
  add(task.formerTitles.slice(-5), 300, titleStrength);
  add([task.goal], 200, 0.6);
  if (task.goal.length > 200) add([task.goal], 2000, 0.42);
  add([...prompts.slice(0, 4), ...prompts.slice(4).slice(-12)], 300, 0.5);
  add(
    task.runs.slice(-3).flatMap((run) => run.answer ?? []),
    300,
    0.4,
  );
  add(files.slice(-60), 200, 0.5);
  add([task.projectName, ...new Set(task.runs.slice(-20).map((run) => run.agent))], 100, 0.5);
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
