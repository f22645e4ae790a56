import { useEffect, useState } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import { useSurface } from './surface';
import { failureOf } from './use-request';

export interface Reading<Value> {
  value?: Value;
  failure?: string;
}

/**
 * What `read` gives, read again when `keys` change and when the tasks that it `follows` do. Following `nothing`, it is
 * still read again after a failure, once the line is back. The last value stays while the next is on its way.
 */
export function useReading<Value>(
  read: (devam: Devam) => Promise<Value>,
  follows: 'everything' | 'nothing' | number,
  keys: unknown[] = [],
): Reading<Value> {
  const { devam, restMs = 0 } = useSurface();
  const [reading, setReading] = useState<Reading<Value>>({});

  useEffect(() => {
    let [latest, phase, failed] = [0, 'idle' as 'idle' | 'reading' | 'stale', false];
    const start = async () => {
      const mine = ++latest;
      phase = 'reading';
      const outcome = await read(devam).then(
        (value) => ({ value }),
        (error: unknown) => ({ failure: failureOf(error) }),
      );
      if (mine !== latest) return;
      failed = 'failure' in outcome;
      setReading(({ value }) => ({ value, ...outcome }));
      setTimeout(() => {
        if (mine !== latest) return;
        if (phase === 'stale') void start();
        else phase = 'idle';
      }, restMs);
    };
    const stop = devam.onEvent((event) => {
      if (event.type !== 'changed') return;
      // After a sleep, a read that is still on its way may never return.
      if (!event.tasks && (follows !== 'nothing' || failed)) return void start();
      if (follows !== 'everything' && !event.tasks?.some((task) => task === follows)) return;
      if (phase === 'idle') void start();
      else phase = 'stale';
    });
    void start();
    return () => {
      latest++;
      stop();
    };
  }, [devam, follows, ...keys]);

  return reading;
}
