import fs from 'node:fs/promises';
import path from 'node:path';
import { DevamError, hasCode, messageOf } from '../../model/errors';

/** The `.jsonl` and `.jsonl.zst` files in `folder` and in the folders under it, down to `depth`. */
export async function filesUnder(folder: string, depth: number): Promise<string[]> {
  const found: string[][] = [];
  for (const name of await namesIn(folder)) {
    const file = path.join(folder, name);
    if (/\.jsonl(\.zst)?$/.test(name)) found.push([file]);
    else if (depth > 0) found.push(await filesUnder(file, depth - 1));
  }
  return found.flat();
}

async function namesIn(folder: string): Promise<string[]> {
  try {
    return await fs.readdir(folder);
  } catch (cause) {
    if (hasCode(cause, 'ENOENT', 'ENOTDIR')) return [];
    const message = `Past sessions in ${folder} cannot be listed (${messageOf(cause)}). Check its permissions.`;
    throw new DevamError('refused', message, { cause });
  }
}
