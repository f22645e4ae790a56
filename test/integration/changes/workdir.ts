import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Checkpoints } from '../../../src/changes/checkpoints';
import { Contents } from '../../../src/changes/contents';
import { gitEnvironment } from '../../support/repository';
import { scratch } from '../../support/scratch';

export const environment = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: os.devNull,
  GIT_CONFIG_NOSYSTEM: '1',
};

/** Starts a repository whose one commit holds `a` (the numbers 1 to 20) and `b`. */
export const start = 'git init -q -b main; seq 20 > a; echo b > b; git add -A; git commit -qm Start';

/** A folder made by a shell script, with checkpoints on it. `commit` is short for adding and committing all. */
export function workdir(setUp = start, overrides = {}) {
  const outside = scratch();
  const top = path.join(outside, 'shop');
  fs.mkdirSync(top);
  const sh = (script, input = undefined) =>
    // Node's pipes are sockets, and on a socket bash reads this machine's .bashrc unless told not to.
    execFileSync('bash', ['--norc', '-ec', `commit() { git add -A; git commit -qm Work "$@"; }\n${script}`], {
      cwd: top,
      env: gitEnvironment,
      encoding: 'utf8',
      stdio: 'pipe',
      input,
    }).trimEnd();
  sh(setUp);

  const contents = new Contents(path.join(outside, 'contents'));
  const place = { directory: path.join(top, overrides.within ?? ''), contents, environment, ...overrides };
  const checkpoints = new Checkpoints(place);
  const turn = async (script) => {
    const before = await checkpoints.take();
    sh(script);
    return changesBetween(checkpoints, before, await checkpoints.take());
  };
  return { ...place, place, outside, sh, checkpoints, turn };
}

/** Everything that changed, whoever changed it, apart from what git alone brought in. */
export async function changesBetween(checkpoints, before, after) {
  return checkpoints.describe((await checkpoints.differences(before, after)).filter(({ byGit }) => !byGit));
}

/** One line for each change: "a -> c +1 -0 git". */
export function summary(files) {
  return files.map(({ path, renamedFrom, before, after, binary, added, removed, marks }) => {
    const name = renamedFrom ? `${renamedFrom} -> ${path}` : path;
    const kind = !before ? 'new' : !after ? 'gone' : before.mode === after.mode ? '' : after.mode;
    const size = after?.skipped ?? before?.skipped ?? (binary ? 'binary' : `+${added} -${removed}`);
    return [name, kind, size, ...marks].filter(Boolean).join(' ');
  });
}

/** Every file and link under a folder, by the bytes of its name: its kind and a digest of its content. */
export function tree(directory, { withGit = false } = {}) {
  const found = {};
  const onDisk = (name) => Buffer.from(`${directory}/${name}`, 'latin1');
  const visit = (folder) => {
    for (const child of fs.readdirSync(onDisk(folder), 'latin1')) {
      if (child === '.git' && !withGit) continue;
      const name = folder + child;
      const stat = fs.lstatSync(onDisk(name));
      if (stat.isDirectory()) visit(`${name}/`);
      else if (stat.isSymbolicLink()) found[name] = `link ${fs.readlinkSync(onDisk(name), 'latin1')}`;
      else if (stat.isFile()) found[name] = `${stat.mode & 0o100} ${digest(fs.readFileSync(onDisk(name)))}`;
    }
  };
  visit('');
  return found;
}

export const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
