import fs from 'node:fs';

/** Kills this process for real just before this thread's `step`th change to the disk. */
export function killAtStep(step) {
  for (const name of ['writeSync', 'fdatasyncSync', 'fsyncSync', 'renameSync', 'rmSync', 'linkSync']) {
    const real = fs[name];
    fs[name] = (...args) => {
      if (step-- === 0) process.kill(process.pid, 'SIGKILL');
      return real(...args);
    };
  }
}
