import { createHash } from 'node:crypto';
import { msg } from '../i18n/phrase';
import { DevamError } from '../model/errors';
import type { FileChange, FileVersion } from '../model/file-change';
import { limits } from '../model/limits';
import { bytesOf, type Contents } from './contents';
import { isSkipped, splitRenames, type Difference } from './file-changes';
import { encodeName } from './file-names';
import { gitModes } from './git';
import { binaryHunk, textHunks } from './hunks';
import { isBinary } from './line-diff';

/** How the repository names its objects. A binary patch applies only with that repository's own ids. */
export type ObjectFormat = 'sha1' | 'sha256';

/** In base64, a patch of this size still fits in one answer from the owner. */
const largestPatch = 180 * 1024 * 1024;

/** A patch that `git apply` takes, exact to the byte. Skipped files are named above it, where git reads nothing. */
export async function patchOf(
  files: FileChange[],
  contents: Contents,
  format: ObjectFormat = 'sha1',
): Promise<Buffer> {
  const included = files.filter((file) => !isLeftOut(file));
  // Most patches that are too large are known to be before a file is read.
  requireFits(included.reduce((sum, file) => sum + expectedSize(file), 0));
  const parts: Buffer[] = files.filter(isLeftOut).map((file) => Buffer.from(skippedNote(file)));
  let size = 0;
  for (const file of included) {
    const part = await filePatch(file, contents, format);
    requireFits((size += part.length));
    parts.push(part);
  }
  return Buffer.concat(parts);
}

function isLeftOut(file: FileChange): boolean {
  return isSkipped(file) || [file.before, file.after].some((side) => side && side.size > limits.textBytes);
}

/** A binary patch holds both sides, and a text patch at least the growth. */
function expectedSize({ before, after, binary }: FileChange): number {
  const [old, fresh] = [before?.size ?? 0, after?.size ?? 0];
  return binary && before?.hash !== after?.hash ? old + fresh : Math.abs(fresh - old);
}

function requireFits(size: number): void {
  if (size <= largestPatch) return;
  throw new DevamError(
    'too-large',
    msg`This patch is over ${largestPatch / 2 ** 20} MiB. Ask for one turn, folder or file at a time: \`devam diff\` takes --turn and --file.`,
  );
}

/** A patch to read, of at most `maxLength` characters: whole files only, then a list of those left out. */
export async function readablePatch(
  files: FileChange[],
  contents: Contents,
  maxLength: number,
): Promise<string> {
  const shown: { file: FileChange; text: string }[] = [];
  const leftOut: FileChange[] = [];
  let room = maxLength;
  for (const file of files) {
    // Each changed line takes two characters at least, so a file that cannot fit is not even read.
    const text = 2 * (file.added + file.removed) < room ? await readable(file, contents) : undefined;
    if (text === undefined || text.length > room) {
      leftOut.push(file);
    } else {
      shown.push({ file, text });
      room -= text.length;
    }
  }
  // The list of what is missing may claim up to a quarter of the space.
  while (leftOut.length > 0 && room < Math.min(maxLength / 4, leftOutNote(leftOut, maxLength).length)) {
    const last = shown.pop();
    if (!last) break;
    leftOut.push(last.file);
    room += last.text.length;
  }
  return shown.map(({ text }) => text).join('') + (leftOut.length > 0 ? leftOutNote(leftOut, room) : '');
}

async function readable(file: FileChange, contents: Contents): Promise<string> {
  return isLeftOut(file) ? skippedNote(file) : (await filePatch(file, contents, 'readable')).toString();
}

async function filePatch(
  file: Difference,
  contents: Contents,
  style: ObjectFormat | 'readable',
): Promise<Buffer> {
  const { path, renamedFrom, before, after, marks } = file;
  if (before && after && (before.mode === 'symlink') !== (after.mode === 'symlink')) {
    // Git writes a change of kind as a deletion and an addition.
    const halves = splitRenames([{ path, renamedFrom: renamedFrom ?? path, before, after, marks }]);
    return Buffer.concat(await Promise.all(halves.map((half) => filePatch(half, contents, style))));
  }

  const [a, b] = [quoted(`a/${renamedFrom ?? path}`), quoted(`b/${path}`)];
  const header = [`diff --git ${a} ${b}`, ...modeLines(before, after)];
  if (renamedFrom !== undefined)
    header.push(`rename from ${quoted(renamedFrom)}`, `rename to ${quoted(path)}`);

  let body = '';
  if (before?.hash !== after?.hash) {
    const [old, fresh] = await Promise.all([bytesOf(before, contents), bytesOf(after, contents)]);
    const [from, to] = [before ? a : '/dev/null', after ? b : '/dev/null'];
    const mode = before && before.mode === after?.mode ? ` ${gitModes[before.mode]}` : '';
    if (style !== 'readable')
      header.push(`index ${blobId(before && old, style)}..${blobId(after && fresh, style)}${mode}`);
    if (isBinary(old) || isBinary(fresh)) {
      if (style !== 'readable') body = `GIT binary patch\n${binaryHunk(fresh)}${binaryHunk(old)}`;
      else header.push(`Binary files ${from} and ${to} differ`);
    } else {
      body = textHunks(old, fresh);
      if (body) header.push(`--- ${from}`, `+++ ${to}`);
    }
  }
  return Buffer.concat([Buffer.from(`${header.join('\n')}\n`), Buffer.from(body, 'latin1')]);
}

function blobId(bytes: Buffer | undefined, format: ObjectFormat): string {
  if (!bytes) return '0'.repeat(format === 'sha1' ? 40 : 64);
  return createHash(format).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

function modeLines(before: FileVersion | undefined, after: FileVersion | undefined): string[] {
  if (!before) return after ? [`new file mode ${gitModes[after.mode]}`] : [];
  if (!after) return [`deleted file mode ${gitModes[before.mode]}`];
  return before.mode === after.mode
    ? []
    : [`old mode ${gitModes[before.mode]}`, `new mode ${gitModes[after.mode]}`];
}

/** A name as git quotes it, when it holds anything that a patch or a terminal could misread. */
function quoted(name: string): string {
  const escaped = name.replace(/["\\\p{Cc}\p{Cs}]/gu, (character) =>
    '"\\'.includes(character)
      ? `\\${character}`
      : [...encodeName(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
  );
  return escaped !== name || name.includes(' ') ? `"${escaped}"` : name;
}

function skippedNote({ path, before, after }: FileChange): string {
  const because = (after?.skipped ?? before?.skipped) === 'unreadable' ? 'unreadable' : 'too large';
  return `# Changed, but not in this patch (${because}): ${quoted(path)}\n`;
}

function leftOutNote(files: FileChange[], room: number): string {
  let note = `# Left out for length (${files.length}):\n`;
  const more = '# ...\n';
  for (const [at, { path, added, removed }] of files.entries()) {
    const line = `# ${quoted(path)} (+${added} -${removed})\n`;
    const reserved = at < files.length - 1 ? more.length : 0;
    if (note.length + line.length + reserved > room) return (note + more).slice(0, Math.max(0, room));
    note += line;
  }
  return note;
}
