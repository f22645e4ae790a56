import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';

/** Where Devam keeps what is not one workspace's. Nothing here is created until it is used. */
export function homeAt(root: string) {
  const ofProject = (part: string) => (projectId: string) => path.join(root, 'projects', projectId, part);
  return {
    root,
    lock: path.join(root, 'lock'),
    catalog: path.join(root, 'catalog.json'),
    person: path.join(root, 'person.json'),
    /** One folder for each live keeper: its address and its spool. */
    keepers: path.join(root, 'keepers'),
    /** Copies of the keeper's program, which outlive extension updates. */
    runtimes: path.join(root, 'runtimes'),
    /** On Windows and macOS, a locked file for each of Devam's running processes. */
    processes: path.join(root, 'processes'),
    worktrees: path.join(root, 'worktrees'),
    /** The store of a project that was added with no window. */
    store: ofProject('store'),
    backups: ofProject('backups'),
    contents: ofProject('contents'),
  };
}
export type Home = ReturnType<typeof homeAt>;

export function findHome(environment: NodeJS.ProcessEnv = process.env): Home {
  return homeAt(path.resolve(environment.DEVAM_HOME || path.join(os.homedir(), '.devam')));
}

/** Creates `directory` and its parents so that only this user can enter what is new. */
export function makePrivateDirectory(directory: string): string {
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  return directory;
}

/**
 * A path as the disk spells it, with links followed. The same file then has the same name whether it was given as
 * `c:\Shop` or `C:\shop`, and composed or decomposed. What does not exist yet keeps the spelling that it was given.
 */
export function realPath(file: string): string {
  const whole = path.resolve(file);
  if (fs.existsSync(whole)) return fs.realpathSync.native(whole);
  const parent = path.dirname(whole);
  return parent === whole ? whole : path.join(realPath(parent), path.basename(whole));
}

/** Whether `file` is `directory` or lies under it, going by the names alone. */
export function isInside(directory: string, file: string): boolean {
  const relative = path.relative(directory, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Loads another bundle of `dist` only when it is needed. */
export function loadBundle(file: string): unknown {
  return createRequire(__filename)(`./${file}`);
}
