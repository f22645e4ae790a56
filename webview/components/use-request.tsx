import { useState } from 'preact/hooks';

/** One request at a time from one part of the page. Put `problem` where its failure should be read. */
export function useRequest() {
  const [state, setState] = useState<'idle' | 'busy' | { failure: string }>('idle');
  return {
    busy: state === 'busy',
    problem: typeof state === 'object' && (
      <p class="problem" role="alert">
        {state.failure}
      </p>
    ),
    request: (work: () => Promise<unknown>) => {
      setState('busy');
      work().then(
        () => setState('idle'),
        (error: unknown) => setState({ failure: failureOf(error) }),
      );
    },
  };
}

/** The model's `messageOf` would bring zod into the page. */
export function failureOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
