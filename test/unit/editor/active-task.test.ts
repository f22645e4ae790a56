import { expect, test, vi } from 'vitest';
import { activeSubject } from '../../../src/editor/active-task';
import { workRun } from '../../../src/editor/ui/subject';

vi.mock('vscode', () => ({ env: { language: 'en' } }));

const [two, four] = [{ task: 2 }, { task: 4 }];
const terminal = (subject, focused) => ({ subject, focused });

test.each([
  [
    'the terminal that has the keyboard',
    { terminal: terminal(two, true), tab: four, row: four, lastUsed: 'terminal' },
  ],
  ['the tab that they turned to', { terminal: terminal(four, false), tab: two, row: four, lastUsed: 'tab' }],
  ['the row that they selected', { terminal: terminal(four, false), tab: four, row: two, lastUsed: 'row' }],
  [
    'the shell that they typed in, when nothing else is in sight',
    { terminal: terminal(two, undefined), lastUsed: 'terminal' },
  ],
  ['the tab, when all in sight agrees', { terminal: terminal(two, false), tab: two, lastUsed: 'terminal' }],
  ['the tab that a reload brought back', { tab: two }],
] as const)('a command is about %s', (_, inSight) => {
  expect(activeSubject(inSight)).toEqual(two);
});

test.each([
  ['nothing is in sight', {}],
  [
    'they have left the terminal, perhaps for another task’s tab',
    { terminal: terminal(four, false), tab: two, lastUsed: 'terminal' },
  ],
  [
    'they have left the terminal, whose panel may be closed',
    { terminal: terminal(four, false), lastUsed: 'terminal' },
  ],
  ['they are in an ordinary file', { terminal: terminal(four, false), row: four, lastUsed: 'tab' }],
  [
    'they may have clicked into another task’s shell',
    { terminal: terminal(four, undefined), tab: two, lastUsed: 'tab' },
  ],
  [
    'they may have clicked from a shell into another task’s tab',
    { terminal: terminal(four, undefined), tab: two, lastUsed: 'terminal' },
  ],
  [
    'a tab opened behind the terminal that has the keyboard',
    { terminal: terminal(four, true), tab: two, lastUsed: 'tab' },
  ],
] as const)('the person is asked when %s', (_, inSight) => {
  expect(activeSubject(inSight)).toBeUndefined();
});

test('an old terminal stands for whoever has its files now, and a chosen row for itself', () => {
  const [first, handedOff, rival] = [
    { number: 1, role: 'work', directory: '/shop' },
    { number: 2, role: 'work', directory: '/shop' },
    { number: 3, role: 'work', directory: '/worktree' },
  ];
  const task = { runs: [first, handedOff, rival], currentRun: 3 };
  expect(workRun({ task, shown: first })).toBe(handedOff);
  expect(workRun({ task, run: first })).toBe(first);
  expect(workRun({ task })).toBe(rival);
});
