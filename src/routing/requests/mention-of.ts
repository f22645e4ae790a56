import type { Mention } from '../finder/mention';
import { has, is, type Mark } from '../words/mark';

/** How `marks` point at a task, given which of them are its name and which could stand for "task". */
export function mentionOf(marks: Mark[], name: Mark[], nouns: Mark[], text: string): Mention {
  const outside = marks.filter((mark) => !name.includes(mark));
  const free = nouns.filter((noun) => outside.includes(noun) && governs(noun, name, marks));
  const [first, last] = [name[0], name.at(-1)];
  const isCalledTask = has(free, 'task');
  const isNumber =
    first !== undefined &&
    first === last &&
    (free.some((noun) => isNumberedBy(noun, first)) || isTypedAsCommand(first, marks, text));
  const next = last && marks[marks.indexOf(last) + 1];
  const isCalledChanges = is(next, 'changes', 'diff') && !is(next, 'generic');
  return {
    name: first && !isNumber ? text.slice(first.start, last?.end).slice(0, 600) : undefined,
    noun: isCalledTask ? 'task' : free.length > 0 || isCalledChanges ? 'thing' : undefined,
    number: (isNumber ? first : outside.find((mark) => is(mark, 'taskNumber')))?.value,
    period: outside.find((mark) => mark.period)?.period,
    pick: (['failed', 'previous', 'latest', 'pointer'] as const).find((tag) => has(outside, tag)),
  };
}

/** "Task 12", "12. görev" and "12 numaralı görev", but not "the 404 task". */
function isNumberedBy(noun: Mark, word: Mark): boolean {
  if (!is(noun, 'task') || !is(word, 'number')) return false;
  return noun.start < word.start || word.text.endsWith('.') || noun.text.includes(' ');
}

/** "Resume 5", "diff 10", "review 3 with codex". "Go back to 2" may mean an option that the agent offered. */
function isTypedAsCommand(word: Mark, marks: Mark[], text: string): boolean {
  const [verb, object, ...rest] = marks;
  return (
    object === word &&
    /^\d+$/.test(word.text) &&
    is(verb, 'resume', 'review', 'retry', 'diff', 'status', 'stop', 'close', 'give') &&
    !verb?.text.includes(' ') &&
    text.trimEnd().length <= (marks.at(-1)?.end ?? 0) + 1 &&
    rest.every((mark) => is(mark, 'agent', 'fresh', 'same', 'filler'))
  );
}

/** "The X task", "the task about X" and "task 12" name a task. "Task selection in the board" does not. */
function governs(noun: Mark, name: Mark[], marks: Mark[]): boolean {
  const [first] = name;
  if (!first || noun.start > first.start) return true;
  const next = marks[marks.indexOf(noun) + 1];
  return is(next, 'about', 'filler', 'changed') || (name.length === 1 && is(first, 'number', 'literal'));
}
