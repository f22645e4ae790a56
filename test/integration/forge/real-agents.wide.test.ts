import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openDesk } from '../../support/desk';
import { startGitHub } from '../../support/github';
import { git, repository } from '../../support/scratch';
import { until } from '../../support/until';
import { edit, lines, read } from './hosted';

test.each(['claude', 'codex'])(
  '%s takes an issue to a merge, through the built command line and a killed owner',
  async (agent) => {
    const github = await startGitHub();
    const desk = await openDesk({ files: { 'cart.js': lines() }, extraEnvironment: github.environment });
    const library = repository({ 'index.js': 'old\n' }, path.join(desk.root, 'library'));
    github.host(desk.repo);
    github.addIssue(42, 'Wrong total', 'Totals are off.', ['Here too.']);

    const script = `@WRITE total.js total @WRITE ${library}/new.js new @RUN echo "port $DEVAM_PORT, token $GH_TOKEN." > seen`;
    const { task } = await desk.devam(
      'new',
      '--issue',
      42,
      '--worktree',
      '--agent',
      agent,
      '--add-dir',
      library,
      script,
    );
    const approved = async () => {
      const { need, runs } = await desk.settled(task);
      if (need?.kind !== 'approval') return runs[0];
      await desk.devam('approve', need.approval);
      return approved();
    };
    const { directory, worktree, turns } = await approved();
    expect(turns[0].files.map((file) => file.path).sort()).toEqual([`${library}/new.js`, 'seen', 'total.js']);
    expect(read(directory, 'seen')).toMatch(/^port \d{5}, token \.\n$/);

    // The owner dies when the branch has arrived, and before it can open the pull request.
    const hook = path.join(github.remote, 'hooks/post-receive');
    fs.mkdirSync(path.dirname(hook), { recursive: true });
    fs.writeFileSync(hook, `#!/bin/sh\nrm "$0"; kill -9 ${desk.server.pid}\n`, { mode: 0o755 });
    const opening = desk.run(['pr', task]);
    await until(() => desk.server.signalCode);
    await desk.serve();
    expect((await opening).status).toBe(0);
    expect(github.pulls).toHaveLength(1);
    expect(git(github.remote, 'rev-list', '--count', `main..${worktree.branch}`)).toBe('1');

    github.comment(7, 'Name this.', { path: 'total.js', line: 1 });
    github.check(7, 'test', 'failure', { log: 'FAIL total\n at total.js:1\n##[error]Exit 1' });
    expect(await desk.devam('findings', task)).toHaveLength(2);
    await desk.devam('say', `fix those and ${edit(2, 'named')}`);
    await approved();
    await desk.devam('pr', task);
    expect(git(github.remote, 'show', `${worktree.branch}:cart.js`)).toContain('named');

    github.merge(7);
    expect((await desk.run(['pr', task, '--status'])).stdout).toContain(`devam worktree remove ${task}`);
    expect(await desk.settled(task)).toMatchObject({ status: 'done' });
  },
);
