// Runs `npm ci` when what is installed is not what the lock file says. Plain JavaScript: it runs before tsx is there.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const folder = path.resolve(process.argv[2] ?? '.');

function read(...parts) {
  const file = path.join(folder, ...parts);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
}

const installed = Object.entries(read('package-lock.json').packages)
  .filter(([place, locked]) => place && !locked.optional)
  .every(([place, locked]) => read(place, 'package.json')?.version === locked.version);

// This npm would inherit the flags of the one that started it, such as `--global` and `--silent`.
const flags = '--include=dev --global=false --location=project --loglevel=error';
// The project's own packages need no script, and its `prepare` would build what the caller is about to.
const scripts = process.argv[2] ? '' : '--ignore-scripts';

// Standard output is left to the script that follows, which may print JSON.
if (!installed) execSync(`npm ci ${flags} ${scripts}`, { cwd: folder, stdio: ['ignore', 2, 2] });
