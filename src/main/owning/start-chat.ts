import type { Work } from '../../work/work';

export const startChat: (work: Work) => () => Promise<void> = () => () => Promise.resolve();
