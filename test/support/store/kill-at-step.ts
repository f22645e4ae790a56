import fs from 'node:fs';

/** Kills this process for real just before this thread's `step`th change to the disk. */
export function killAtStep(step, only = undefined) {
  const watch = (module, names) => {
    for (const name of names) {
      const real = module[name];
      module[name] = (...args) => {
        if (step-- === 0) process.kill(process.pid, 'SIGKILL');
        return real(...args);
      };
    }
  };
  if (only !== 'in the background')
    watch(fs, ['writeSync', 'fdatasyncSync', 'fsyncSync', 'renameSync', 'rmSync', 'linkSync']);
  watch(fs.promises, ['open', 'rename', 'rm']);
}
