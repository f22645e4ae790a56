import type { Text } from '../i18n/phrase';

/** What Devam makes of something a person typed. */
export type Decision = Interpretation & {
  /** Further steps, in order. */
  next?: Interpretation[];
  language: LanguageCode;
  /** A short phrase for people. */
  why: Text;
  /** The tasks that the words could mean, best first. */
  candidates: number[];
};

export type LanguageCode = 'en' | 'tr';

export type Interpretation =
  | (RoutedIntent & { task: number })
  | (Extract<RoutedIntent, { action: 'recall' | 'remember' }> & { task?: undefined })
  | { action: 'status'; task?: undefined }
  | ({
      action: 'new';
      task?: undefined;
      instruction: string;
      project?: string;
      directory?: 'fresh';
      start?: false;
    } & NewRun)
  | {
      action: 'ask';
      task?: undefined;
      because: 'several-tasks' | 'no-such-task' | 'no-task' | 'empty';
      intended?: RoutedIntent;
      candidates: number[];
    }
  /** Each option is a list of steps, the likeliest first. */
  | { action: 'ask'; task?: undefined; because: 'unsure'; options: Interpretation[][]; candidates: number[] };

/** A request without its task: `{ ...intent, task }` completes it. Instructions are in the person's own characters. */
export type RoutedIntent =
  /** `agent` and `reviewer` address one of the task's runs; without them the latest work run is meant. */
  | { action: 'continue'; instruction?: string; agent?: string; reviewer?: true }
  /** `author` is the agent whose changes are to be reviewed. */
  | ({ action: 'review'; author?: string } & NewRun)
  | ({ action: 'handoff' | 'rival' } & NewRun)
  | ({ action: 'retry'; directory: 'same' | 'fresh' } & NewRun)
  /** `from` and `to` are local dates, YYYY-MM-DD, both included. */
  | { action: 'recall'; from?: string; to?: string }
  /** The instruction is a remark beside the request, which is kept for the person to send. */
  | { action: 'stop'; instruction?: string }
  /** For the task, or with `scope` for its whole project. */
  | { action: 'remember'; scope?: 'project'; instruction: string }
  /** The last message was meant for this task. */
  | { action: 'redirect' }
  | { action: 'diff' | 'done' };

interface NewRun {
  agent?: string;
  instruction?: string;
  options?: RunOptions;
}

export interface RunOptions {
  model?: string;
  mode?: 'plan';
}
