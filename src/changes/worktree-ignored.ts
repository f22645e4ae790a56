import fs from 'node:fs';
import path from 'node:path';
import { makePrivateDirectory } from '../platform/paths';
import { renameSync } from '../platform/write-file';
import { joinRecords, onDisk, parentOf, splitRecords } from './file-names';
import { gitList, type GitContext } from './git';
import { submodulesOf } from './save-worktree';

/** Folders that a tool fills again by itself. Build output is not among them: `dist` or `out` may hold anything. */
const caches =
  /(^|\/)(node_modules|__pycache__|\.(gradle|next|nuxt|parcel-cache|svelte-kit|tox|turbo)|\.DS_Store)$/;
/** A folder with one of these says itself that it is a cache, or a Python environment. */
const cacheMarks = ['CACHEDIR.TAG', 'pyvenv.cfg'];
/** Names what was moved, as a folder such as a database's must come back whole and not be merged. */
const listName = '.devam-kept';

/** Where a removed worktree's ignored files wait, under their own paths. */
export function keptFolder(directory: string): string {
  return `${directory}.kept`;
}

/** Sets aside the ignored files that cannot be made again, then calls `remove`. If that fails, they are put back. */
export async function keepingIgnored(repo: GitContext, remove: () => Promise<unknown>): Promise<void> {
  const { directory } = repo;
  const kept = keptFolder(directory);
  const names = (await ignoredIn(repo)).filter((name) => !isCache(directory, name));
  if (names.length === 0) {
    await remove();
    return;
  }

  // Left by a removal or a return that was cut off. Nothing in it may be replaced.
  if (fs.existsSync(kept)) renameSync(kept, `${kept}-${Date.now()}`);
  fs.writeFileSync(path.join(makePrivateDirectory(kept), listName), joinRecords(names));
  try {
    for (const name of names) move(name, directory, kept);
    await remove();
  } catch (error) {
    if (fs.existsSync(directory)) restoreIgnored(directory);
    throw error;
  }
}

/** Brings back what was set aside, in place of whatever a new worktree's set-up has put at the same paths. */
export function restoreIgnored(directory: string): void {
  const kept = keptFolder(directory);
  const list = path.join(kept, listName);
  if (!fs.existsSync(list)) return;
  for (const name of splitRecords(fs.readFileSync(list))) {
    if (!fs.lstatSync(onDisk(kept, name), { throwIfNoEntry: false })) continue;
    fs.rmSync(onDisk(directory, name), { recursive: true, force: true });
    move(name, kept, directory);
  }
  fs.rmSync(list);
  const left = fs.readdirSync(kept, { recursive: true, withFileTypes: true });
  if (left.every((entry) => entry.isDirectory())) fs.rmSync(kept, { recursive: true });
}

/** The ignored files and folders of a work tree and of its submodules. */
async function ignoredIn(repo: GitContext): Promise<string[]> {
  const args = ['status', '-z', '--porcelain', '--no-renames', '--untracked-files=all', '--ignored=matching'];
  const names = (await gitList(repo, args))
    .filter((record) => record.startsWith('!! '))
    .map((record) => record.slice(3).replace(/\/$/, ''));
  const untracked = await gitList(repo, ['ls-files', '-z', '--others', '--exclude-standard']);
  const repositories = [
    ...(await submodulesOf(repo)).map(({ name }) => name),
    ...untracked.filter((name) => name.endsWith('/')).map((name) => name.slice(0, -1)),
  ];
  for (const name of repositories) {
    const directory = path.join(repo.directory, name);
    if (!fs.existsSync(path.join(directory, '.git'))) continue;
    for (const inner of await ignoredIn({ ...repo, directory })) names.push(`${name}/${inner}`);
  }
  return names;
}

function isCache(directory: string, name: string): boolean {
  const folders = [name, parentOf(name)].filter(Boolean);
  return folders.some(
    (folder) =>
      caches.test(folder) || cacheMarks.some((mark) => fs.existsSync(onDisk(directory, `${folder}/${mark}`))),
  );
}

function move(name: string, from: string, to: string): void {
  fs.mkdirSync(onDisk(to, parentOf(name)), { recursive: true });
  renameSync(onDisk(from, name), onDisk(to, name));
}
