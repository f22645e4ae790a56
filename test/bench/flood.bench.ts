import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { attachTerminal, OutputPace } from '../../src/contract/terminal';
import { keeperFolder, readRecord } from '../../src/keeper/folder';
import { newId } from '../../src/platform/ids';
import { withRealAgents } from './real-agents';

const programs = {
  /** Redraws thirty times a second, as Codex does at work. */
  spinner: `while true; do printf '\\r\\033[2K\\033[1mWorking\\033[0m %s' $RANDOM; read -t 0.033; done`,
  flood: `read; yes ${'x'.repeat(99)} | head -c 200000000; echo finished; exec sleep 600`,
  echo: 'stty raw -echo; printf ready; exec cat',
};
const customAgents = Object.entries(programs).map(([id, text]) => ({
  id,
  command: '/bin/bash',
  arguments: ['-c', text],
}));
const p95 = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)];

/**
 * Ten agents at work, one of them printing 200 MB, and an eleventh terminal that is typed in. This process is the owner
 * and reads every terminal at the editor's pace, as an extension host does. No window draws them.
 */
async function measureFlood({ devam, home, directory }) {
  const received = { frames: 0, characters: 0 };

  async function open(agent, onOutput = (_data) => {}) {
    const { task } = await devam.call('task.create', { id: newId(), directory, agent });

    const { address, launch } = await devam.call('run.terminal', { task });
    const pace = new OutputPace();
    const terminal = await attachTerminal(address, { columns: 120, rows: 36 }, (data) => {
      received.frames++;
      received.characters += data.length;
      onOutput(data);
      return pace.after(data.length, () => sleep(agent === 'spinner' ? 250 : 50));
    });
    const status = `/proc/${readRecord(keeperFolder(home, launch)).process.pid}/status`;
    return {
      type: (keys) => (pace.typed(), terminal.write(keys)),
      peakMegabytes: () => Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(status, 'utf8'))[1]) / 1024,
    };
  }

  const state = { finished: false, echoed: () => {} };
  const [typed, flood] = await Promise.all([
    open('echo', () => state.echoed()),
    open('flood', (data) => (state.finished ||= data.includes('finished'))),
    ...Array.from({ length: 9 }, () => open('spinner')),
  ]);

  const timed = async (action) => {
    const start = performance.now();
    await action();
    return performance.now() - start;
  };
  const [keys, trees, peaks, memory] = [[], [], [], [process.memoryUsage.rss()]];
  Object.assign(received, { frames: 0, characters: 0 });
  flood.type('\r');
  const floodMs = await timed(async () => {
    while (!state.finished) {
      keys.push(await timed(() => new Promise((resolve) => ((state.echoed = resolve), typed.type('x')))));
      trees.push(await timed(() => devam.call('overview', {})));
      peaks.push(flood.peakMegabytes());
      memory.push(process.memoryUsage.rss());
      await sleep(100);
    }
  });
  return {
    floodEcho: { ours: p95(keys), unit: 'ms', target: 30 },
    floodTree: { ours: p95(trees), unit: 'ms', target: 50 },
    floodHostGrowth: { ours: (Math.max(...memory) - memory[0]) / 2 ** 20, unit: 'MB', target: 50 },
    floodKeeperPeak: { ours: peaks.at(-1), unit: 'MB' },
    // What the second half of the output adds to that peak.
    floodKeeperGrowth: { ours: peaks.at(-1) - peaks[peaks.length >> 1], unit: 'MB', target: 10 },
    floodDraws: { ours: received.frames / (floodMs / 1000), unit: 'a second' },
    floodDrawn: { ours: received.characters / 1e6, unit: 'MB' },
    floodTime: { ours: floodMs / 1000, unit: 's' },
  };
}

export default () => (process.platform === 'linux' ? withRealAgents(measureFlood, { customAgents }) : {});
