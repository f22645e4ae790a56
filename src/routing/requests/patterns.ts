import type { RoutedIntent } from '../decision';
import type { Tag } from '../languages/language';

/** One way of asking Devam for something, in any language. */
export interface Pattern {
  action: Exclude<RoutedIntent['action'], 'remember'>;
  /** A word for each of these. The first is the verb. */
  needs: Tag[];
  /** Words that may come with them. Any other word must be part of a task's name. */
  allows?: Tag[];
  /**
   * What must be said besides. `name`: a task's name. `task`: that, its number or the word "task".
   * `record`: that, a period or an agent's work. `agent`: who is to do it. `setting`: that or a directory.
   * `detail`: either, or a task. `author`: an agent that is at work.
   */
  requires?: 'name' | 'task' | 'record' | 'period' | 'agent' | 'author' | 'setting' | 'detail';
  /** Its verb does not count if it can mean one of these as well. */
  unless?: Tag[];
  /** Its verb is as often about code ("stop the spinner"), so that a bare name must be much like a title. */
  strict?: true;
  /** The task may stand on either side of the verb. */
  anyOrder?: true;
  /** Once an agent is asked, an object that names no task is what to do in the current one. */
  takesWork?: true;
}

const asking: Tag[] = [
  'should',
  'run',
  'work',
  'give',
  'use',
  'goTo',
  'inspect',
  'again',
  'instead',
  'changes',
  'diff',
];
const handing: Tag[] = ['stop', 'use', 'give', 'takeOver', 'resume', 'work', 'instead', 'same', 'try'];
const retrying: Tag[] = [
  'create',
  'stop',
  'retry',
  'try',
  'run',
  'rerun',
  'again',
  'give',
  'use',
  'instead',
  'same',
  'fresh',
  'scratch',
];
const recalling: Tag[] = [
  'show',
  'asks',
  'activity',
  'status',
  'summary',
  'standup',
  'about',
  'again',
  'work',
];

/** In the order in which they are tried. */
export const patterns: readonly Pattern[] = [
  { action: 'review', needs: ['review'], allows: [...asking, 'review'], strict: true, takesWork: true },
  { action: 'review', needs: ['give', 'review'], allows: asking, requires: 'agent' },
  { action: 'review', needs: ['have', 'review'], allows: asking, strict: true },
  { action: 'review', needs: ['tell', 'review'], allows: asking, strict: true },
  { action: 'review', needs: ['have', 'inspect'], allows: asking, requires: 'agent', strict: true },
  { action: 'review', needs: ['reviewer'], allows: [...asking, 'create'], requires: 'agent', strict: true },
  { action: 'review', needs: ['create', 'reviewer'], requires: 'task', strict: true },
  { action: 'review', needs: ['show', 'pointer'], unless: ['give', 'work'], requires: 'agent', strict: true },
  { action: 'review', needs: ['aReview'], allows: asking, requires: 'agent', strict: true, anyOrder: true },
  { action: 'review', needs: ['inspect'], allows: asking, requires: 'agent', strict: true, takesWork: true },

  { action: 'retry', needs: ['retry'], allows: retrying, strict: true },
  { action: 'retry', needs: ['give', 'retry'], allows: retrying, strict: true },
  { action: 'retry', needs: ['try', 'again'], allows: retrying, strict: true },
  { action: 'retry', needs: ['try', 'fresh'], allows: retrying, strict: true },
  { action: 'retry', needs: ['again', 'scratch'], allows: retrying, strict: true },
  { action: 'retry', needs: ['rerun', 'scratch'], allows: retrying, strict: true },
  { action: 'retry', needs: ['run', 'scratch'], allows: retrying, strict: true },
  { action: 'retry', needs: ['run', 'again'], allows: retrying, requires: 'detail', strict: true },
  { action: 'retry', needs: ['run', 'over'], allows: retrying, requires: 'detail', strict: true },
  { action: 'retry', needs: ['rerun'], allows: retrying, requires: 'detail', strict: true },

  {
    action: 'handoff',
    needs: ['takeOver'],
    allows: [...handing, 'should'],
    requires: 'agent',
    takesWork: true,
  },
  { action: 'handoff', needs: ['resume'], allows: [...handing, 'should'], requires: 'agent' },
  { action: 'handoff', needs: ['give'], allows: handing, requires: 'agent', strict: true },
  {
    action: 'handoff',
    needs: ['work'],
    allows: [...handing, 'should'],
    requires: 'agent',
    strict: true,
    takesWork: true,
  },
  { action: 'handoff', needs: ['goTo'], allows: [...handing, 'goTo'], requires: 'agent', strict: true },
  { action: 'handoff', needs: ['use'], allows: handing, requires: 'agent', strict: true },
  { action: 'handoff', needs: ['try'], allows: handing, requires: 'agent', strict: true },
  { action: 'handoff', needs: ['changed', 'theAgent'], requires: 'agent', strict: true },
  { action: 'handoff', needs: ['tell', 'in'], requires: 'agent', strict: true },
  { action: 'handoff', needs: ['instead'], requires: 'agent', strict: true },
  { action: 'retry', needs: ['again'], allows: ['same', 'fresh'], requires: 'setting', strict: true },

  { action: 'continue', needs: ['resume'], allows: ['resume', 'again', 'instead', 'same'] },

  { action: 'diff', needs: ['whichFiles', 'changed'], allows: ['asks'], anyOrder: true },
  { action: 'recall', needs: ['status'], allows: recalling, anyOrder: true },
  { action: 'recall', needs: ['standup'], allows: recalling, anyOrder: true },
  {
    action: 'recall',
    needs: ['which'],
    allows: [...recalling, 'changed'],
    requires: 'record',
    anyOrder: true,
  },
  {
    action: 'recall',
    needs: ['summary'],
    allows: [...recalling, 'goTo'],
    requires: 'record',
    strict: true,
    anyOrder: true,
  },
  {
    action: 'recall',
    needs: ['whoOrWhen', 'changed'],
    allows: recalling,
    requires: 'task',
    strict: true,
    anyOrder: true,
  },
  { action: 'recall', needs: ['asks', 'activity'], allows: recalling, requires: 'record', anyOrder: true },
  { action: 'recall', needs: ['show', 'activity'], allows: recalling, requires: 'period', anyOrder: true },
  { action: 'recall', needs: ['asks', 'finished'], allows: recalling, requires: 'record', anyOrder: true },
  { action: 'recall', needs: ['asks', 'changed'], allows: recalling, requires: 'period', anyOrder: true },

  { action: 'diff', needs: ['diff'], allows: ['show', 'give', 'asks', 'changes', 'again'], anyOrder: true },
  { action: 'diff', needs: ['changes'], allows: ['show', 'asks', 'again'], strict: true, anyOrder: true },
  { action: 'diff', needs: ['asks', 'changed'], allows: ['show', 'asks'], strict: true, anyOrder: true },
  { action: 'diff', needs: ['show', 'changed'], allows: ['asks', 'you'], strict: true, anyOrder: true },

  { action: 'continue', needs: ['goTo'], allows: ['again', 'instead'], requires: 'task', strict: true },
  { action: 'continue', needs: ['work'], allows: ['again', 'instead'], requires: 'name', strict: true },

  { action: 'done', needs: ['stop', 'finished'], requires: 'task', strict: true },
  { action: 'stop', needs: ['stop'], allows: ['stop'], strict: true },
  { action: 'stop', needs: ['create', 'stop'], requires: 'author', strict: true },
  { action: 'stop', needs: ['tell', 'stop'], requires: 'task', strict: true },

  { action: 'done', needs: ['mark', 'finished'], allows: ['close'], strict: true },
  { action: 'done', needs: ['close'], allows: ['finished', 'close'], strict: true },
  {
    action: 'done',
    needs: ['finished'],
    allows: ['statement'],
    requires: 'task',
    strict: true,
    anyOrder: true,
  },

  { action: 'recall', needs: ['asks', 'latest'], requires: 'task', strict: true },
  { action: 'recall', needs: ['show'], allows: recalling, requires: 'task', strict: true },
];
