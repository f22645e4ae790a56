import { claimForPerson } from '../../changes/claims';
import { Contents } from '../../changes/contents';
import { listKeepers } from '../../keeper/folder';
import { realPath } from '../../platform/paths';
import { noteSavedFile, staleWatchOf } from '../checks/stale';
import { markSeen } from '../core/task-state';
import type { Operation } from '../core/work';

export const hello: Operation<'caller.hello'> = ({ options }, caller, connection) => {
  connection.caller = caller;
  return { version: options.version, owner: options.kind, pid: process.pid };
};

export const noteWindow: Operation<'caller.state'> = async (work, { focused, watching }, connection) => {
  const focusedAt = focused ? work.options.now() : (connection.window?.focusedAt ?? 0);
  const cameBack = focused && !connection.window?.focused;
  connection.window = { focused, focusedAt, watching };
  // They may have changed files in another program.
  if (cameBack) for (const { root } of work.projects.catalog.projects()) staleWatchOf(work).touched(root);
  if (focused && watching && (await work.projects.findTask(watching.task)))
    await markSeen(work, watching, connection);
};

export const noteSave: Operation<'caller.saved'> = (work, { file }) => {
  const { home } = work.options;
  noteSavedFile(work, realPath(file));
  for (const id of new Set(listKeepers(home).map(({ projectId }) => projectId)))
    claimForPerson(new Contents(home.contents(id)), file);
};

export const yieldOwnership: Operation<'owner.yield'> = ({ options }) => {
  if (!options.onYield) return false;
  // After the answer has left.
  setImmediate(options.onYield);
  return true;
};
