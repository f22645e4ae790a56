import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Checkpoints } from '../../src/changes/checkpoints';
import { Contents } from '../../src/changes/contents';

const [fileCount, rounds] = [50_000, 11];
const environment = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: os.devNull, GIT_CONFIG_NOSYSTEM: '1' };

/** Files newer than this are read again by git and by checkpoints alike, which a settled project's are not. */
const settleMs = 2100;

export default async function checkpoint() {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  try {
    const directory = path.join(scratch, 'project');
    const git = (...args) => promisify(execFile)('git', args, { cwd: directory, env: environment });
    const fileOf = (n) => path.join(directory, `package-${n % 50}`, `module-${n % 2500}`, `file-${n}.ts`);
    for (let n = 0; n < fileCount; n++) {
      if (n < 2500) fs.mkdirSync(path.dirname(fileOf(n)), { recursive: true });
      fs.writeFileSync(fileOf(n), `export const value = ${n};\n`.repeat(40));
    }
    await sleep(settleMs);
    await git('init', '--quiet');
    await git('-c', 'core.bigFileThreshold=1', 'add', '--all');
    await git(
      '-c',
      'user.name=Bench',
      '-c',
      'user.email=bench@example.invalid',
      '-c',
      'gc.auto=0',
      'commit',
      '-qm',
      'Start',
    );

    const contents = new Contents(path.join(scratch, 'contents'));
    const checkpoints = new Checkpoints({ directory, contents, environment });
    const first = await timed(() => checkpoints.take());
    const stored = await contents.size();

    const [later, status] = [[], []];
    for (let round = 0; round < rounds; round++) {
      for (let n = 0; n < 5; n++) fs.appendFileSync(fileOf(round * 5 + n), '// Edited.\n');
      status.push(await timed(() => git('status', '--porcelain')));
      later.push(await timed(() => checkpoints.take()));
    }
    const resumed = await timed(() => new Checkpoints({ directory, contents, environment }).take());

    return {
      checkpoint: { ours: median(later), baseline: median(status), unit: 'ms', target: 1.2 },
      checkpointFirst: { ours: first, unit: 'ms' },
      checkpointFirstDisk: { ours: stored / 1e6, unit: 'MB' },
      checkpointNextSession: { ours: resumed, unit: 'ms' },
    };
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function median(times) {
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}
