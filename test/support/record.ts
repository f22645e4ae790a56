import path from 'node:path';
import { onTestFinished } from 'vitest';
import { saveVersion } from '../../src/changes/contents';
import { newId } from '../../src/platform/ids';
import { homeAt } from '../../src/platform/paths';
import { put } from '../../src/store/change';
import { kinds } from '../../src/store/schema';
import { connectInProcess } from '../../src/work/handlers';
import { openWork } from '../../src/work/open-work';
import { recordEvents } from '../../src/work/runs/record-events';
import { dist, repository, scratch } from './scratch';

/** An owner in this process, whose record is made by the events that keepers would have sent. No agent starts. */
export async function openRecord({ registered = true } = {}) {
  const root = scratch();
  const home = homeAt(path.join(root, 'home'));
  const log = { info: () => undefined, warn: () => undefined };
  const start = () =>
    openWork({ home, dist, version: 'test', kind: 'serve', log, now: () => (record.now += 1000) });

  const record = {
    root,
    home,
    repo: repository(undefined, path.join(root, 'shop')),
    now: Date.parse('2026-03-10T09:00:00Z'),
    work: start(),

    call: (name, input = {}, caller = {}) =>
      connectInProcess(record.work, { channel: 'cli', trusted: true, timeZone: 'UTC', ...caller }).call(
        name,
        {
          id: newId(),
          ...input,
        },
      ),
    show: (task) => record.call('task.show', { task }),

    async restart() {
      await record.work.close();
      record.work = start();
    },

    async addProject(folder) {
      return (await record.call('project.open', { folder, environment: {} })).project.id;
    },

    /** A task with one run of these turns, or with no run when there are none. */
    async task(prompt, turns = [], { directory = record.repo, ...run } = {}) {
      const { task } = await record.call('task.create', { directory, prompt, agent: 'claude', start: false });
      if (turns.length > 0) await record.run(task, turns, run);
      return task;
    },

    /** Adds a run, which reviews the run numbered `reviews` if that is given. Answers with its id. */
    async run(number, turns, { reviews = undefined, ...fields } = {}) {
      const { project, task } = await record.work.projects.task(number);
      const runs = project.store.find('run', { taskId: task.id }, { order: 'number' });
      const author = runs.find((run) => run.number === reviews);
      const [id, at] = [newId(), record.work.options.now()];
      const role = author
        ? { role: 'review', follows: { relation: 'review', runId: author.id } }
        : { role: 'work' };
      const place = { taskId: task.id, number: (runs.at(-1)?.number ?? 0) + 1, directory: task.directory };
      project.commit(task, [
        put('run', { id, ...place, agent: 'claude', ...role, createdAt: at, toldUntil: at, ...fields }),
        put('session', {
          id,
          runId: id,
          providerId: `conversation-${id}`,
          state: 'live',
          createdAt: at,
          openedAt: at,
        }),
      ]);
      await record.turns(number, place.number, turns);
      return id;
    },

    /** Each turn is `{prompt, answer, usage, files: {path: [before, after, renamedFrom]}}`. A `running` one stays live. */
    async turns(number, runNumber, turns) {
      const { project, task } = await record.work.projects.task(number);
      const run = project.store.first('run', { taskId: task.id, number: runNumber });
      const session = project.store.first('session', { runId: run.id }, { order: '-openedAt' });
      const launch = { id: newId(), taskId: task.id, runId: run.id, sessionId: session.id };
      project.commit(task, [
        put('launch', { ...launch, recorded: 0, activity: 'working', since: record.now, missing: [] }),
      ]);
      const version = (text) =>
        text === undefined ? undefined : saveVersion('file', Buffer.from(text), project.contents);
      for (const { prompt, answer, usage, files = {}, running } of turns) {
        const turnId = newId();
        const changed = [];
        for (const [name, [before, after, renamedFrom]] of Object.entries(files)) {
          const sides = { before: await version(before), after: await version(after) };
          changed.push({
            path: name,
            renamedFrom,
            ...sides,
            binary: false,
            added: 1,
            removed: Number(!!before),
            marks: [],
          });
        }
        await record.emit(
          project,
          launch.id,
          { type: 'turn-started', turnId },
          { type: 'typed', messageId: newId(), text: prompt },
        );
        if (running) return { project, launchId: launch.id, turnId };
        const outcome = { state: 'completed', answer, usage };
        await record.emit(project, launch.id, {
          type: 'turn-ended',
          turnId,
          outcome,
          changes: { files: changed },
        });
      }
      await record.emit(project, launch.id, { type: 'ended', ending: { reason: 'quit' } });
    },

    async emit(project, launchId, ...events) {
      const { recorded, taskId } = project.store.get('launch', launchId);
      const at = () => record.work.options.now();
      recordEvents(
        record.work,
        project,
        launchId,
        events.map((event, index) => ({ number: recorded + index + 1, at: at(), event })),
      );
      await record.work.locks.run(project.store.get('task', taskId).number, async () => undefined);
    },

    /** Every record of every project, in an order that says nothing of how it came to be. */
    async everything() {
      const projects = await record.work.projects.all();
      const sorted = (kind) => projects.flatMap(({ store }) => store.find(kind, {}, { order: 'id' }));
      return Object.fromEntries(kinds.map((kind) => [kind, sorted(kind)]));
    },
  };
  onTestFinished(() => record.work.close());
  if (registered) record.project = await record.addProject(record.repo);
  return record;
}
