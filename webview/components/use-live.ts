import { useEffect, useState } from 'preact/hooks';
import type { OutputOf } from '../../src/contract/devam';
import { useSurface } from './surface';
import { failureOf } from './use-request';

type Reading = 'task.show' | 'task.brief';

/**
 * Something of a task, read again whenever the task changes: one read at a time, however many changes come.
 * After a failed read the last `value` stays, beside the `failure`.
 */
export function useLive<Name extends Reading>(name: Name, task: number) {
  const { devam } = useSurface();
  const [attempt, setAttempt] = useState(0);
  const [state, setState] = useState<{ task: number; value?: OutputOf<Name>; failure?: string }>({ task });

  useEffect(() => {
    let phase: 'idle' | 'reading' | 'stale' | 'ended' = 'idle';
    const settle = (outcome: { value: OutputOf<Name> } | { failure: string }) => {
      if (phase === 'ended') return;
      setState((last) => ({ task, value: last.task === task ? last.value : undefined, ...outcome }));
      const again = phase === 'stale';
      phase = 'idle';
      if (again) read();
    };
    const read = () => {
      phase = phase === 'idle' ? 'reading' : 'stale';
      if (phase === 'stale') return;
      devam.call<Reading>(name, { task }).then(
        (value) => settle({ value: value as OutputOf<Name> }),
        (error: unknown) => settle({ failure: failureOf(error) }),
      );
    };
    const stop = devam.onEvent((event) => {
      if (event.type === 'changed' && (event.tasks?.includes(task) ?? true)) read();
    });
    read();
    return () => {
      phase = 'ended';
      stop();
    };
  }, [devam, name, task, attempt]);

  const { value, failure } = state.task === task ? state : {};
  return { value, failure, readAgain: () => setAttempt(attempt + 1) };
}
