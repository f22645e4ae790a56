import type { Text } from '../i18n/phrase';

/** What Devam makes of something a person typed. */
export type Decision = Interpretation & {
  language: LanguageCode;
  /** A short phrase for people. */
  why: Text;
  /** The tasks that the words could mean, best first. */
  candidates: number[];
};

export type LanguageCode = 'en' | 'tr';

export type Interpretation =
  | (RoutedIntent & { task: number })
  /** `from` and `to` are local dates, YYYY-MM-DD, both included. */
  | { action: 'recall'; task?: number; from?: string; to?: string }
  | { action: 'remember'; task?: undefined; scope?: 'project'; instruction: string }
  | { action: 'new'; agent?: string; instruction: string }
  | {
      action: 'ask';
      because: 'several-tasks' | 'no-such-task' | 'no-task' | 'unsure' | 'empty';
      intended?: RoutedIntent;
    };

/** A reading without its task: `{ ...intent, task }` completes it. Instructions are in the person's own characters. */
export type RoutedIntent =
  /** `agent` and `reviewer` address one of the task's runs; without them the latest work run is meant. */
  | { action: 'continue'; instruction?: string; agent?: string; reviewer?: true }
  /** `author` is the agent whose changes are to be reviewed. */
  | { action: 'review'; agent?: string; author?: string; instruction?: string }
  | { action: 'handoff'; agent: string; instruction?: string }
  | { action: 'retry'; directory: 'same' | 'fresh'; agent?: string; instruction?: string }
  | { action: 'recall'; from?: string; to?: string }
  /** An instruction is for the agent once it has stopped. With `hold` it is a remark, kept for the person to send. */
  | { action: 'stop'; instruction?: string; hold?: true }
  /** For the task, or with `scope` for its whole project. */
  | { action: 'remember'; scope?: 'project'; instruction: string }
  | { action: 'diff' }
  | { action: 'done' };
