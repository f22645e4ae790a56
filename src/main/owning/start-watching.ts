import type { Work } from '../../work/work';

export const startWatching: (work: Work) => () => Promise<void> = () => () => Promise.resolve();
