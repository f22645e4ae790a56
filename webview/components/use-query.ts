import { useEffect, useRef, useState } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import type { TaskRecord } from '../../src/contract/task-record';
import { useSurface } from './surface';
import { codeOf, failureOf } from './use-request';

export interface Query<Value> {
  value?: Value;
  failure?: string;
  /** What was read does not exist, or no longer does. */
  gone?: boolean;
  /** Reads again now, and discards any read that began earlier. It never rejects. */
  refresh: () => Promise<void>;
}

/** The last value, when only these tasks have changed since it was read. */
export interface Since<Value> {
  value: Value;
  tasks: number[];
}

/** How soon a live value is read again after a failure. No event may ever come to prompt it. */
const retryMs = 2000;

/**
 * What `read` gives, read again when `keys` change and when the tasks that it `follows` do. Following `nothing`, it is
 * still read again after a failure, once the line is back. The last value stays until there is a next one, or until
 * its subject turns out to be deleted.
 */
export function useQuery<Value>(
  read: (devam: Devam, since?: Since<Value>) => Promise<Value>,
  follows: 'everything' | 'nothing' | number,
  keys: unknown[] = [],
): Query<Value> {
  const { devam, throttleMs = 0 } = useSurface();
  const [outcome, setOutcome] = useState<Omit<Query<Value>, 'refresh'>>({});
  const refresh = useRef(() => Promise.resolve());

  useEffect(() => {
    let [latest, phase, failed] = [0, 'idle' as 'idle' | 'reading' | 'stale', false];
    let newest = Promise.resolve();
    let last: { value: Value } | undefined;
    const changed = new Set<number>();
    const readOnce = async (mine: number, since?: Since<Value>): Promise<void> => {
      const result = await read(devam, since).then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      if (mine !== latest) return newest;
      failed = 'error' in result;
      last = 'error' in result ? undefined : result;
      let retries = false;
      if ('error' in result) {
        const gone = codeOf(result.error) === 'not-found';
        retries = !gone && follows !== 'nothing';
        setOutcome(({ value }) => ({
          value: gone ? undefined : value,
          failure: failureOf(result.error),
          gone,
        }));
      } else {
        setOutcome(result);
      }
      const next = () => {
        if (mine !== latest) return;
        if (retries || phase === 'stale') void start(last);
        else phase = 'idle';
      };
      setTimeout(next, retries ? retryMs : throttleMs);
    };
    const start = (from?: { value: Value }) => {
      const since = from && { ...from, tasks: [...changed] };
      changed.clear();
      phase = 'reading';
      return (newest = readOnce(++latest, since));
    };
    const stop = devam.onEvent((event) => {
      if (event.type !== 'changed') return;
      // After a sleep, a read that is still on its way may never return.
      if (!event.tasks && (follows !== 'nothing' || failed)) return void start();
      if (follows !== 'everything' && !event.tasks?.some((task) => task === follows)) return;
      for (const task of event.tasks ?? []) changed.add(task);
      if (phase === 'idle') void start(last);
      else phase = 'stale';
    });
    refresh.current = start;
    void start();
    return () => {
      latest++;
      newest = Promise.resolve();
      stop();
    };
  }, [devam, follows, ...keys]);

  return { ...outcome, refresh: () => refresh.current() };
}

/** A pause in typing, so that a word is one request and not one for each letter. */
const typingMs = 200;

export function useDebounced(typed: string): string {
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), typingMs);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}

/** A task's record with its latest turns, which are all that a page shows until it is asked for more. */
export function useTask(task: number | undefined): Query<TaskRecord> {
  const query = useQuery(
    async (devam) => (task ? devam.call('task.show', { task, turns: { limit: 20 } }) : undefined),
    task ?? 'nothing',
  );
  return { ...query, value: query.value?.number === task ? query.value : undefined };
}
