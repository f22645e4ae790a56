import * as pty from 'node-pty';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Terminal } from '@xterm/headless';
import { median } from './measure';
import { dist, withRealAgents } from './real-agents';

const rounds = 7;
const agents = { claude: { prompt: '❯', flags: [] }, codex: { prompt: '›', flags: ['--no-daemon'] } };

/** What `devam claude` and `devam codex` add to the time until the agent draws its prompt, with an owner running. */
async function measureStart({ directory, environment, stopAll }) {
  const results = {};
  for (const [agent, { prompt, flags }] of Object.entries(agents)) {
    const time = (file, args, stop) =>
      untilPrompt({ file, args, cwd: directory, env: environment, prompt }, stop);
    const [ours, bare] = [[], []];
    for (let round = 0; round < rounds; round++) {
      ours.push(await time(process.execPath, [path.join(dist, 'cli.js'), agent], stopAll));
      bare.push(
        await time(path.join(environment.HOME, 'bin', agent), flags, (child) => child.kill('SIGTERM')),
      );
    }
    // With no keeper ready, and no code cache.
    if (agent === 'claude') results.claudeAddedFirst = { ours: ours[0] - median(bare), unit: 'ms' };
    results[`${agent}Bare`] = { ours: median(bare), unit: 'ms' };
    results[`${agent}Added`] = { ours: median(ours) - median(bare), unit: 'ms', target: 300 };
  }
  return results;
}

export default () => withRealAgents(measureStart);

async function untilPrompt({ file, args, cwd, env, prompt }, stop) {
  const size = { cols: 120, rows: 36 };
  // The agents wait for a terminal's answers to their queries.
  const xterm = new Terminal(size);
  const events = new EventTarget();
  const exited = once(events, 'exit');
  const start = performance.now();
  const child = pty.spawn(file, args, { cwd, env, ...size });
  xterm.onData((data) => child.write(data));
  child.onExit(() => events.dispatchEvent(new Event('exit')));
  child.onData((data) => {
    xterm.write(data);
    if (data.includes(prompt)) events.dispatchEvent(new Event('ready'));
  });
  await once(events, 'ready', { signal: AbortSignal.timeout(60_000) });
  const ms = performance.now() - start;
  // Lets it finish starting, so that it leaves its files in order.
  await sleep(700);
  await stop(child);
  await exited;
  return ms;
}
