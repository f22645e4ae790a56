import type { OperationName } from '../../contract/devam';
import { operations } from '../../contract/operations/all';
import { accessOf, type Caller } from '../../contract/operations/callers';
import { DevamError } from '../../model/errors';

const refusals = {
  untrusted: 'This workspace is not trusted, so Devam only reads here. Trust it to go on.',
  run: 'That cannot be done from inside a run. Do it from a terminal of your own.',
  remote: 'That can only be done at the desk, in the editor or on the command line.',
  mcp: "Devam's tools only read this project's record, and add notes and findings.",
};

/** Throws unless the operation's declaration lets this caller in. */
export function checkAllowed(name: OperationName, caller: Caller): void {
  const access = accessOf(caller);
  if (access === 'desk' || operations[name].access.includes(access)) return;
  throw new DevamError(access === 'untrusted' ? 'untrusted' : 'refused', refusals[access]);
}
