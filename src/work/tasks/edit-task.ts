import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { retitled } from '../../model/task';
import { put } from '../../store/change';
import { checkNotes } from '../core/check-text';
import type { Operation } from '../core/work';

export const renameTask: Operation<'task.rename'> = async (work, input) => {
  const { project, task } = await work.projects.task(input.task);
  const renamed = retitled(task, input.title, 'person');
  if (!renamed.title)
    throw new DevamError('bad-input', msg`The title is empty, so #${task.number} keeps its own.`);
  project.commit(task, [put('task', renamed)]);
};

export const writeTaskNotes: Operation<'task.notes'> = async (work, { task: number, notes }) => {
  checkNotes(notes);
  const { project, task } = await work.projects.task(number);
  project.commit(task, [put('task', { ...task, notes })]);
};

export const writeProjectNotes: Operation<'project.notes'> = async (work, { project: id, notes }) => {
  checkNotes(notes);
  const project = await work.projects.open(id);
  const createdAt = project.store.get('project', id)?.createdAt ?? work.options.now();
  project.commit(undefined, [put('project', { id, name: project.entry().name, notes, createdAt })]);
};
