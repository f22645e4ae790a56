import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { limits } from '../../../src/model/limits';
import { codexWorld, processesOf } from '../../support/codex';
import { writeFiles } from '../../support/scratch';

const paths = ({ changes }) => changes.files.map(({ path }) => path);

test('a first message gives the conversation, the answer, the usage, the changes and a title', async () => {
  const world = await codexWorld();
  const text = '@WRITE a.txt one @RUN echo two > b.txt @SAY Both written.';
  const codex = await world.start({ first: { id: 'first', text } });

  const turn = await codex.event('turn-ended');
  const usage = { input: 300, cached: 30, output: 60, model: 'scripted' };
  expect(turn.outcome).toEqual({ state: 'completed', answer: 'Both written.', usage });
  expect(paths(turn)).toEqual(['a.txt', 'b.txt']);
  expect(await codex.event('title')).toMatchObject({ title: 'Scripted title' });
  expect(codex.all('delivered')).toMatchObject([{ messageId: 'first' }]);
  expect(codex.all('conversation')).toMatchObject([{ configDirectory: world.environment.CODEX_HOME }]);
  expect(codex.all('typed')).toEqual([]);
  expect(codex.all('missing').flatMap(({ signals }) => signals)).toEqual([]);
  await codex.shows('Both written.');
  expect((await codex.turn('Again')).outcome.usage).toMatchObject({ input: 100, cached: 10, output: 20 });

  world.model.when('a side job', '@RUN true @HOLD never');
  await codex.send(
    '@TOOL multi_agent_v1__spawn_agent {"message":"a side\\u0020job"} @HOLD parent @SAY From the parent.',
  );
  // The sub-agent's second request shows that its first has been counted.
  await codex.until(() =>
    world.model.requests.some(({ prompt, results }) => prompt === 'a side job' && results.length === 1),
  );
  const delegated = await codex.next('turn-ended', () => world.model.release('parent'));
  expect(delegated.outcome).toMatchObject({
    state: 'completed',
    answer: 'From the parent.',
    usage: { input: 300 },
  });
  expect([codex.all('conversation').length, codex.all('turn-started').length]).toEqual([1, 3]);

  expect(processesOf(world.environment)).not.toEqual([]);
  await codex.keeper.stop();
  expect(processesOf(world.environment)).toEqual([]);
});

test('awkward prompts arrive whole and once, even while Codex starts, and a draft is left alone', async () => {
  const world = await codexWorld();
  const codex = await world.start();
  const prompts = [
    'Çok güzel 👩‍👩‍👧 line\n'.repeat(200),
    '!touch ran',
    '/quit',
    '--help',
    'resume',
    'before\x1b[201~\r!touch ran\r\x03\x1b[31m',
    `${'x'.repeat(99)}\n`.repeat(2000),
  ];
  for (const prompt of prompts) await codex.send(prompt);
  await codex.event('turn-ended', prompts.length);
  expect(world.model.prompts()).toEqual(prompts);
  expect(codex.all('delivered')).toHaveLength(prompts.length);
  expect(world.has('ran')).toBe(false);

  await codex.enter('half a thought', '');
  await codex.turn('from elsewhere');
  await codex.next('turn-ended', () => codex.terminal.type('\r'));
  expect(world.model.prompts().slice(-2)).toEqual(['from elsewhere', 'half a thought']);

  const pixel =
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
  writeFiles(world.directory, { 'shot.png': Buffer.from(pixel, 'base64') });
  await codex.turn(`${world.directory}/shot.png\nWhat is this?`);
  expect(world.model.requests.at(-1).whole).toMatch(/"input_image".*What is this\?/);

  const longest = `${'y'.repeat(63)}\n`.repeat(limits.messageBytes / 64);
  await codex.turn(longest);
  expect(world.model.prompts().at(-1) === longest).toBe(true);
  await codex.send(`${longest}z`);
  expect((await codex.event('held')).because).toContain('maximum length');
  await codex.idle();
});

test('typed prompts are recorded, mid-turn too, and wait for the checkpoint; news comes once before any prompt', async () => {
  const world = await codexWorld();
  const codex = await world.start();
  await codex.idle();
  expect(paths(await codex.next('turn-ended', () => codex.enter('@WRITE fast.txt edit')))).toEqual([
    'fast.txt',
  ]);

  await codex.enter('@HOLD first');
  await codex.until(() => world.model.prompts().length === 2);
  await codex.enter('and this too');
  await codex.shows('↳ and this too');
  await codex.next('turn-ended', () => world.model.release('first'));

  await codex.enter('line one', '\x1b[13;2u');
  await codex.next('turn-ended', () => codex.terminal.type('\x1b[200~two\nthree\x1b[201~\r'));
  const typed = ['@WRITE fast.txt edit', '@HOLD first', 'and this too', 'line one\ntwo\nthree'];
  expect(codex.all('typed').map(({ text }) => text)).toEqual(typed);
  expect(codex.all('turn-started')).toHaveLength(3);

  codex.terminal.type('\x1b[200~!touch mine\x1b[201~');
  await codex.shows('Shell mode');
  expect(paths(await codex.next('turn-ended', () => codex.terminal.type('\r')))).toEqual(['mine']);

  await codex.keeper.tell({ text: 'A review found a leak.', until: 1 });
  await codex.turn('delivered words');
  await codex.keeper.tell({ text: 'A retry began.', until: 2 });
  await codex.next('turn-ended', () => codex.enter('typed words'));

  const said = world.model.requests.at(-1).body.input.filter(({ role }) => role === 'user');
  expect(said.slice(-4).map(({ content }) => content[0].text)).toEqual([
    'A review found a leak.',
    'delivered words',
    'A retry began.',
    'typed words',
  ]);
  expect(codex.all('typed').at(-1).text).toBe('typed words');
  expect(codex.terminal.screen()).not.toContain('A review found');
});

test('a turn ends as interrupted or as a named failure, and Ctrl-C then quits', async () => {
  const world = await codexWorld();
  world.configure((toml) => toml.replace('wire_api', 'stream_max_retries = 0\nwire_api'));
  const codex = await world.start();

  for (const interrupt of [() => codex.keeper.interrupt(), () => codex.terminal.type('\x03')]) {
    await codex.next('delivered', () => codex.send('@HOLD never'));
    await codex.shows('esc to interrupt');
    expect((await codex.next('turn-ended', interrupt)).outcome.state).toBe('interrupted');
    await codex.until(() => !codex.terminal.screen().includes('esc to interrupt'));
  }
  for (const [status, kind] of [
    [429, 'usage-limit'],
    [401, 'log-in'],
    [400, 'other'],
  ]) {
    expect((await codex.turn(`@FAIL ${status}`)).outcome).toMatchObject({
      state: 'failed',
      failure: { kind },
    });
  }
  expect(codex.all('turn-ended').at(-1).outcome.failure.message).toBe('Scripted failure.');

  await codex.press('\x03', () => codex.all('ended').length > 0);
  expect(codex.all('ended')).toMatchObject([{ ending: { reason: 'quit' } }]);
  expect(processesOf(world.environment)).toEqual([]);
});

test("a prompt that the person's hook blocks is not delivered, and what hooks and MCP tools write is the turn's", async () => {
  const world = await codexWorld();
  const args = world.addHooks({
    UserPromptSubmit: 'if grep -q password; then echo "No secrets." >&2; exit 2; fi',
    Stop: 'echo formatted >> by-hook.txt',
  });
  const server = `while read -r line; do case "$line" in *tools/call*) date > by-tool.txt;; esac; printf '%s\\n' "$line"; done | node ${world.mcpServer('').args[0]}`;
  const devam = { file: '/bin/sh', args: ['-c', server], environment: {} };
  const codex = await world.start({ args, mcpServers: { devam } });
  expect(paths(await codex.turn('@TOOL mcp__devam__echo {}'))).toEqual(['by-hook.txt', 'by-tool.txt']);
  expect(paths(await codex.turn('@RUN echo half > half.txt; touch /etc/denied'))).toEqual([
    'by-hook.txt',
    'half.txt',
  ]);

  await codex.next('turn-ended', () => codex.enter('a typed password'));
  expect((await codex.turn('my password')).outcome.state).toBe('interrupted');
  expect((await codex.event('held')).because).toBe('A hook of yours blocked it. No secrets.');
  expect([codex.all('delivered').length, codex.all('typed').length, world.model.prompts().length]).toEqual([
    2, 0, 2,
  ]);
});

test('a usage limit says when it resets', async () => {
  const resetsAt = 4_000_000_000;
  const exhausted = http.createServer((request, response) => {
    const headers = {
      'x-codex-primary-used-percent': '100',
      'x-codex-primary-window-minutes': '300',
      'x-codex-secondary-window-minutes': '10080',
      'x-codex-primary-reset-at': resetsAt,
      'x-codex-secondary-used-percent': '40',
      'x-codex-secondary-reset-at': resetsAt + 86_400,
    };
    const body = JSON.stringify({ error: { type: 'usage_limit_reached', resets_at: resetsAt } });
    request.resume().on('end', () => response.writeHead(429, headers).end(body));
  });
  await once(exhausted.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void exhausted.close());
  const world = await codexWorld();
  world.configure((toml) => toml.replace(world.model.url, `http://127.0.0.1:${exhausted.address().port}`));
  const codex = await world.start();
  expect((await codex.turn('hello')).outcome.failure).toMatchObject({
    kind: 'usage-limit',
    resetsAt: resetsAt * 1000,
  });
  expect(codex.all('gauges').at(-1).windows).toEqual([
    { minutes: 300, usedPercent: 100, resetsAt: resetsAt * 1000 },
    { minutes: 10_080, usedPercent: 40, resetsAt: (resetsAt + 86_400) * 1000 },
  ]);
});
