import { createRequire } from 'node:module';

// The process in which `run.ts` measures one benchmark file.
const { default: benchmark } = createRequire(__filename)(process.argv[2]);
void benchmark().then((results) => process.send(results, () => process.exit()));
