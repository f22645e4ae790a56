/** Scripts rely on these. A question from `devam say` is an answer like any other, and exits with 0. */
export const exitCodes = { failed: 1, usage: 2, noOwner: 3 } as const;
