// Runs test/portable, which needs only Node and the built program. With `--windows` it runs on Windows's Node under Wine.
import { buildSync } from 'esbuild';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { root } from './parts';
import { installWine, windowsNode, wineEnvironment } from './wine';

const built = path.join(root, '.cache/portable');
const report = path.join(built, 'report.txt');

async function main(): Promise<void> {
  const underWine = process.argv.includes('--windows') && process.platform !== 'win32';
  if (underWine) installWine();
  buildSync({
    entryPoints: [path.join(root, 'test/portable/*.ts')],
    outdir: built,
    bundle: true,
    platform: 'node',
    logLevel: 'error',
  });

  const only = process.env.DEVAM_TEST_NAME ? [`--test-name-pattern=${process.env.DEVAM_TEST_NAME}`] : [];
  const args = ['--test-reporter=spec', ...only, '.cache/portable/portable.test.js'];
  // Under Wine, Node cannot use a Unix pipe or terminal as a standard stream.
  const output = fs.openSync(report, 'w');
  const child = spawn(underWine ? 'wine' : process.execPath, underWine ? [windowsNode, ...args] : args, {
    cwd: root,
    env: underWine ? wineEnvironment : process.env,
    stdio: ['ignore', output, output],
  });
  const [status] = (await once(child, 'exit')) as [number | null];
  console.log(fs.readFileSync(report, 'utf8'));
  process.exitCode = status ?? 1;
}

void main();
