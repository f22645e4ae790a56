import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attachTerminal } from '../../src/contract/terminal';
import { newId } from '../../src/platform/ids';
import { withRealAgents } from './real-agents';

/** A keeper saves its code cache three seconds after its first start, and later ones start from that. */
const settleMs = 4000;
const turn = '@WRITE notes.txt Hello.\n@TOOL mcp__devam__read_task {}';

/** The resident memory of Devam's own processes for one live run, with a terminal open, after turns that edit and use a tool. */
async function measureRunMemory({ devam, home, directory }) {
  async function memoryOf(agent) {
    const { task } = await devam.call('task.create', { id: newId(), directory, agent, prompt: turn });
    try {
      await attachTerminal(
        (await devam.call('run.terminal', { task })).address,
        { columns: 120, rows: 36 },
        () => {},
      );
      await devam.call('task.wait', { task });
      for (const name of ['a', 'b']) {
        await devam.call('run.continue', { id: newId(), task, text: turn.replace('notes', task + name) });
        await devam.call('task.wait', { task });
      }
      await sleep(settleMs);
      return residentMegabytes(home.runtimes);
    } finally {
      await devam.call('run.stop', { task });
      fs.rmSync(path.join(directory, 'notes.txt'), { force: true });
      while (residentMegabytes(home.runtimes) > 0) await sleep(50);
    }
  }

  const figure = (ours, target = 65) => ({ ours, unit: 'MB', target });
  return {
    runMemoryFirst: figure(await memoryOf('claude')),
    runMemory: figure(await memoryOf('claude')),
    runMemoryCodex: figure(await memoryOf('codex')),
  };
}

export default () => (process.platform === 'linux' ? withRealAgents(measureRunMemory) : {});

/** Of every process whose program is in this folder. */
function residentMegabytes(folder) {
  const sizes = fs.readdirSync('/proc').map((pid) => {
    try {
      const read = (file) => fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
      return read('cmdline').includes(folder) ? Number(/VmRSS:\s*(\d+)/.exec(read('status'))[1]) / 1024 : 0;
    } catch {
      // It is no process, or has just ended.
      return 0;
    }
  });
  return sizes.reduce((sum, size) => sum + size);
}
