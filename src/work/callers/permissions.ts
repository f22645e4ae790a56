import type { OperationName } from '../../contract/devam';
import { askingOperations } from '../../contract/operations/asking';
import type { Caller } from '../../contract/operations/callers';
import { DevamError } from '../../model/errors';
import { isRemote } from './remote';

/** What starts nothing and changes no file or record. It is all that an untrusted window may do. */
const reading = new Set<OperationName>([
  'caller.hello',
  'caller.state',
  'caller.saved',
  'owner.pulse',
  'overview',
  'task.list',
  'task.find',
  'task.summary',
  'task.show',
  'task.seen',
  'task.brief',
  'task.describe',
  'approval.list',
  'words.read',
  'changes.list',
  'changes.read',
  'findings.list',
  'search.text',
  'search.file',
  'tidy.list',
  'usage.report',
  'export.text',
  'history.watching',
]);

/** What would let an agent widen its own permissions, or type into a terminal where they are asked for. */
const thePersonsOwn = new Set<OperationName>([
  'approval.answer',
  'project.open',
  'project.relink',
  'run.terminal',
  'history.watch',
]);

/** What decides who else may direct the agents. It takes the person, at their own machine. */
const settingUp = new Set<OperationName>([
  'telegram.status',
  'telegram.token',
  'telegram.link',
  'telegram.unlink',
  'web.status',
  'web.configure',
  'web.pair',
  'device.list',
  'device.revoke',
]);

export function checkAllowed(name: OperationName, caller: Caller): void {
  // Not even another hello, with which it could become someone else.
  if ((caller.channel === 'mcp' || caller.runToken !== undefined) && !Object.hasOwn(askingOperations, name))
    throw new DevamError(
      'refused',
      "Devam's tools only read this project's record, and add notes and findings.",
    );
  if (!caller.trusted && !reading.has(name)) {
    throw new DevamError(
      'untrusted',
      'This workspace is not trusted, so Devam only reads here. Trust it to go on.',
    );
  }
  if (caller.insideRun && (thePersonsOwn.has(name) || settingUp.has(name))) {
    throw new DevamError(
      'refused',
      'That cannot be done from inside a run. Do it from a terminal of your own.',
    );
  }
  if (isRemote(caller) && settingUp.has(name))
    throw new DevamError(
      'refused',
      'That can only be done at the desk, in the editor or on the command line.',
    );
}
