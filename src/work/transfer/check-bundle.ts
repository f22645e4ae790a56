import path from 'node:path';
import { staysInside } from '../../changes/names';
import type { TurnFile } from '../../model/file-change';
import { hashesIn } from '../../model/hashes-in';
import { oneLine } from '../../model/text';
import { listed, listOf, type Bundle } from './project-format';

/** What the export holds: its contents, and the ids and numbers of the tasks checked so far. */
interface Known {
  hashes: Set<string>;
  names: Set<string>;
}

/** Throws unless the task's records hang together, and name no file outside the project and no branch but Devam's. */
export function checkBundle(task: Bundle, known: Known): void {
  for (const fault of faultsOf(task, known)) throw new Error(`task #${task.number} ${fault}`);
}

function* faultsOf(task: Bundle, { hashes, names }: Known): Generator<string> {
  const unique = [
    `the id ${task.id}`,
    `the number ${task.number}`,
    ...task.runs.map(({ number }) => `run ${number} of #${task.number}`),
    ...listed.flatMap((kind) => listOf(task, kind).map(({ id }) => `the ${kind} ${id}`)),
  ];
  for (const name of unique) {
    if (names.has(name)) yield `repeats ${name}`;
    names.add(name);
  }

  const idsOf = (list: { id: string }[]) => new Set(list.map(({ id }) => id));
  const owners = { taskId: idsOf([task]), runId: idsOf(task.runs), turnId: idsOf(task.turns) };
  for (const kind of listed) {
    for (const record of listOf(task, kind) as Partial<Record<keyof typeof owners, string>>[]) {
      for (const field of ['taskId', 'runId', 'turnId'] as const) {
        const id = record[field];
        if (id !== undefined && !owners[field].has(id))
          yield `has a ${kind} whose ${field} is not in the task`;
      }
    }
  }

  const changes = [
    ...task.files.filter((file) => !isMention(file, task)),
    ...task.reverts.flatMap(({ files }) => files),
  ];
  for (const name of changes.flatMap((change) => [change.path, change.renamedFrom ?? change.path])) {
    if (!staysInside(name)) yield `names the file "${oneLine(name)}", which is not inside the project`;
  }
  for (const { worktree } of task.runs) {
    if (worktree && !worktree.branch.startsWith('devam/'))
      yield `has a worktree on "${oneLine(worktree.branch)}", which is not one of Devam's branches`;
  }
  for (const hash of hashesIn(task))
    if (!hashes.has(hash)) yield `needs the contents ${hash}, which the file lacks`;
}

/** An imported turn only names its files, which are never written. Those may be anywhere in the checkout, above its run's directory too. */
function isMention({ runId, path: name, renamedFrom, before, after }: TurnFile, { runs }: Bundle): boolean {
  if (before ?? after ?? renamedFrom ?? path.win32.isAbsolute(name)) return false;
  const directory = runs.find(({ id }) => id === runId)?.directory ?? '.';
  return path.posix.join(directory.replaceAll('\\', '/'), name).split('/')[0] !== '..';
}
