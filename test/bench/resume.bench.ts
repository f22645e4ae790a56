import * as pty from 'node-pty';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newId } from '../../src/platform/ids';
import { median } from './measure';
import { withRealAgents } from './real-agents';

const rounds = 7;
const answer = 'Marker of the first answer.';

/** Continue on a stopped run until Devam has Claude Code ready, against `claude --resume` drawing its prompt in a bare pty. */
async function measureResume({ devam, directory, environment }) {
  const { task } = await devam.call('task.create', {
    id: newId(),
    directory,
    prompt: `@SAY ${answer}`,
    agent: 'claude',
  });
  await devam.call('task.wait', { task });
  await devam.call('run.stop', { task });
  const [{ providerId }] = (await devam.call('task.show', { task })).runs[0].sessions;

  const times = { ours: [], bare: [] };
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    const { way } = await devam.call('run.continue', { id: newId(), task });
    times.ours.push(performance.now() - start);
    const { standing } = (await devam.call('task.summary', { task })).runs[0];
    if (way !== 'resume' || !['idle', 'unread'].includes(standing))
      throw new Error(`Continue gave ${way}, ${standing}.`);
    await devam.call('run.stop', { task });
    // The owner gets the next keeper ready, which must not slow the baseline.
    await sleep(800);
    times.bare.push(await bareResume(providerId, directory, environment));
  }
  return {
    // With no keeper ready.
    resumeFirst: { ours: times.ours[0], unit: 'ms' },
    resume: { ours: median(times.ours), baseline: median(times.bare), unit: 'ms', target: 2 },
  };
}

export default () => withRealAgents(measureResume);

async function bareResume(id, cwd, env) {
  const start = performance.now();
  const claude = pty.spawn(path.join(env.HOME, 'bin/claude'), ['--resume', id], {
    cwd,
    env,
    cols: 120,
    rows: 36,
  });
  const events = new EventTarget();
  let screen = '';
  claude.onExit(() => events.dispatchEvent(new Event('exit')));
  claude.onData((data) => {
    screen += data;
    if (/Marker[^]*❯/.test(screen)) events.dispatchEvent(new Event('ready'));
  });
  await once(events, 'ready', { signal: AbortSignal.timeout(60_000) });
  const ms = performance.now() - start;
  // Lets it finish starting, so that it leaves its files in order.
  await sleep(500);
  claude.kill('SIGTERM');
  await once(events, 'exit');
  return ms;
}
