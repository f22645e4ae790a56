import fs from 'node:fs';
import path from 'node:path';
import { inSlices } from '../../changes/change-detector';
import type { FileHit } from '../../contract/operations/search';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { totalsOf, type TurnFile } from '../../model/file-change';
import { groupBy } from '../../model/group-by';
import { isInside, realPath } from '../../platform/paths';
import type { Store } from '../../store/store';
import { recordedAgent } from '../core/agents';
import { findProjectAt } from '../core/find-project';
import type { OpenProject } from '../core/projects';
import type { Operation } from '../core/work';

export const searchFile: Operation<'search.file'> = async (work, { file }) => {
  if (!path.isAbsolute(file)) throw new DevamError('bad-input', msg`${file} is not an absolute path.`);
  const { folder, real } = located(file);
  const place = await findProjectAt(work, folder);
  if (!place) return [];
  const project = await work.projects.open(place.entry.id);
  const name = path.relative(place.checkout, real).split(path.sep).join('/');
  const hits: FileHit[] = [];
  const byTask = groupBy(changesTo(project.store, name), ({ taskId }) => taskId);
  await inSlices(byTask.values(), (files) => hits.push(...hitFor(project, files)));
  return hits.sort((a, b) => b.at - a.at);
};

/** The nearest folder that exists, as the file may be a deleted one, and the file's path with no links above it. */
function located(file: string): { folder: string; real: string } {
  let folder = path.dirname(file);
  while (!fs.existsSync(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
  return { folder, real: path.join(realPath(path.dirname(file)), path.basename(file)) };
}

/** The changes under this name, the renames away from it, and the changes under each earlier name while it had that. */
function changesTo(store: Store, name: string): TurnFile[] {
  const folders = subfoldersOf(store);
  const folderOf = ({ runId }: TurnFile) =>
    folders.get(store.pick('run', ['directory'], { id: runId })[0]?.directory) ?? '.';
  const named = (field: 'path' | 'renamedFrom', wanted: string) => {
    const spellings = ['.', ...folders.values()].map((folder) =>
      path.posix.relative(`/${folder}`, `/${wanted}`),
    );
    const files = store.find('file', { [field]: spellings });
    return files.filter((file) => path.posix.join(folderOf(file), file[field] ?? '') === wanted);
  };
  const timeOf = ({ turnId }: TurnFile) =>
    store.pick('turn', ['startedAt'], { id: turnId })[0]?.startedAt ?? 0;

  const found = new Map<string, TurnFile>();
  const names = [{ name, until: Infinity }];
  for (const { name: each, until } of names) {
    for (const file of named('path', each)) {
      if (found.has(file.id) || (until < Infinity && timeOf(file) > until)) continue;
      found.set(file.id, file);
      if (file.renamedFrom)
        names.push({ name: path.posix.join(folderOf(file), file.renamedFrom), until: timeOf(file) });
    }
  }
  return [...found.values(), ...named('renamedFrom', name).filter(({ id }) => !found.has(id))];
}

/** A run that began outside Devam may work below the top of its checkout, and names its files from there. */
function subfoldersOf(store: Store): Map<string | undefined, string> {
  const outside = store.pick('run', ['directory', 'taskId'], { origin: 'outside' });
  const folders = new Map<string | undefined, string>();
  for (const [directory, [run]] of groupBy(outside, (each) => each.directory)) {
    const checkout = store.pick('task', ['directory'], { id: run?.taskId })[0]?.directory;
    if (checkout && checkout !== directory && isInside(checkout, directory))
      folders.set(directory, path.relative(checkout, directory).split(path.sep).join('/'));
  }
  return folders;
}

function hitFor(project: OpenProject, files: TurnFile[]): FileHit[] {
  const { store } = project;
  const fields = ['id', 'taskId', 'runId', 'number', 'startedAt'] as const;
  const turns = store.pick(
    'turn',
    fields,
    { id: files.map(({ turnId }) => turnId) },
    { order: '-startedAt' },
  );
  const [last] = turns;
  const file = files.find(({ turnId }) => turnId === last?.id);
  const [task, run] = last ? [store.get('task', last.taskId), store.get('run', last.runId)] : [];
  if (!last || !file || !task || !run) return [];
  const { added, removed } = totalsOf(files);
  const entry = project.entry();
  return [
    {
      task: task.number,
      title: task.title,
      status: task.status,
      project: { id: project.id, name: entry.name },
      at: last.startedAt,
      run: run.number,
      turn: last.number,
      agentName: recordedAgent(entry, run.agent).name,
      path: file.path,
      turns: turns.length,
      added,
      removed,
    },
  ];
}
