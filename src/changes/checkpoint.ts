import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import * as z from 'zod';
import { DevamError, messageOf } from '../model/errors';
import { FileVersion, GitPosition } from '../model/file-change';
import { makePrivateDirectory } from '../platform/home';
import { newId } from '../platform/ids';
import { History } from './history';

/** A file as a checkpoint saw it, with what is needed to tell later that it has not changed. */
const Entry = FileVersion.extend({
  modified: z.number(),
  changed: z.number(),
  inode: z.number(),
  /** It was too new for its times to show a further change, so it is read again next time. */
  fresh: z.boolean(),
  /** Git has stopped listing it. It is still followed, or it would look deleted. */
  ignored: z.boolean(),
  /** Git did not track it, so its copy is kept apart and not for long. */
  temporary: z.boolean().optional(),
});
export type Entry = z.infer<typeof Entry>;

const Header = z.object({
  format: z.literal(1),
  folder: z.string(),
  takenAt: z.number(),
  position: GitPosition,
  /** One for each repository: the directory's own, and those nested in it. */
  histories: z.array(History),
  count: z.number(),
});

/** A directory at one moment. Checkpoints share the entries that did not change between them. */
export interface Checkpoint extends Omit<z.infer<typeof Header>, 'format' | 'count'> {
  files: ReadonlyMap<string, Entry>;
}

const Line = z.array(z.tuple([z.string(), Entry]));
const entriesInLine = 500;

/** Replaces `file` atomically. It is written and read a line at a time, to keep the keeper small. */
export async function writeCheckpoint({ files, ...rest }: Checkpoint, file: string): Promise<void> {
  function* lines() {
    yield `${JSON.stringify({ format: 1, ...rest, count: files.size })}\n`;
    const line = [];
    for (const pair of files)
      if (line.push(pair) === entriesInLine) yield `${JSON.stringify(line.splice(0))}\n`;
    yield `${JSON.stringify(line)}\n`;
  }
  const draft = `${file}.${newId()}`;
  makePrivateDirectory(path.dirname(file));
  try {
    await fs.promises.writeFile(draft, lines(), { mode: 0o600 });
    await fs.promises.rename(draft, file);
  } finally {
    await fs.promises.rm(draft, { force: true });
  }
}

export async function readCheckpoint(file: string): Promise<Checkpoint> {
  const input = fs.createReadStream(file);
  try {
    let header: z.infer<typeof Header> | undefined;
    const files = new Map<string, Entry>();
    for await (const line of readline.createInterface({ input })) {
      if (header) for (const [name, entry] of Line.parse(JSON.parse(line))) files.set(name, entry);
      else header = Header.parse(JSON.parse(line));
    }
    if (header?.count !== files.size) throw new Error('it is incomplete');
    const { folder, takenAt, position, histories } = header;
    return { folder, takenAt, position, histories, files };
  } catch (error) {
    const because =
      error instanceof z.ZodError || error instanceof SyntaxError ? 'it is damaged' : messageOf(error);
    throw new DevamError('not-found', `The checkpoint ${file} cannot be read: ${because}.`, { cause: error });
  } finally {
    input.destroy();
  }
}
