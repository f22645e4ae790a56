import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import build from '../build';

export const vsix = path.join(__dirname, '../../../.cache/devam.vsix');

/** Editor tests run what people install, packaged once for the run. */
export default function packageExtension() {
  // Vitest runs a project's set-up before the shared one.
  build();
  fs.mkdirSync(path.dirname(vsix), { recursive: true });
  execFileSync('npm', ['run', '-s', 'vsix', '--', '--out', vsix], { stdio: ['ignore', 'ignore', 'inherit'] });
}
