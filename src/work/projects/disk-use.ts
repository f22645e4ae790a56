import fs from 'node:fs/promises';
import path from 'node:path';
import type { DiskPart } from '../../contract/operations/projects';
import { msg, type Phrase } from '../../i18n/phrase';
import type { Work } from '../core/work';

interface DiskUse {
  part: DiskPart;
  name: Phrase;
  bytes: number;
}

/** What each kind of Devam's files takes, over all projects. Worktrees are the person's work, and are not counted. */
export async function diskUse(work: Work): Promise<DiskUse[]> {
  const { home } = work.options;
  const projects = work.projects.catalog.projects();
  const all = path.join(home.root, 'projects');
  const ids = projects.map(({ id }) => id);
  const forgotten = (await entriesOf(all)).filter(({ name }) => !ids.includes(name));
  const parts: [DiskPart, Phrase, string[]][] = [
    ['stores', msg`Task stores`, projects.map(({ storeDirectory }) => storeDirectory)],
    [
      'checkpoints',
      msg`Checkpoints`,
      ids.flatMap((id) => [home.contents(id), path.join(all, id, 'attachments')]),
    ],
    ['backups', msg`Backups`, ids.map(home.backups)],
    ['spools', msg`Spools`, [home.keepers]],
    ['runtimes', msg`Keeper copies`, [home.runtimes]],
    ['forgotten', msg`Forgotten projects`, forgotten.map(({ name }) => path.join(all, name))],
  ];
  const uses = [];
  for (const [part, name, folders] of parts) {
    let bytes = 0;
    for (const folder of folders) bytes += await bytesUnder(folder);
    if (part !== 'forgotten' || bytes > 0) uses.push({ part, name, bytes });
  }
  return uses;
}

const filesAtOnce = 64;

/** Files come and go while they are counted, and one that cannot be seen counts as nothing. */
async function bytesUnder(folder: string): Promise<number> {
  const entries = await entriesOf(folder);
  const sizeOf = async (entry: (typeof entries)[number]) => {
    const file = path.join(folder, entry.name);
    return entry.isFile() ? ((await fs.stat(file).catch(() => undefined))?.size ?? 0) : 0;
  };
  let bytes = 0;
  for (let at = 0; at < entries.length; at += filesAtOnce) {
    for (const size of await Promise.all(entries.slice(at, at + filesAtOnce).map(sizeOf))) bytes += size;
  }
  for (const entry of entries)
    if (entry.isDirectory()) bytes += await bytesUnder(path.join(folder, entry.name));
  return bytes;
}

const entriesOf = (folder: string) => fs.readdir(folder, { withFileTypes: true }).catch(() => []);
