import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf } from '../../model/errors';
import { perWork } from '../per-work';
import type { Operation, Work } from '../work';
import { choicesOf, choose } from './choices';
import { stopWatching, watchedSessions } from './stop-watching';
import { Watch } from './watch';

/** Soon enough to seem by itself. Looking works on every file system, and needs no handle for each folder. */
const lookAgainMs = 2000;

/** How to end the watch of each project that has one. */
const watchesOf = perWork(() => new Map<string, () => Promise<void>>());

export const readWatching: Operation<'history.watching'> = (work, { project }) => {
  const { watching } = choicesOf(work, work.projects.entry(project).id);
  return typeof watching === 'number' ? 'on' : (watching ?? 'unasked');
};

export const setWatching: Operation<'history.watch'> = (work, { project: id, on }) =>
  work.queue.run('catalog', async () => {
    const project = await work.projects.open(id);
    if (on && watchesOf(work).has(id)) return;
    const since = work.setting.now();
    choose(work, id, { watching: on ? since : 'off' });
    if (on) {
      begin(work, id, since);
    } else {
      await watchesOf(work).get(id)?.();
      for (const session of watchedSessions(project)) stopWatching(project, session);
    }
  });

/** Takes up the watches that the person has agreed to. */
export function beginWatches(work: Work): void {
  for (const { id } of work.projects.catalog.projects()) {
    const { watching } = choicesOf(work, id);
    if (typeof watching === 'number') begin(work, id, watching);
  }
}

export async function endWatches(work: Work): Promise<void> {
  await Promise.all([...watchesOf(work).values()].map((end) => end()));
}

function begin(work: Work, projectId: string, since: number): void {
  const stop = new AbortController();
  const watching = keepLooking(work, new Watch(work, projectId, since), stop.signal);
  watchesOf(work).set(projectId, () => {
    watchesOf(work).delete(projectId);
    stop.abort();
    return watching;
  });
}

async function keepLooking(work: Work, watch: Watch, signal: AbortSignal): Promise<void> {
  let complaint: string | undefined;
  while (!signal.aborted) {
    try {
      await watch.look(signal);
    } catch (error) {
      // The project has been taken off the list.
      if (hasCode(error, 'not-found')) return;
      // Until a window vouches for the project, nothing says where its agents keep their sessions.
      const isNews = !hasCode(error, 'untrusted') && messageOf(error) !== complaint;
      if (isNews) work.setting.log.warn(`Watching outside sessions: ${(complaint = messageOf(error))}`);
    }
    await sleep(lookAgainMs, undefined, { signal, ref: false }).catch(() => undefined);
  }
}
