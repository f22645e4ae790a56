import { limits } from './limits';
import type { Task } from './task';
import { oneLine } from './text';

/** What fits a row of the tree beside its number and state. */
const comfortableLength = 60;

/** The first line of a prompt that says anything, without Markdown's markers, cut between words. */
export function titleFrom(prompt: string): string {
  const lines = prompt.trimStart().slice(0, 4000).split('\n');
  const cleaned = lines.map((line) => oneLine(line.replace(/^\s*(?:#+\s|>\s|[-*]\s|```.*)/, ''), 200));
  const line = cleaned.find((each) => /[\p{L}\p{N}]/u.test(each)) ?? cleaned.find(Boolean) ?? 'Untitled';
  if (line.length <= comfortableLength) return line;
  const gap = line.lastIndexOf(' ', comfortableLength);
  return gap > comfortableLength / 2 ? `${line.slice(0, gap)}…` : oneLine(line, comfortableLength);
}

/** A task that began with no prompt takes its goal, and its title, from the first that it gets. */
export function withGoal(task: Task, prompt: string): Task {
  if (task.goal) return task;
  return { ...task, goal: prompt, title: task.titledBy === 'prompt' ? titleFrom(prompt) : task.title };
}

/** The task under a new title. The old one stays, so that it can still be found by it. */
export function retitled(task: Task, words: string, titledBy: Task['titledBy']): Task {
  const title = oneLine(words, limits.titleLength);
  const formerTitles = [...new Set([...task.formerTitles, task.title])].filter((former) => former !== title);
  return { ...task, title, titledBy, formerTitles };
}

/** How a task is named in a sentence: "#41 Login redirect". */
export function labelOf(task: { number: number; title: string }): string {
  return `#${task.number} ${task.title}`;
}
