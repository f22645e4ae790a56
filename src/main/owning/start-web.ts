import type { Work } from '../../work/work';

export const startWeb: (work: Work) => () => Promise<void> = () => () => Promise.resolve();
