import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/errors';
import type { OpenProject } from './projects';
import type { Work } from './work';

const backOffMs = 60_000;

/** Work that the owner does by itself, for as long as it owns. */
export interface Reconciler {
  /** Asks for another pass, for a reason that no commit shows. */
  again: () => void;
  /** Logs a failure that could not even be recorded, as on a full disk, and resolves when it is worth another try. */
  backOff(what: string, error: unknown): Promise<void>;
  readonly closed: boolean;
  close(): void;
}

/**
 * Runs `pass` over each project now, and soon after any change to the record. Passes never overlap, and a burst of changes
 * gets one. A pass reads what is to be done from the record alone, so the next owner goes on where a killed one stopped.
 */
export function reconcile(work: Work, pass: (project: OpenProject) => void | Promise<void>): Reconciler {
  let [wanted, passing, closed] = [false, false, false];

  async function runPasses(): Promise<void> {
    while (wanted) {
      wanted = false;
      for (const project of await work.projects.all()) {
        try {
          if (!closed) await pass(project);
        } catch (error) {
          work.options.log.warn(`Unattended work in project ${project.id}: ${messageOf(error)}`);
        }
      }
    }
    passing = false;
  }

  function again(): void {
    wanted = true;
    if (passing || closed) return;
    passing = true;
    setImmediate(() => void runPasses());
  }

  const stopListening = work.projects.changes.add(again);
  again();
  return {
    again,
    backOff(what, error) {
      if (!closed) work.options.log.warn(`${what}: ${messageOf(error)}`);
      return sleep(backOffMs, undefined, { ref: false });
    },
    get closed() {
      return closed;
    },
    close() {
      closed = true;
      stopListening();
    },
  };
}
