import fs from 'node:fs';
import { hashOf } from '../../changes/contents';
import { inSlices } from '../../changes/in-slices';
import { DevamError, messageOf, parse } from '../../model/errors';
import { oneLine } from '../../model/text';
import { checkBundle } from './check-bundle';
import { jsonMembers } from './json-members';
import { Bundle, Content, Header, mostRecordText, projectFormat } from './project-format';

/** An export that has been checked whole. The bytes of its contents are left in the file. */
export interface ProjectExport {
  notes: string;
  tasks: Bundle[];
  missing: Set<string>;
}

/** Writes nothing. An editor may have put the members in any order, so nothing is judged before the version is known. */
export async function readExport(file: string): Promise<ProjectExport> {
  try {
    if (!fs.statSync(file).isFile()) throw new Error('it is not a regular file');
    const members = new Map<string, unknown>();
    const tasks: unknown[] = [];
    const contents: ReturnType<typeof verdictOn>[] = [];
    let length = 0;
    for await (const { name, value, item } of jsonMembers(file)) {
      if (!item && members.has(name)) throw new Error(`it has "${oneLine(name)}" twice`);
      if (!item) members.set(name, value);
      else if (name === 'contents') contents.push(verdictOn(value));
      else if (name === 'tasks' && (length += JSON.stringify(value).length) <= mostRecordText)
        tasks.push(value);
    }
    checkVersion(members.get('format'), members.get('version'));
    if (length > mostRecordText) throw new DevamError('too-large', 'it holds more than 200 MB of task text');
    const absent = ['tasks', 'contents'].find((name) => !Array.isArray(members.get(name)));
    if (absent) throw new Error(`it has no list of ${absent}`);
    const { notes } = parse(Header, Object.fromEntries(members), 'its header').project;
    const damaged = contents.findIndex(({ state }) => state === 'damaged');
    if (damaged >= 0) throw new Error(`item ${damaged + 1} of its contents does not match its hash`);

    const known = { hashes: new Set(contents.map(({ hash }) => hash)), names: new Set<string>() };
    const bundles: Bundle[] = [];
    await inSlices(tasks, (task) => {
      const bundle = parse(Bundle, task, `item ${bundles.length + 1} of its tasks`);
      checkBundle(bundle, known);
      bundles.push(bundle);
    });
    const missing = new Set(contents.flatMap(({ hash, state }) => (state === 'missing' ? hash : [])));
    return { notes, tasks: bundles, missing };
  } catch (cause) {
    const code =
      cause instanceof DevamError ? cause.code : cause instanceof RangeError ? 'too-large' : 'bad-input';
    throw new DevamError(code, `Nothing was restored from ${file}: ${messageOf(cause)}.`, { cause });
  }
}

function checkVersion(format: unknown, version: unknown): void {
  if (format !== projectFormat.format)
    throw new Error('it is not a project export. `devam export` makes one');
  if (version === projectFormat.version) return;
  throw new DevamError(
    'version',
    typeof version === 'number' && version > projectFormat.version
      ? `it is in format ${version}, and this Devam reads format ${projectFormat.version}. Update Devam`
      : `its version is not one that Devam has written. This Devam reads format ${projectFormat.version}`,
  );
}

function verdictOn(value: unknown): { hash: string; state: 'sound' | 'missing' | 'damaged' } {
  const content = Content.safeParse(value).data;
  if (!content) return { hash: '', state: 'damaged' };
  if (!('base64' in content)) return { hash: content.hash, state: 'missing' };
  return {
    hash: content.hash,
    state: hashOf(Buffer.from(content.base64, 'base64')) === content.hash ? 'sound' : 'damaged',
  };
}
