import * as nodePty from 'node-pty';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attachTerminal } from '../../src/contract/terminal';
import { followKeeper } from '../../src/keeper/client/follow-keeper';
import { startKeeper } from '../../src/keeper/client/start-keeper';
import { keeperFolder, readRecord } from '../../src/keeper/folder';
import { AgentSettings } from '../../src/model/agent';
import { homeAt } from '../../src/platform/paths';

const dist = path.join(__dirname, '../../dist');
const environment = { PATH: '/usr/bin:/bin' };
/** The program itself echoes, as a TUI does. */
const command = { file: '/bin/sh', args: ['-c', 'stty raw -echo; printf ready; exec cat'] };
const keystrokes = 2000;
/** V8 tidies its heap some seconds after a process goes quiet. */
const settleMs = 10_000;
const idleMs = 4000;

const median = (values) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)];

export default async function keeperBench() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-'));
  const [home, directory] = [homeAt(path.join(root, 'home')), fs.mkdtempSync(path.join(root, 'work-'))];
  const context = { home, dist, log: { info() {}, warn: console.error } };
  const spec = { id: 'bench', projectId: 'bench', agent: 'shell', settings: AgentSettings.parse({}) };
  await startKeeper(context, { ...spec, command, directory, environment, readOnly: false, mcpServers: {} });
  const keeper = followKeeper(context, spec.id, { after: 0, onEvents() {} });
  try {
    const idle = await measureIdle(readRecord(keeperFolder(home, spec.id)).process.pid);
    return { echo: await measureEcho(await keeper.terminal()), ...idle };
  } finally {
    await keeper.stop();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

async function measureEcho(address) {
  let onOutput = () => {};
  const output = () => new Promise((resolve) => (onOutput = resolve));
  const kept = await attachTerminal(address, { columns: 120, rows: 36 }, () => onOutput());
  await output();
  const bare = nodePty.spawn(command.file, command.args, { env: environment, cols: 120, rows: 36 });
  bare.onData(() => onOutput());
  await output();

  const times = new Map([kept, bare].map((side) => [side, []]));
  for (let count = 0; count < keystrokes; count++) {
    for (const [side, taken] of times) {
      const start = performance.now();
      side.write('x');
      await output();
      taken.push(performance.now() - start);
    }
  }
  bare.kill();
  const [ours, baseline] = [...times.values()].map(median);
  return { ours, baseline, unit: 'ms', target: 1.7 };
}

async function measureIdle(pid) {
  if (process.platform !== 'linux') return {};
  const read = (file) => fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  const cpuMs = () =>
    fs
      .readdirSync(`/proc/${pid}/task`)
      .reduce((sum, id) => sum + parseInt(read(`task/${id}/schedstat`)) / 1e6, 0);
  await sleep(settleMs);
  const percents = [];
  while (percents.length < 3) {
    const before = cpuMs();
    await sleep(idleMs);
    percents.push(((cpuMs() - before) / idleMs) * 100);
  }
  const megabytes = (name) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(read('status'))[1]) / 1024;
  return {
    keeperIdleCpu: { ours: median(percents), unit: '%' },
    keeperIdleMemory: { ours: megabytes('VmRSS'), unit: 'MB', target: 60 },
    // The rest is Node's own program, which every keeper and the editor share.
    keeperIdlePrivateMemory: { ours: megabytes('RssAnon'), unit: 'MB' },
  };
}
