import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export function writeFiles(directory, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    fs.writeFileSync(path.join(directory, name), content);
  }
}

/** None of this machine's configuration. */
export const gitEnvironment = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: os.devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  // Sample hooks and automatic upkeep are most of what a small repository costs to make.
  GIT_TEMPLATE_DIR: '',
  GIT_CONFIG_PARAMETERS: "'maintenance.auto=false'",
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.invalid',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.invalid',
};

export function git(directory, ...args) {
  return execFileSync('git', args, {
    cwd: directory,
    env: gitEnvironment,
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
}

/** Makes `directory` a repository on `main` with `files` in its one commit. */
export function commitAll(directory, files) {
  writeFiles(directory, files);
  git(directory, 'init', '--quiet', '--initial-branch=main');
  for (const folder of ['hooks', 'info'])
    fs.mkdirSync(path.join(directory, '.git', folder), { recursive: true });
  git(directory, 'add', '--all');
  git(directory, 'commit', '--quiet', '--message=Start');
}
