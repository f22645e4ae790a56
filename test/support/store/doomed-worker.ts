import { createRequire } from 'node:module';
import { getEnvironmentData } from 'node:worker_threads';
import { killAtStep } from './kill-at-step';

// The real snapshot worker, which takes its whole process down part of the way through.
const { step, worker } = getEnvironmentData('doom');
killAtStep(step);
createRequire(__filename)(worker);
