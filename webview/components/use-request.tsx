import { useState } from 'preact/hooks';
import type { FailureCode } from '../../src/editor/task-page/messages';

/** One request at a time from one part of the page. Put `problem` where its failure should be read. */
export function useRequest() {
  const [state, setState] = useState<'idle' | 'busy' | { failure: string; code: FailureCode | undefined }>(
    'idle',
  );
  return {
    busy: state === 'busy',
    code: typeof state === 'object' ? state.code : undefined,
    problem: typeof state === 'object' && (
      <p class="problem" role="alert">
        {state.failure}
      </p>
    ),
    request: (work: () => Promise<unknown>) => {
      setState('busy');
      work().then(
        () => setState('idle'),
        (error: unknown) =>
          setState(
            codeOf(error) === 'cancelled' ? 'idle' : { failure: failureOf(error), code: codeOf(error) },
          ),
      );
    },
  };
}

/** The model's `messageOf` would bring zod into the page. */
export function failureOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A call's failure, with the contract's code. */
export class CallError extends Error {
  constructor(
    readonly code: FailureCode | undefined,
    message: string,
  ) {
    super(message);
  }
}

export function codeOf(error: unknown): FailureCode | undefined {
  return error instanceof CallError ? error.code : undefined;
}
