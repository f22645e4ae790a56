import { followKeeper } from '../keeper/client/follow-keeper';
import { listKeepers } from '../keeper/folder';
import { messageOf } from '../model/errors';
import { startUnattendedWork, stopUnattendedWork } from './backlog/unattended';
import { stopPreviews } from './changes/preview';
import type { OwnerOptions } from './core/options';
import type { OpenProject } from './core/projects';
import { stopAll } from './core/stoppable';
import { Work } from './core/work';
import { pollerOf } from './forge/watch';
import { completeRewrites, rewritesUnderWay } from './review/recorded-rewrite';
import { recordEvents } from './runs/record-events';
import { syncKeeper } from './runs/sync-keeper';
import { stopWaitingForLimits, waitForLimits } from './runs/usage-limits';
import { watchPendingSteps } from './words/steps';

/** Goes on from where the last owner left off: its keepers, an unfinished revert or apply, and all that was waiting. */
export function openWork(options: OwnerOptions): Work {
  const work = new Work(options, {
    recordEvents,
    async beforeClose() {
      await stopUnattendedWork(work);
      pollerOf(work).close();
      stopWaitingForLimits(work);
      await stopPreviews(work);
      await stopAll(work);
      await rewritesUnderWay(work);
    },
  });
  work.projects.opened.add((project) => {
    adoptKeepers(work, project);
    completeRewrites(work, project);
    waitForLimits(work, project);
    pollerOf(work).watch(project);
  });
  // Opening a project records what happened with no owner, and starts its waits again.
  void work.projects.all();
  startUnattendedWork(work);
  try {
    watchPendingSteps(work);
  } catch (error) {
    options.log.warn(`Pending steps are not resumed. ${messageOf(error)}`);
  }
  return work;
}

function adoptKeepers(work: Work, project: OpenProject): void {
  const warn = (error: unknown) => work.options.log.warn(`Taking over a keeper: ${messageOf(error)}`);
  for (const launch of project.store.find('launch')) {
    work.keepers
      .follow(project, launch)
      .then(() => syncKeeper(work, project, launch.runId))
      .catch(warn);
  }
  // A keeper that the record does not know can be reached by nobody, and would hold its conversation for ever.
  for (const { id, projectId } of listKeepers(work.options.home)) {
    if (projectId !== project.id || project.store.get('launch', id)) continue;
    followKeeper(work.options, id, { after: 0, onEvents: () => undefined })
      .stop()
      .catch(warn);
  }
}
