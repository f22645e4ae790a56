import type { Run } from '../../model/run';
import type { Task } from '../../model/task';
import type { Work } from '../work';

/** The person sent to or continued this at `at`. An event that was spooled before their last move changes nothing. */
export function moveFocus(work: Work, task: Task, run: Run | undefined, at: number): void {
  const person = work.person.get();
  if (person.focus && person.focus.at > at && person.focus.at <= work.setting.now()) return;
  // A reviewer is spoken to only when it is addressed, so it never becomes the focus.
  const number = run?.role === 'work' ? run.number : undefined;
  work.person.set({ ...person, focus: { task: task.number, run: number, at } });
  work.projects.changes.emit(task.number);
}

export function dropFocus(work: Work, task: Task): void {
  const person = work.person.get();
  if (person.focus?.task === task.number) work.person.set({ ...person, focus: undefined });
}
