import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { counted, msg } from '../../i18n/phrase';
import { DevamError, hasCode, messageOf } from '../../model/errors';
import { hashesIn } from '../../model/records';
import type { Task } from '../../model/task';
import { jsonText } from '../../model/text';
import { isInside, realPath } from '../../platform/paths';
import { replaceFile } from '../../platform/write-file';
import type { Store } from '../../store/store';
import type { OpenProject } from '../core/projects';
import type { Operation, Work } from '../core/work';
import { tidyLog } from '../tasks/tidy-log';
import { excerpt, type ExportReport } from './excerpt';
import {
  listed,
  mostRecordText,
  projectFormat,
  relocated,
  requireAbsolute,
  type Bundle,
} from './project-format';

/** Characters in one answer: far under the socket's limit, however they are escaped. */
const longestText = 16 * 1024 * 1024;

export const exportText: Operation<'export.text'> = async (work, { what }, { caller }) => {
  let text = '';
  for await (const piece of excerpt(work, what, caller, { tasks: 0, warnings: [] })) {
    text += piece;
    if (text.length > longestText)
      throw new DevamError('too-large', msg`That is more than 16 MB of text. Export it to a file instead.`);
  }
  return text;
};

export const exportFile: Operation<'export.file'> = async (work, { what, file }, { caller }) => {
  requireAbsolute(file);
  const report: ExportReport = { tasks: 0, warnings: [] };
  const pieces =
    what.of === 'project'
      ? projectExport(work, await work.projects.open(what.project), report)
      : excerpt(work, what, caller, report);
  const bytes = await writeExport(file, pieces).catch((cause: unknown) => {
    if (cause instanceof DevamError) throw cause;
    const why = cause instanceof RangeError ? msg`one task holds more than 500 MB of text` : messageOf(cause);
    throw new DevamError('store-write', msg`Nothing was exported to ${file}: ${why}.`, { cause });
  });
  return { ...report, bytes };
};

/** An earlier file of that name stays until the new one is whole and on the disk. Resolves to its size. */
async function writeExport(file: string, pieces: AsyncIterable<string>): Promise<number> {
  const present = fs.statSync(file, { throwIfNoEntry: false });
  if (present && !present.isFile())
    throw new DevamError('bad-input', msg`${file} is not a regular file. Name one.`);
  const target = realPath(file);
  await replaceFile(target, (draft) =>
    pipeline(pieces, fs.createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true })),
  );
  return fs.statSync(target).size;
}

/** A project as JSON, one task or one file's contents at a time. Each task is as it was at one moment. */
async function* projectExport(
  work: Work,
  project: OpenProject,
  report: ExportReport,
): AsyncGenerator<string> {
  const { store, contents } = project;
  const { name, root } = project.entry();
  const { revision } = tidyLog(work);
  const notes = store.get('project', project.id)?.notes ?? '';
  const facts = store.find('fact', { taskId: null });
  const header = { ...projectFormat, exportedAt: work.options.now(), project: { name, notes, facts } };
  yield `${jsonText(header).slice(0, -1)},\n"tasks":[`;

  const portable = (directory: string) =>
    isInside(root, directory) && !isInside(work.options.home.worktrees, directory)
      ? path.relative(root, directory).split(path.sep).join('/') || '.'
      : directory;
  const hashes = new Set<string>();
  let length = 0;
  for (const { id } of store.pick('task', ['id'], {}, { order: 'number' })) {
    await yieldToEventLoop();
    const task = store.get('task', id);
    if (!task) continue;
    const bundle = relocated(bundleOf(store, task), portable);
    for (const hash of hashesIn(bundle)) hashes.add(hash);
    const text = jsonText(bundle);
    length += text.length;
    yield `${report.tasks++ > 0 ? ',' : ''}\n${text}`;
  }
  if (tidyLog(work).revision !== revision)
    throw new DevamError('conflict', msg`Runs moved between tasks during the export. Export again.`);
  if (length > mostRecordText)
    report.warnings.push(
      msg`The export is whole, but holds more task text than Devam can restore at once (200 MB).`,
    );

  yield '\n],\n"contents":[';
  let [written, lost] = [0, 0];
  for (const hash of hashes) {
    const bytes = await contents.read(hash).catch((error: unknown) => {
      if (!hasCode(error, 'not-found')) throw error;
      lost++;
    });
    const content = bytes ? { hash, base64: bytes.toString('base64') } : { hash, missing: true };
    yield `${written++ > 0 ? ',' : ''}\n${JSON.stringify(content)}`;
  }
  yield '\n]}\n';
  if (lost > 0)
    report.warnings.push(
      msg`The export lacks ${counted(lost, 'saved file version')}, already gone or damaged here.`,
    );
}

function bundleOf(store: Store, task: Task): Bundle {
  const runId = store.pick('run', ['id'], { taskId: task.id }).map(({ id }) => id);
  const lists = listed.map((kind) => [
    `${kind}s`,
    kind === 'session' ? store.find(kind, { runId }) : store.find(kind, { taskId: task.id }),
  ]);
  const bundle = { ...task, ...Object.fromEntries(lists) } as Bundle;
  // A task that was itself restored has changes in further directories that it no longer lists.
  const { addDirs = [] } = task;
  const unlisted = [...bundle.files, ...bundle.reverts.flatMap(({ files }) => files)]
    .flatMap((file) => [file.path, file.renamedFrom ?? file.path])
    .filter((name) => path.win32.isAbsolute(name) && !addDirs.some((directory) => isInside(directory, name)))
    .map((name) => path.win32.dirname(name));
  return unlisted.length > 0 ? { ...bundle, addDirs: [...new Set([...addDirs, ...unlisted])] } : bundle;
}
