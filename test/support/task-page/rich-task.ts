import { scratch } from '../scratch';
import { seededDesk } from './seeded-desk';

const goal =
  'After logging in, people land on the home page instead of the page they asked for. Send them back to where they were, and cover it with a test.';

const answer = `Redirect fixed. \`login()\` now keeps the page in a **signed** \`next\` parameter.

- Paths on other hosts fall back to \`/\`
- 6 new tests, and \`npm test\` passes`;

/** A task with a failure, a hand-off, a rival in a worktree, a revert, and a review whose findings wait. */
export function richTask() {
  const usage = (input, costUsd?) => ({ input, cached: input * 0.8, output: input / 20, costUsd });
  const following = (relation, run) => ({ follows: { relation, runId: run.id } });
  return seededDesk(
    ({ run, turn, finding, revert }) => {
      const first = run('codex', { totals: { files: 1, added: 9, removed: 2 } });
      turn(first, goal, {
        answer: 'The session middleware drops the original address.',
        files: { 'src/session.ts': [9, 2] },
        usage: usage(18_400),
      });
      turn(first, 'Go on', {
        state: 'failed',
        failure: { kind: 'usage-limit', message: 'You have reached your usage limit.' },
      });

      const author = run('claude', {
        ...following('handoff', first),
        totals: { files: 4, added: 112, removed: 11 },
      });
      const rival = run('codex', {
        ...following('rival', author),
        directory: scratch(),
        worktree: { branch: 'devam/41-3', base: 'main' },
        totals: { files: 2, added: 38, removed: 15 },
      });
      turn(author, 'Finish the redirect', {
        answer: 'The address is now kept across the login form.',
        files: { 'src/auth.ts': [31, 6], 'debug.log': [1, 0] },
        usage: usage(52_000, 0.21),
      });
      turn(rival, 'Try it with a cookie instead', {
        answer: 'A short-lived cookie holds the address.',
        files: { 'src/auth.ts': [26, 15], 'src/cookies.ts': [12, 0] },
        usage: usage(31_000),
      });
      revert(author, 'debug.log');
      turn(author, 'Sign the parameter and add tests', {
        answer,
        files: { 'src/auth.ts': [22, 5], 'test/auth.test.ts': [58, 0] },
        usage: usage(74_000, 0.34),
        unseen: true,
      });

      const reviewer = run('codex', following('review', author));
      turn(reviewer, 'Review the changes', { answer: 'Three things to look at.', usage: usage(22_000) });
      const remarks = [
        {
          severity: 'low',
          path: 'src/routes.ts',
          line: 12,
          anchor: undefined,
          text: '`goBack` would be clearer as `returnTo`.',
        },
        {
          severity: 'high',
          path: 'src/auth.ts',
          line: 88,
          ticked: true,
          text: 'Open redirect: an address that starts with `//` passes the check for a local path.',
        },
        {
          severity: 'medium',
          path: 'test/auth.test.ts',
          line: 31,
          text: 'No test covers a signature that has expired.',
        },
      ];
      for (const remark of remarks) finding(author, reviewer, remark);
    },
    { goal },
  );
}
