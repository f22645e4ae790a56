import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { Assembler } from 'stream-json/assembler.js';
import { parser, type Token } from 'stream-json/parser.js';
import { inSlices } from '../../changes/change-detector';
import { hashOf } from '../../changes/contents';
import { staysInside } from '../../changes/file-names';
import { msg, type Phrase } from '../../i18n/phrase';
import { DevamError, hasCode, parse, textOf } from '../../model/errors';
import type { TurnFile } from '../../model/file-change';
import { hashesIn } from '../../model/records';
import { oneLine } from '../../model/text';
import {
  Bundle,
  Content,
  Header,
  listed,
  listOf,
  mostRecordText,
  projectFormat,
  type ExportedProject,
} from './project-format';

/** An export that has been checked whole. The bytes of its contents are left in the file. */
interface ProjectExport {
  project: ExportedProject;
  tasks: Bundle[];
  missing: Set<string>;
}

/** Writes nothing. An editor may have put the members in any order, so nothing is judged before the version is known. */
export async function readExport(file: string): Promise<ProjectExport> {
  try {
    if (!fs.statSync(file).isFile()) throw invalid(msg`it is not a regular file`);
    const members = new Map<string, unknown>();
    const tasks: unknown[] = [];
    const contents: ReturnType<typeof checkContent>[] = [];
    let length = 0;
    for await (const { name, value, item } of jsonMembers(file)) {
      if (!item && members.has(name)) throw invalid(msg`it has "${oneLine(name)}" twice`);
      if (!item) members.set(name, value);
      else if (name === 'contents') contents.push(checkContent(value));
      else if (name === 'tasks' && (length += JSON.stringify(value).length) <= mostRecordText)
        tasks.push(value);
    }
    checkVersion(members.get('format'), members.get('version'));
    if (length > mostRecordText)
      throw new DevamError('too-large', msg`it holds more than 200 MB of task text`);
    const absent = ['tasks', 'contents'].find((name) => !Array.isArray(members.get(name)));
    if (absent) throw invalid(msg`it has no "${absent}" list`);
    const { project } = parse(Header, Object.fromEntries(members), 'its header');
    const damaged = contents.findIndex(({ state }) => state === 'damaged');
    if (damaged >= 0) throw invalid(msg`item ${damaged + 1} of its contents does not match its hash`);

    const known = { hashes: new Set(contents.map(({ hash }) => hash)), names: new Set<string>() };
    const bundles: Bundle[] = [];
    await inSlices(tasks, (task) => {
      const bundle = parse(Bundle, task, `item ${bundles.length + 1} of its tasks`);
      checkBundle(bundle, known);
      bundles.push(bundle);
    });
    const missing = new Set(contents.flatMap(({ hash, state }) => (state === 'missing' ? hash : [])));
    return { project, tasks: bundles, missing };
  } catch (cause) {
    const code =
      cause instanceof DevamError ? cause.code : cause instanceof RangeError ? 'too-large' : 'bad-input';
    throw new DevamError(code, msg`Nothing was restored from ${file}: ${textOf(cause)}.`, { cause });
  }
}

const invalid = (cause: Phrase) => new DevamError('bad-input', cause);

function checkVersion(format: unknown, version: unknown): void {
  if (format !== projectFormat.format)
    throw invalid(msg`it is not a project export. \`devam export\` makes one`);
  if (version === 1 || version === 2 || version === projectFormat.version) return;
  throw new DevamError(
    'version',
    typeof version === 'number' && version > projectFormat.version
      ? msg`it is in format ${version}, and this Devam reads format ${projectFormat.version}. Update Devam`
      : msg`its version is not one that Devam has written. This Devam reads format ${projectFormat.version}`,
  );
}

function checkContent(value: unknown): { hash: string; state: 'intact' | 'missing' | 'damaged' } {
  const content = Content.safeParse(value).data;
  if (!content) return { hash: '', state: 'damaged' };
  if (!('base64' in content)) return { hash: content.hash, state: 'missing' };
  return {
    hash: content.hash,
    state: hashOf(Buffer.from(content.base64, 'base64')) === content.hash ? 'intact' : 'damaged',
  };
}

/** What the export holds: its contents, and the ids and numbers of the tasks checked so far. */
interface Known {
  hashes: Set<string>;
  names: Set<string>;
}

/** Throws unless the task's records are consistent, and name no file outside the project and no branch but Devam's. */
function checkBundle(task: Bundle, known: Known): void {
  for (const fault of faultsOf(task, known)) throw invalid(fault);
}

function* faultsOf(task: Bundle, { hashes, names }: Known): Generator<Phrase> {
  const unique = [
    msg`the id ${task.id}`,
    msg`the number ${task.number}`,
    ...task.runs.map(({ number }) => msg`run ${number} of #${task.number}`),
    ...listed.flatMap((kind) => listOf(task, kind).map(({ id }) => `${kind} ${id}`)),
  ];
  for (const name of unique) {
    if (names.has(String(name))) yield msg`task #${task.number} repeats ${name}`;
    names.add(String(name));
  }

  const idsOf = (list: { id: string }[]) => new Set(list.map(({ id }) => id));
  const owners = { taskId: idsOf([task]), runId: idsOf(task.runs), turnId: idsOf(task.turns) };
  for (const kind of listed) {
    // A fact's run and turn only label it, and may have been moved to another task.
    const fields = kind === 'fact' ? (['taskId'] as const) : (['taskId', 'runId', 'turnId'] as const);
    for (const record of listOf(task, kind) as Partial<Record<keyof typeof owners, string>>[]) {
      for (const field of fields) {
        const id = record[field];
        if (id !== undefined && !owners[field].has(id))
          yield msg`task #${task.number} has a ${kind} whose ${field} is not in the task`;
      }
    }
  }

  const changes = [
    ...task.files.filter((file) => !isMention(file, task)),
    ...task.reverts.flatMap(({ files }) => files),
  ];
  for (const name of changes.flatMap((change) => [change.path, change.renamedFrom ?? change.path])) {
    if (!staysInside(name) && !isInAddedDirectory(name, task))
      yield msg`task #${task.number} names the file "${oneLine(name)}", which is not inside the project`;
  }
  for (const { worktree } of task.runs) {
    if (worktree && !worktree.branch.startsWith('devam/'))
      yield msg`task #${task.number} has a worktree on "${oneLine(worktree.branch)}", which is not one of Devam's branches`;
  }
  for (const hash of hashesIn(task))
    if (!hashes.has(hash)) yield msg`task #${task.number} needs the contents ${hash}, which the file lacks`;
}

/** Such a change can be read after a restore, and never written, since the task then has no further directories. */
function isInAddedDirectory(name: string, { addDirs = [] }: Bundle): boolean {
  const { win32 } = path;
  const holds = (directory: string) =>
    win32.normalize(name).startsWith(win32.normalize(directory + win32.sep));
  return win32.isAbsolute(name) && addDirs.some(holds);
}

/** An imported turn only names its files, which are never written. Those may be anywhere in the checkout, above its run's directory too. */
function isMention({ runId, path: name, renamedFrom, before, after }: TurnFile, { runs }: Bundle): boolean {
  if (before ?? after ?? renamedFrom ?? path.win32.isAbsolute(name)) return false;
  const directory = runs.find(({ id }) => id === runId)?.directory ?? '.';
  return path.posix.join(directory.replaceAll('\\', '/'), name).split('/')[0] !== '..';
}

/** A member of a JSON object. An array comes as each of its items, and then as `[]`. */
interface Member {
  name: string;
  value: unknown;
  item: boolean;
}

/** Reads a file of any size that holds one JSON object. */
export async function* jsonMembers(file: string): AsyncGenerator<Member> {
  const assembler = new Assembler<unknown[] | Record<string, unknown>>();
  let name: string | undefined;
  try {
    const tokens = Readable.from(decoded(file)).compose<Readable>(parser.asStream({ streamValues: false }));
    for await (const token of tokens as AsyncIterable<Token>) {
      const { depth, current } = assembler.consume(token);
      if (depth === 1 && token.name === 'keyValue') {
        name = token.value;
      } else if (name !== undefined && depth === 1 && current && !Array.isArray(current)) {
        yield { name, value: current[name], item: false };
      } else if (name !== undefined && depth === 2 && Array.isArray(current) && current.length > 0) {
        // Taken out of its array, an item can be freed once it has been used.
        yield { name, value: current.pop(), item: true };
      }
    }
  } catch (cause) {
    if (cause instanceof Error && 'syscall' in cause) throw cause;
    const badBytes = hasCode(cause, 'ERR_ENCODING_INVALID_ENCODED_DATA');
    const fault = badBytes
      ? msg`it is not valid UTF-8`
      : msg`it is cut short, or is not one well-formed JSON object`;
    throw new DevamError('bad-input', fault, { cause });
  }
}

async function* decoded(file: string): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const bytes of fs.createReadStream(file) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true });
    yield decoder.decode(bytes, { stream: true });
  }
}
