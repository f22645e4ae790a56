/** Runs `work` one at a time. All the calls that come during one run share the next. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  let next: Promise<void> | undefined;
  const start = () => {
    next = undefined;
    return work();
  };
  return () => (next ??= last = last.then(start, start));
}
