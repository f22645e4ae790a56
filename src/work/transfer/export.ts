import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { DevamError, messageOf } from '../../model/errors';
import { replaceFile } from '../../store/durable-file';
import type { Operation } from '../work';
import { excerpt, type Account } from './excerpt';
import { projectExport } from './project-export';
import { requireAbsolute } from './require-absolute';

/** Characters in one answer: far under the socket's limit, however they are escaped. */
const longestText = 16 * 1024 * 1024;

export const exportText: Operation<'export.text'> = async (work, { what }, { caller }) => {
  let text = '';
  for await (const piece of excerpt(work, what, caller, { tasks: 0, warnings: [] })) {
    text += piece;
    if (text.length > longestText)
      throw new DevamError('too-large', 'That is more than 16 MB of text. Export it to a file instead.');
  }
  return text;
};

export const exportFile: Operation<'export.file'> = async (work, { what, file }, { caller }) => {
  requireAbsolute(file);
  const account: Account = { tasks: 0, warnings: [] };
  const pieces =
    what.of === 'project'
      ? projectExport(work, await work.projects.open(what.project), account)
      : excerpt(work, what, caller, account);
  const bytes = await writeExport(file, pieces).catch((cause: unknown) => {
    if (cause instanceof DevamError) throw cause;
    const why = cause instanceof RangeError ? 'one task holds more than 500 MB of text' : messageOf(cause);
    throw new DevamError('store-write', `Nothing was exported to ${file}: ${why}.`, { cause });
  });
  return { ...account, bytes };
};

/** An earlier file of that name stays until the new one is whole and on the disk. Resolves to its size. */
async function writeExport(file: string, pieces: AsyncIterable<string>): Promise<number> {
  const present = fs.statSync(file, { throwIfNoEntry: false });
  if (present && !present.isFile())
    throw new DevamError('bad-input', `${file} is not a regular file. Name one.`);
  const target = present ? fs.realpathSync(file) : file;
  await replaceFile(target, (draft) =>
    pipeline(pieces, fs.createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true })),
  );
  return fs.statSync(target).size;
}
