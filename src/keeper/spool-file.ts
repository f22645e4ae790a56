import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { hasCode } from '../model/errors';
import { NumberedEvent } from '../model/keeper-event';
import { replaceFile } from './folder';
import { SpoolEntry } from './operations';

/** The entries on disk, in rising order. A torn or damaged line costs only itself. */
export function readSpool(file: string): SpoolEntry[] {
  let text: string;
  try {
    text = fs.readFileSync(file, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
  const entries: SpoolEntry[] = [];
  for (const line of text.split('\n')) {
    const entry = decode(line);
    if (entry && entry.number > (entries.at(-1)?.number ?? 0)) entries.push(entry);
  }
  return entries;
}

/** Returns once the entries are on the disk itself. */
export function appendToSpool(file: string, entries: SpoolEntry[]): void {
  fs.appendFileSync(file, entries.map(encode).join(''), { mode: 0o600, flush: true });
}

export function rewriteSpool(file: string, entries: SpoolEntry[]): void {
  replaceFile(file, entries.map(encode).join(''));
}

/** The entries that this version understands. */
export function knownEvents(entries: SpoolEntry[]): NumberedEvent[] {
  return entries.flatMap((entry) => NumberedEvent.safeParse(entry).data ?? []);
}

/** The newline comes first, so that an entry never continues a torn one. */
function encode(entry: SpoolEntry): string {
  const json = JSON.stringify(entry);
  return `\n${checksum(json)} ${json}`;
}

function decode(line: string): SpoolEntry | undefined {
  const json = line.slice(line.indexOf(' ') + 1);
  if (line !== `${checksum(json)} ${json}`) return undefined;
  return SpoolEntry.safeParse(JSON.parse(json)).data;
}

function checksum(json: string): string {
  return createHash('sha256').update(json).digest('hex').slice(0, 12);
}
