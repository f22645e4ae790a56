import fs from 'node:fs/promises';
import path from 'node:path';
import { msg } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError, hasCode, messageOf } from '../../model/errors';
import type { AgentReport } from '../../model/memory';
import type { Outcome, Usage } from '../../model/turn';

/** How one agent keeps its past conversations. Nothing behind this writes to the agent's files. */
export interface History {
  agent: string;
  configDirectory(start: { environment: Environment; directory: string }): string;
  /** The variable that sends the agent to another config folder than its usual one. */
  configVariable: string;
  transcripts(configDirectory: string): Promise<Transcript[]>;
  /** Whether a transcript that names no directory is kept with those of `directory`. */
  isFiledUnder(transcript: Transcript, directory: string): boolean;
  reader(): Reader;
  /** Titles that are kept outside the transcripts, by conversation. */
  titles(configDirectory: string): Promise<Map<string, string>>;
  /** The ids of those of `transcripts` that a running process has open. */
  running(configDirectory: string, transcripts: Transcript[]): Promise<Set<string>>;
  /** Folders to poll: one of them changes whenever a conversation is begun, resumed or left. */
  watchedFolders(configDirectory: string): string[];
}

/** Reads one transcript's records, in order. */
export interface Reader {
  /** Returns nothing for a record of an unknown type or shape. */
  entriesOf: (record: unknown) => Entry[];
  /** Whether a line that starts with `opening` can be skipped unparsed. Most of a transcript is tool output. */
  ignores: (opening: string) => boolean;
}

export interface Transcript {
  providerId: string;
  file: string;
}

/** Who began a conversation. */
export type Origin = 'person' | 'sub-agent' | 'title-writing';

/** What a transcript says, in a form common to all agents. `at` is absent where the record has no time. */
export type Entry = { at?: number } & (
  | { kind: 'opened'; directory: string; origin: Origin }
  | { kind: 'branch'; branch: string }
  | { kind: 'title'; title: string; by: 'agent' | 'person' }
  /** A title that is, or may be, another conversation's. */
  | { kind: 'other-title' }
  /** One that `joins` was sent while a turn was under way. */
  | { kind: 'prompt'; text: string; joins: boolean }
  /** The latest is the turn's answer. After a `last` one the turn is complete, unless more follows. */
  | { kind: 'reply'; text: string; last: boolean }
  /** A later entry for the same request replaces the earlier. */
  | { kind: 'usage'; request: string; usage: Usage }
  /** Absolute, or relative to the conversation's directory. */
  | { kind: 'touched'; paths: string[] }
  | { kind: 'report'; report: AgentReport }
  | { kind: 'ended'; outcome: Outcome }
);

export function timeOf(timestamp: string | undefined): number | undefined {
  const at = Date.parse(timestamp ?? '');
  return at >= 0 ? at : undefined;
}

/** A record's `type`. Most records are of no interest, and this is far cheaper than a schema's refusal. */
export function typeOf(record: unknown): unknown {
  return typeof record === 'object' && record !== null && 'type' in record ? record.type : undefined;
}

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
    const message = msg`Past sessions in ${folder} cannot be listed (${messageOf(cause)}). Check its permissions.`;
    throw new DevamError('refused', message, { cause });
  }
}
