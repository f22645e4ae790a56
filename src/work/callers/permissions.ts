import type { OperationName } from '../../contract/devam';
import type { Caller } from '../../contract/operations/callers';
import { DevamError } from '../../model/errors';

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
]);

/** What would let an agent widen its own permissions, or type into a terminal where they are asked for. */
const thePersonsOwn = new Set<OperationName>([
  'approval.answer',
  'project.open',
  'project.relink',
  'run.terminal',
]);

export function checkAllowed(name: OperationName, caller: Caller): void {
  if (!caller.trusted && !reading.has(name)) {
    throw new DevamError(
      'untrusted',
      'This workspace is not trusted, so Devam only reads here. Trust it to go on.',
    );
  }
  if ((caller.insideRun || caller.channel === 'mcp') && thePersonsOwn.has(name)) {
    throw new DevamError(
      'refused',
      'That cannot be done from inside a run. Do it from a terminal of your own.',
    );
  }
}
