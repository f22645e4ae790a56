import { msg, type Phrase } from '../i18n/phrase';
import type { Finding, Severity } from '../model/finding';
import type { MessageState } from '../model/message';
import type { Role } from '../model/run';
import type { Standing } from '../model/session';
import type { TaskStatus } from '../model/task';
import type { Turn } from '../model/turn';

type State = Standing | TaskStatus | Role | Turn['state'] | MessageState | Finding['state'] | Severity;

/** The record's states, as a person reads them. */
export const labels: Record<State, Phrase> = {
  starting: msg`starting`,
  working: msg`working`,
  waiting: msg`waiting for you`,
  running: msg`running`,
  unread: msg`finished`,
  idle: msg`idle`,
  failed: msg`failed`,
  interrupted: msg`interrupted`,
  stopped: msg`stopped`,
  completed: msg`completed`,

  open: msg`open`,
  done: msg`done`,
  archived: msg`archived`,
  work: msg`work`,
  review: msg`review`,

  queued: msg`queued`,
  held: msg`held`,
  delivered: msg`delivered`,
  unconfirmed: msg`unconfirmed`,
  cancelled: msg`cancelled`,
  noted: msg`noted`,

  sent: msg`sent`,
  resolved: msg`resolved`,
  dismissed: msg`dismissed`,
  high: msg`high`,
  medium: msg`medium`,
  low: msg`low`,
};
