import { spawn } from 'node-pty';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { startCodex } from '../../../src/agents/codex/adapter';
import { loopbackEndpoint } from '../../../src/agents/codex/app-server';
import { codexWorld, processesOf } from '../../support/codex';
import { scratch } from '../../support/scratch';
import { until } from '../../support/until';

test('a server that dies is started again: its turn fails, its request expires, and the conversation goes on', async () => {
  const world = await codexWorld();
  const codex = await world.start();
  const stale = await codex.next('asked', () => codex.send('@ASK touch before'));
  for (const { pid, line } of processesOf(world.environment)) {
    if (line.includes(' app-server ')) process.kill(pid, 'SIGKILL');
  }
  expect(await codex.event('settled')).toMatchObject({ approvalId: stale.approvalId, by: 'nobody' });
  expect((await codex.event('turn-ended')).outcome.failure.message).toContain('app-server stopped');

  const fresh = await codex.next('asked', () => codex.send('@ASK touch after'));
  await expect(codex.keeper.answer(stale.approvalId, { decision: 'allow' })).rejects.toThrow(/no longer/);
  await codex.next('turn-ended', () => codex.keeper.answer(fresh.approvalId, { decision: 'deny' }));
  expect(['before', 'after'].filter(world.has)).toEqual([]);
  expect(codex.all('conversation')).toHaveLength(1);
});

test('without Unix sockets, both ends listen on loopback and refuse a caller with no token', async () => {
  const world = await codexWorld();
  const { directory, environment } = world;
  const host = {
    signal: vi.fn(),
    adopt: vi.fn(),
    evidence: { reports: vi.fn(), movedTo: vi.fn() },
    terminal: { onOutput: vi.fn(), view: () => ({ lines: [] }) },
  };
  const start = {
    command: { file: 'codex', args: [] },
    directory,
    environment,
    mcpServers: {},
    options: {},
    scratch: scratch(),
  };
  const link = await startCodex(start, host, loopbackEndpoint);
  const tui = spawn(link.command.file, link.command.args, {
    cwd: directory,
    env: { ...environment, ...link.command.environment },
  });
  onTestFinished(async () => {
    tui.kill();
    await link.close();
    await until(() => processesOf(environment).length === 0);
  });
  await until(() => host.signal.mock.calls.some(([{ type }]) => type === 'conversation'));

  const urls = new Set(JSON.stringify(processesOf(world.environment)).match(/ws:\/\/127\.0\.0\.1:\d+/g));
  expect(urls.size).toBe(2);
  for (const url of urls) await expect(once(new WebSocket(url), 'open')).rejects.toThrow('401');
});

test('a Codex that is too old, or whose server does not start, fails with the cause', async () => {
  const world = await codexWorld();
  const endingWith = async (script) =>
    (await (await world.start({ executable: world.behind(script) })).event('ended')).ending;
  expect(await endingWith('if [ "$1" = --version ]; then echo "codex-cli 0.99.0"; exit; fi')).toEqual({
    reason: 'failed',
    detail: expect.stringContaining('needs Codex 0.177.0 or later, and this is 0.99.0'),
  });
  expect(await endingWith('if [ "$1" = app-server ]; then echo "No room." >&2; exit 1; fi')).toEqual({
    reason: 'failed',
    detail: expect.stringContaining('No room.'),
  });
});
