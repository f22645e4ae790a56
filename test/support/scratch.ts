import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { commitAll } from './repository';

export { git, writeFiles } from './repository';

export const root = path.join(__dirname, '../..');
export const dist = path.join(root, 'dist');

/** An empty folder that is removed when the test ends. */
export function scratch() {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-test-')));
  onTestFinished(() => fs.rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return directory;
}

/** A repository on `main` with `files` in its one commit. */
export function repository(files = { 'README.md': '# Shop\n' }, directory = path.join(scratch(), 'shop')) {
  commitAll(directory, files);
  return directory;
}
