import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { DevamError, hasCode } from '../../model/errors';
import { hashesIn } from '../../model/hashes-in';
import { jsonText } from '../../model/json-text';
import type { Task } from '../../model/task';
import { plural } from '../../model/text';
import { isInside } from '../../platform/inside';
import type { Store } from '../../store/store';
import type { OpenProject } from '../projects/open-project';
import { tidyLog } from '../tidy/tidy-log';
import type { Work } from '../work';
import type { Account } from './excerpt';
import { listed, mostRecordText, projectFormat, relocated, type Bundle } from './project-format';

/** A project as JSON, one task or one file's contents at a time. Each task is as it was at one moment. */
export async function* projectExport(
  work: Work,
  project: OpenProject,
  account: Account,
): AsyncGenerator<string> {
  const { store, contents } = project;
  const { name, root } = project.entry();
  const { revision } = tidyLog(work);
  const notes = store.get('project', project.id)?.notes ?? '';
  const header = { ...projectFormat, exportedAt: work.setting.now(), project: { name, notes } };
  yield `${jsonText(header).slice(0, -1)},\n"tasks":[`;

  const portable = (directory: string) =>
    isInside(root, directory) && !isInside(work.setting.home.worktrees, directory)
      ? path.relative(root, directory).split(path.sep).join('/') || '.'
      : directory;
  const hashes = new Set<string>();
  let length = 0;
  for (const { id } of store.pick('task', ['id'], {}, { order: 'number' })) {
    await breathe();
    const task = store.get('task', id);
    if (!task) continue;
    const bundle = relocated(bundleOf(store, task), portable);
    for (const hash of hashesIn(bundle)) hashes.add(hash);
    const text = jsonText(bundle);
    length += text.length;
    yield `${account.tasks++ > 0 ? ',' : ''}\n${text}`;
  }
  if (tidyLog(work).revision !== revision)
    throw new DevamError('conflict', 'Runs moved between tasks during the export. Export again.');
  if (length > mostRecordText)
    account.warnings.push(
      'The export is whole, but holds more task text than Devam can restore at once (200 MB).',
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
    account.warnings.push(
      `The export lacks ${plural(lost, 'saved file version')}, already gone or damaged here.`,
    );
}

function bundleOf(store: Store, task: Task): Bundle {
  const runId = store.pick('run', ['id'], { taskId: task.id }).map(({ id }) => id);
  const lists = listed.map((kind) => [
    `${kind}s`,
    kind === 'session' ? store.find(kind, { runId }) : store.find(kind, { taskId: task.id }),
  ]);
  return { ...task, ...Object.fromEntries(lists) } as Bundle;
}
