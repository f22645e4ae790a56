import fs from 'node:fs';
import path from 'node:path';
import { startGitHub } from '../../support/github';
import { openOwner } from '../../support/owner';
import { git, scratch, writeFiles } from '../../support/scratch';

export const lines = (...changed) =>
  Array.from(
    { length: 12 },
    (_, at) => `${changed.find(([line]) => line === at + 1)?.[1] ?? `line ${at + 1}`}\n`,
  ).join('');

/** An owner whose repository is on a loopback GitHub. */
export async function hostedOwner({ pageSize = undefined, environment = {}, ...options } = {}) {
  const github = await startGitHub({ pageSize });
  const owner = await openOwner({
    files: { 'cart.js': lines(), 'README.md': '# Shop\n' },
    extraEnvironment: { ...github.environment, ...environment },
    ...options,
  });
  github.host(owner.repo);
  return {
    owner,
    github,
    /** Starts a task, and answers with its number and its run once it has settled. */
    async begin(prompt, more = {}) {
      const task = await owner.begin(prompt, more);
      return { task, ...(await owner.settled(task)).runs[0] };
    },
    /** What a branch on GitHub changes, by file. */
    published(branch, repository = github.remote) {
      const names = git(repository, 'diff', '--name-only', `main...${branch}`).split('\n');
      return Object.fromEntries(
        names.map((name) => [name, `${git(repository, 'show', `${branch}:${name}`)}\n`]),
      );
    },
    /** Somebody else pushes these files to a branch. */
    pushAsOther(branch, files) {
      const clone = scratch();
      git(clone, 'clone', '--quiet', '--branch', branch, github.remote, '.');
      commit(clone, files);
      git(clone, 'push', '--quiet');
      return git(clone, 'rev-parse', 'HEAD');
    },
  };
}

export function commit(directory, files) {
  writeFiles(directory, files);
  git(directory, 'add', '--', ...Object.keys(files));
  git(directory, 'commit', '--quiet', '--message=By hand');
}

export const read = (directory, name) => fs.readFileSync(path.join(directory, name), 'utf8');

/** A directive that replaces one line of cart.js. */
export const edit = (line, text) => `@RUN sed -i '${line}s/.*/${text}/' cart.js`;
