import type { Language } from '../i18n/languages';
import type { Text } from '../i18n/phrase';
import type { RunOptions } from '../model/run';

/** What Devam makes of something a person typed. */
export type Decision = Interpretation & {
  /** Further steps, in order. */
  next?: Interpretation[];
  language: Language;
  /** A short phrase for people. */
  why: Text;
  /** The tasks that the words could mean, best first. */
  candidates: number[];
};

export type Interpretation =
  | (RoutedIntent & { task: number })
  | (Extract<RoutedIntent, { action: 'recall' | 'remember' }> & { task?: undefined })
  | { action: 'status'; task?: undefined }
  | NewTask
  /** Starts or stops working through a project's backlog. */
  | { action: 'backlog'; task?: undefined; work: boolean; project?: string; untilGreen?: true }
  | {
      action: 'ask';
      task?: undefined;
      because: 'several-tasks' | 'no-such-task' | 'no-task' | 'empty';
      intended?: RoutedIntent;
      candidates: number[];
    }
  /** Each option is a list of steps, the likeliest first. */
  | { action: 'ask'; task?: undefined; because: 'unsure'; options: Interpretation[][]; candidates: number[] };

export interface NewTask extends NewRun {
  action: 'new';
  task?: undefined;
  instruction: string;
  project?: string;
  directory?: 'fresh';
  start?: false;
  untilGreen?: true;
  /** A number or a URL. The instruction then holds only the person's own words beside it. */
  issue?: string;
  /** It starts when that task is done, at that time, or at each time of that cron line. */
  after?: number;
  at?: number;
  cron?: string;
}

/** A request without its task: `{ ...intent, task }` completes it. Instructions are in the person's own characters. */
export type RoutedIntent =
  /** `agent` and `reviewer` address one of the task's runs; without them the latest work run is meant. Options are for a first run. */
  | ({ action: 'continue'; reviewer?: true } & NewRun)
  /** `author` is the agent whose changes are to be reviewed. */
  | ({ action: 'review'; author?: string } & NewRun)
  | ({ action: 'handoff' | 'rival' } & NewRun)
  | ({ action: 'retry'; directory: 'same' | 'fresh' } & NewRun)
  /** `from` and `to` are local dates, YYYY-MM-DD, both included. `overnight` is from the evening of `from` until now. */
  | { action: 'recall'; from?: string; to?: string; overnight?: true }
  /** The instruction is a remark beside the request, which is kept for the person to send. */
  | { action: 'stop'; instruction?: string }
  /** For the task, or with `scope` for its whole project. */
  | { action: 'remember'; scope?: 'project'; instruction: string }
  /** The last message was meant for this task. */
  | { action: 'redirect' }
  | { action: 'configure'; options: RunOptions }
  /** A written-down task is to start at that time. */
  | { action: 'schedule'; at: number; agent?: string; options?: RunOptions }
  | { action: 'diff' | 'done' | 'check' | 'pr' };

interface NewRun {
  agent?: string;
  instruction?: string;
  options?: RunOptions;
}

/** Stands for the task that an earlier step makes. */
export const newTask = 0;
