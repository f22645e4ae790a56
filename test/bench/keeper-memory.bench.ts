import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../../src/contract/connect';
import { attachTerminal } from '../../src/contract/terminal';
import { claimOwnership } from '../../src/main/owner';
import { newId } from '../../src/platform/ids';
import { homeAt } from '../../src/platform/paths';
import { agentEnvironment } from '../support/agent-home';
import { startModel } from '../support/model/server';

/** A keeper saves its code cache three seconds after its first start, and later ones start from that. */
const settleMs = 4000;
const turn = '@WRITE notes.txt Hello.\n@TOOL mcp__devam__read_task {}';

/** The resident memory of Devam's own processes for one live run, with a terminal open, after turns that edit and use a tool. */
export default async function measureRunMemory() {
  if (process.platform !== 'linux') return {};
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  const directory = path.join(root, 'shop');
  fs.mkdirSync(directory);
  const model = await startModel();
  const environment = agentEnvironment({
    home: path.join(root, 'home'),
    modelUrl: model.url,
    directories: [directory],
  });
  const home = homeAt(environment.DEVAM_HOME);
  const log = { info: () => undefined, warn: console.error };
  const owner = await claimOwnership({ home, dist: path.join(__dirname, '../../dist'), kind: 'window', log });
  const devam = await connect(home, { channel: 'cli', trusted: true });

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

  try {
    await devam.call('project.open', { folder: directory, environment });
    const figure = (ours, target = 65) => ({ ours, unit: 'MB', target });
    return {
      runMemoryFirst: figure(await memoryOf('claude')),
      runMemory: figure(await memoryOf('claude')),
      runMemoryCodex: figure(await memoryOf('codex')),
    };
  } finally {
    await owner.close();
    model.close();
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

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
