import type { Work } from './work';

/** State that one feature keeps for as long as an owner owns. It is made when it is first asked for. */
export function perWork<T extends object>(create: (work: Work) => T): (work: Work) => T {
  const made = new WeakMap<Work, T>();
  return (work) => {
    const state = made.get(work) ?? create(work);
    made.set(work, state);
    return state;
  };
}
