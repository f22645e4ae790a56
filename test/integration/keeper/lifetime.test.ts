import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listKeepers, writeRecord } from '../../../src/keeper/folder';
import { appendToSpool } from '../../../src/keeper/spool';
import { identify, isRunning } from '../../../src/platform/processes';
import { until } from '../../support/until';
import { script } from './processes';

const stubborn = (name) => `sh -c 'trap "" HUP TERM INT; echo $$ > ${name}; exec sleep 600'`;

async function killKeeper(session) {
  const keeper = session.record().process;
  session.keeper.release();
  process.kill(keeper.pid, 'SIGKILL');
  await until(() => !isRunning(keeper));
}

test('stop ends children that ignore signals, leave the session or lose their parent, and leaves nothing', async () => {
  const session = await script(
    `${stubborn('child')} & (setsid ${stubborn('daemon')} &); (env -i ${stubborn('bare')} &); ${stubborn('agent')}`,
  );
  const processes = await Promise.all(['child', 'daemon', 'bare', 'agent'].map(session.processIn));
  const record = session.record();

  await session.keeper.stop();
  expect(session.events.at(-1)).toEqual({ type: 'ended', ending: { reason: 'stopped' } });
  expect(processes.filter(isRunning)).toEqual([]);
  expect(fs.readdirSync(session.home.keepers)).toEqual([]);
  expect(fs.existsSync(record.address.socket)).toBe(false);
  await until(() => !isRunning(record.process));
  await expect(session.keeper.tell({ text: 'late', until: 1 })).rejects.toMatchObject({ code: 'conflict' });
});

test('a turn that ends with nobody following is there, diff included, for the next owner', async () => {
  const session = await script('until [ -e .git/go ]; do sleep 0.05; done; echo done > result');
  await session.event('activity');
  const keeper = session.record().process;
  session.keeper.release();
  fs.writeFileSync(path.join(session.directory, '.git/go'), '');
  await until(() => !isRunning(keeper));
  expect(listKeepers(session.home)).toEqual([{ id: session.id, projectId: 'project' }]);

  session.follow();
  expect((await session.event('ended')).ending).toMatchObject({ reason: 'quit' });
  expect(session.all('turn-ended')).toMatchObject([{ changes: { files: [{ path: 'result', marks: [] }] } }]);
  expect(session.numbered.map(({ number }) => number)).toEqual([1, 2, 3, 4]);
  expect(listKeepers(session.home)).toEqual([]);
});

test('a killed keeper leaves an interrupted turn with its diff, and its agent is ended for it', async () => {
  // It outlives its terminal, but needs no time to be ended.
  const session = await script('trap "" HUP; echo $$ > agent; exec sleep 600');
  const agent = await session.processIn('agent');
  await session.event('activity');
  // Enough committed events for the spool to drop some.
  for (let count = 0; count < 35; count++) await session.keeper.turn('open');
  expect(fs.readFileSync(session.folder.spool, 'utf8').split('\n').length).toBeLessThan(10);
  const { address } = session.record();
  await killKeeper(session);
  appendToSpool(session.folder.spool, [{ number: 38, at: 1, event: { type: 'from-a-newer-keeper' } }]);

  let refusals = 2;
  session.follow(() => {
    if (refusals-- > 0) throw new Error('The disk is full.');
  });
  await session.event('ended');
  expect(session.numbered.slice(37)).toMatchObject([
    {
      number: 39,
      event: {
        outcome: { state: 'interrupted' },
        changes: { files: [{ path: 'agent', marks: ['unattended'] }] },
      },
    },
    { number: 40, event: { ending: { reason: 'lost' } } },
  ]);
  expect(isRunning(agent)).toBe(false);
  expect([address.socket, session.folder.root].filter(fs.existsSync)).toEqual([]);
});

test('a reused pid is neither taken for the keeper or its agent, nor killed', async () => {
  const session = await script('exec sleep 600');
  await session.event('activity');
  const record = session.record();
  await killKeeper(session);
  const stranger = spawn('sleep', ['600']);
  onTestFinished(() => void stranger.kill());
  const reused = { pid: stranger.pid, started: record.process.started };
  writeRecord(session.folder, { ...record, process: reused, tree: { ...record.tree, roots: [reused] } });
  fs.rmSync(session.folder.opening(session.all('turn-started')[0].turnId));

  session.follow();
  await session.keeper.stop();
  expect(session.all('ended')).toMatchObject([{ ending: { reason: 'lost' } }]);
  expect(session.all('turn-ended')[0].changes.missing).toContain('No checkpoint');
  expect(identify(stranger.pid)).toBeDefined();
});

test('events that the owner could not record are offered again, once each', async () => {
  const session = await script('read line');
  let calls = 0;
  session.follow(() => {
    if (calls++ % 2 === 0) throw new Error('The disk is full.');
  });
  (await session.attach()).type('\r');
  await session.event('ended');
  expect(session.numbered.map(({ number }) => number)).toEqual([1, 2, 3, 4]);
});
