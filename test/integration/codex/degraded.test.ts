import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { codexWorld, processesOf } from '../../support/codex';
import { repository } from '../../support/scratch';

const helpWithout = (words) => `if [ "$1" = --help ]; then codex --help | grep -v -e '${words}'; exit; fi`;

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
  const codex = await world.start({ executable: world.behind(helpWithout('unix://')) });
  expect((await codex.turn('@SAY Over loopback.')).outcome.answer).toBe('Over loopback.');

  const urls = new Set(JSON.stringify(processesOf(world.environment)).match(/ws:\/\/127\.0\.0\.1:\d+/g));
  expect(urls.size).toBe(2);
  for (const url of urls) await expect(once(new WebSocket(url), 'open')).rejects.toThrow('401');
});

test('without an app-server, messages are pasted safely and the transcript confirms them', async () => {
  const world = await codexWorld();
  const options = {
    executable: world.behind(helpWithout('--remote')),
    mcpServers: { devam: world.mcpServer('a-secret-token') },
  };
  const codex = await world.start(options);
  const long = `/quit ${'Çok güzel 🎉 line\n'.repeat(10_000)}see @README`;
  await codex.turn('!touch ran');
  await codex.turn(long);
  expect(world.model.prompts()).toEqual(['!touch ran', long]);
  expect((await codex.event('missing')).signals[0]).toContain('no app-server');

  await codex.enter('@ASK touch asked', '');
  await codex.send('@TOOL mcp__devam__echo {} @WRITE a.txt x @SAY Pasted.');
  await codex.until(() => /unsent text/.test(JSON.stringify(codex.all('activity').at(-1))));
  codex.terminal.type('\r');
  await codex.until(() => /answer it in the terminal/.test(JSON.stringify(codex.all('activity').at(-1))));
  await codex.press('\x1b', () => codex.all('turn-ended').length > 2);

  expect(await codex.event('turn-ended', 4)).toMatchObject({
    outcome: { state: 'completed', answer: 'Pasted.', usage: { input: 300 } },
    changes: { files: [{ path: 'a.txt' }] },
  });
  expect(world.model.requests.at(-1).results[0]).toContain('The word is a-secret-token.');
  expect(JSON.stringify(processesOf(world.environment))).not.toContain('a-secret-token');
  expect(codex.all('typed')).toMatchObject([{ text: '@ASK touch asked' }]);
  expect(codex.all('delivered')).toHaveLength(3);
  expect(['ran', 'asked'].filter(world.has)).toEqual([]);
  await codex.keeper.stop();

  const resume = codex.all('conversation')[0].providerId;
  const resumed = await world.start({ ...options, resume, readOnly: true, args: ['--yolo'] });
  await resumed.turn('@RUN touch written');
  expect(world.model.requests.at(-1).whole).toContain('!touch ran');
  expect(world.has('written')).toBe(false);
});

test('when the server cannot start, the plain TUI runs, says why, and its trust question is left alone', async () => {
  const world = await codexWorld();
  const codex = await world.start({
    executable: world.behind('if [ "$1" = app-server ]; then echo "No room." >&2; exit 1; fi'),
    directory: repository(),
    first: { id: 'first', text: '1' },
  });
  expect((await codex.event('missing')).signals[0]).toContain('No room.');
  await codex.until(() => /trust.*answer it in the terminal/.test(codex.all('activity').at(-1).waitingFor));
  expect(codex.all('offered')).toEqual([]);
});
