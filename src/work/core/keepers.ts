import { msg } from '../../i18n/phrase';
import { followKeeper, type Keeper } from '../../keeper/client/follow-keeper';
import { DevamError } from '../../model/errors';
import type { NumberedEvent } from '../../model/keeper-event';
import type { Launch } from '../../model/session';
import type { OwnerOptions } from './options';
import type { OpenProject } from './projects';

export type RecordEvents = (project: OpenProject, launchId: string, events: NumberedEvent[]) => void;

/** The owner's connection to each live keeper. */
export class Keepers {
  private readonly followed = new Map<string, Promise<Keeper>>();

  constructor(
    private readonly options: OwnerOptions,
    private readonly recordEvents: RecordEvents,
  ) {}

  /** Follows a keeper from the moment that `started` resolves. */
  follow(project: OpenProject, launch: Launch, started: Promise<void> = Promise.resolve()): Promise<Keeper> {
    const keeper = started.then(() =>
      followKeeper(this.options, launch.id, {
        after: launch.recorded,
        onEvents: (events) => {
          this.recordEvents(project, launch.id, events);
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
      this.followed.get(launchId) ?? Promise.reject(new DevamError('conflict', msg`That session has ended.`))
    );
  }

  /** Lets go of every keeper, for the next owner to follow. */
  async release(): Promise<void> {
    await Promise.allSettled([...this.followed.values()].map(async (keeper) => (await keeper).release()));
    this.followed.clear();
  }
}
