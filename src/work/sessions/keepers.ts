import { followKeeper, type Keeper } from '../../keeper/client/follow-keeper';
import { listKeepers } from '../../keeper/client/list-keepers';
import { DevamError, messageOf } from '../../model/errors';
import type { Launch } from '../../model/session';
import type { OpenProject } from '../projects/open-project';
import type { Work } from '../work';
import { catchUp } from './catch-up';
import { recordEvents } from './record-events';

/** The owner's line to each live keeper. */
export class Keepers {
  private readonly followed = new Map<string, Promise<Keeper>>();

  constructor(private readonly work: Work) {
    work.projects.opened.add((project) => this.adopt(project));
  }

  /** Opens the stores that have keepers, so that what happened with no owner is recorded without being asked for. */
  async wake(): Promise<void> {
    const projectIds = new Set(listKeepers(this.work.setting.home).map(({ projectId }) => projectId));
    await Promise.allSettled([...projectIds].map(async (id) => this.work.projects.open(id)));
  }

  /** Follows a keeper from the moment that `started` resolves. */
  follow(project: OpenProject, launch: Launch, started: Promise<void> = Promise.resolve()): Promise<Keeper> {
    const keeper = started.then(() =>
      followKeeper(this.work.setting, launch.id, {
        after: launch.recorded,
        onEvents: (events) => {
          recordEvents(this.work, project, launch.id, events);
          if (!project.store.get('launch', launch.id)) this.followed.delete(launch.id);
        },
      }),
    );
    this.followed.set(launch.id, keeper);
    keeper.catch(() => this.followed.delete(launch.id));
    return keeper;
  }

  of(launchId: string): Promise<Keeper> {
    return (
      this.followed.get(launchId) ?? Promise.reject(new DevamError('conflict', 'That session has ended.'))
    );
  }

  /** Lets go of every keeper, for the next owner to follow. */
  async release(): Promise<void> {
    await Promise.allSettled([...this.followed.values()].map(async (keeper) => (await keeper).release()));
    this.followed.clear();
  }

  private adopt(project: OpenProject): void {
    const warn = (error: unknown) => this.work.setting.log.warn(`Taking over a keeper: ${messageOf(error)}`);
    for (const launch of project.store.find('launch')) {
      this.follow(project, launch)
        .then(() => catchUp(this.work, project, launch.runId))
        .catch(warn);
    }
    // A keeper that the record does not know can be reached by nobody, and would hold its conversation for ever.
    for (const { id, projectId } of listKeepers(this.work.setting.home)) {
      if (projectId !== project.id || project.store.get('launch', id)) continue;
      followKeeper(this.work.setting, id, { after: 0, onEvents: () => undefined })
        .stop()
        .catch(warn);
    }
  }
}
