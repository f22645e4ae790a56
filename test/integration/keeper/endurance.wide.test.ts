import { Terminal } from '@xterm/headless';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { terminalRoute } from '../../../src/contract/terminal';
import { listKeepers } from '../../../src/keeper/folder';
import { homeAt } from '../../../src/platform/paths';
import { isRunning } from '../../../src/platform/processes';
import { connectToSocket } from '../../../src/platform/sockets';
import { scratch } from '../../support/scratch';
import { until } from '../../support/until';
import { megabytes, script } from './processes';

test('a frozen keeper is waited for, and can still be stopped', async () => {
  const session = await script('echo $$ > agent; exec sleep 600');
  const agent = await session.processIn('agent');
  const keeper = session.record().process;
  process.kill(keeper.pid, 'SIGSTOP');
  session.follow();

  // The stop's own wait is the time in which the keeper could have been declared lost.
  await session.keeper.stop();
  expect(session.all('ended')).toEqual([{ type: 'ended', ending: { reason: 'stopped' } }]);
  expect([agent, keeper].filter(isRunning)).toEqual([]);
});

test('a keeper whose folder is deleted ends its agent and exits, and is reported as lost', async () => {
  const session = await script('echo $$ > agent; exec sleep 600');
  await session.event('activity');
  const processes = [await session.processIn('agent'), session.record().process];
  session.keeper.release();
  fs.rmSync(session.folder.root, { recursive: true });
  await until(() => !processes.some(isRunning));

  session.follow();
  await session.event('ended');
  expect(session.numbered.at(-1)).toMatchObject({ number: 3, event: { ending: { reason: 'lost' } } });
});

test('twenty runs are live at once, each with its own terminal, and all end cleanly', async () => {
  const [home, directory] = [homeAt(scratch()), scratch()];
  const start = () => script('echo "run $DEVAM_RUN"; exec sleep 600', { home, directory });
  const sessions = await Promise.all(Array.from({ length: 20 }, start));
  for (const session of sessions) {
    const terminal = await session.attach();
    await session.until(() => terminal.screen() === `run ${session.id}`);
  }
  expect(listKeepers(home)).toHaveLength(20);
  expect(fs.readdirSync(home.runtimes)).toHaveLength(1);

  const records = sessions.map((session) => session.record());
  await Promise.all(sessions.map((session) => session.keeper.stop()));
  await until(() => !records.flatMap((record) => [record.process, ...record.tree.roots]).some(isRunning));
  expect(fs.readdirSync(home.keepers)).toEqual([]);
  expect(records.filter(({ address }) => fs.existsSync(address.socket))).toEqual([]);
});

test('200 MB printed to a stalled terminal neither stop the agent nor swell the keeper', async () => {
  const session = await script(
    `read go; yes ${'x'.repeat(99)} | head -c 200000000; echo finished; echo $$ > done; exec sleep 600`,
  );
  const stalled = await connectToSocket(await session.keeper.terminal(), terminalRoute);
  stalled.send(JSON.stringify({ columns: 120, rows: 36 }));
  stalled.send(Buffer.from('\r'));
  await session.until(() => fs.existsSync(path.join(session.directory, 'done')), { seconds: 170 });
  expect(megabytes(session.record().process.pid, 'VmHWM')).toBeLessThan(120);

  const xterm = new Terminal({ cols: 120, rows: 36, allowProposedApi: true });
  stalled.on('message', (data) => xterm.write(data)).resume();
  const line = (row) => xterm.buffer.active.getLine(xterm.buffer.active.baseY + row).translateToString(true);
  await session.until(() => line(34) === 'finished');
  expect(line(33)).toBe('x'.repeat(99));
});
