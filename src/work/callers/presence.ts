import { claimForPerson } from '../../changes/claims';
import { Contents } from '../../changes/contents';
import { listKeepers } from '../../keeper/client/list-keepers';
import { markSeen } from '../tasks/mark-seen';
import type { Operation } from '../work';

export const hello: Operation<'caller.hello'> = ({ setting }, caller, visitor) => {
  visitor.caller = caller;
  return { version: setting.version, owner: setting.kind, pid: process.pid };
};

export const noteWindow: Operation<'caller.state'> = async (work, { focused, watching }, visitor) => {
  const focusedAt = focused ? work.setting.now() : (visitor.window?.focusedAt ?? 0);
  visitor.window = { focused, focusedAt, watching };
  if (focused && watching && (await work.projects.findTask(watching.task)))
    await markSeen(work, watching, visitor);
};

export const noteSave: Operation<'caller.saved'> = ({ setting: { home } }, { file }) => {
  for (const id of new Set(listKeepers(home).map(({ projectId }) => projectId)))
    claimForPerson(new Contents(home.contents(id)), file);
};

export const yieldOwnership: Operation<'owner.yield'> = ({ setting }) => {
  if (!setting.onYield) return false;
  // After the answer has left.
  setImmediate(setting.onYield);
  return true;
};
