import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const vsix = path.join(__dirname, '../../../.cache/devam.vsix');

/** Editor tests run what people install, packaged once from the build that the run began with. */
export default function packageExtension() {
  fs.mkdirSync(path.dirname(vsix), { recursive: true });
  execFileSync('npm', ['run', '-s', 'vsix', '--', '--out', vsix], { stdio: ['ignore', 'ignore', 'inherit'] });
}
