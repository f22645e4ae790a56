import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Terminal } from '@xterm/headless';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { terminalProtocol } from '../../../src/contract/web-protocol';
import { codexWorld, processesOf } from '../../support/codex';
import { attach } from '../../support/keeper';
import { openai } from '../../support/model/openai';
import { openOwner } from '../../support/owner';
import { scratch } from '../../support/scratch';
import { until } from '../../support/until';
import { siteOf } from '../../support/web/site';

const agents = ['claude', 'codex'];
const inTwoHours = () => Math.floor(Date.now() / 1000) + 7200;

/** Presses `key` for as long as the screen shows `words`: a dialog ignores keys in its first moments. */
async function press(terminal, key, words) {
  await until(() => words.test(terminal.screen()), { describe: terminal.screen });
  await until(() => {
    terminal.type(key);
    return until(() => !words.test(terminal.screen()), { seconds: 2 });
  });
}

/** Puts a server between Codex and the scripted model. `intercept` returns whether it has answered a request itself. */
async function interceptCodex({ model, environment }, intercept) {
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request);
    if (intercept(JSON.parse(String(body) || '{}'), response)) return;
    const { method, headers } = request;
    http
      .request(model.url + request.url, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      )
      .on('error', () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const config = path.join(environment.CODEX_HOME, 'config.toml');
  fs.writeFileSync(
    config,
    fs.readFileSync(config, 'utf8').replace(model.url, `http://127.0.0.1:${server.address().port}`),
  );
}

/** Each makes the second step of the prompt "paint the shop" meet a subscription's limit, as that vendor reports one. */
const limitOf = {
  claude({ model, environment }, resets) {
    const claudeAiOauth = {
      accessToken: 'made-up',
      expiresAt: Date.now() + 1e9,
      scopes: ['user:inference'],
      subscriptionType: 'max',
    };
    fs.writeFileSync(
      path.join(environment.CLAUDE_CONFIG_DIR, '.credentials.json'),
      JSON.stringify({ claudeAiOauth }),
    );
    model.when('paint the shop', `@HOLD limit @RUN true @FAIL 429 resets ${resets}`);
  },
  codex(owner, resets) {
    owner.model.when('paint the shop', '@HOLD limit @RUN true');
    return interceptCodex(owner, (body, response) => {
      const { prompt, results } = openai.read(body);
      if (!prompt.includes('paint the shop') || results.length === 0) return false;
      const window = { 'used-percent': 100, 'window-minutes': 300, 'reset-at': resets };
      for (const [name, value] of Object.entries(window))
        response.setHeader(`x-codex-primary-${name}`, value);
      response
        .writeHead(429)
        .end(JSON.stringify({ error: { type: 'usage_limit_reached', resets_at: resets } }));
      return true;
    });
  },
};

test.each(agents)(
  '%s goes on by itself after a usage limit, across a restart, and then gets its queue',
  async (agent) => {
    const owner = await openOwner({ realAgents: true, extraEnvironment: { ANTHROPIC_API_KEY: '' } });
    const { model, clock } = owner;
    const resets = inTwoHours();
    await limitOf[agent](owner, resets);
    const task = await owner.begin('paint the shop', { agent });
    await until(() => model.prompts().length > 0);
    await owner.call('run.continue', { task, text: 'and the door' });
    model.release('limit');
    const run = async () => (await owner.show(task)).runs[0];
    await until(async () => (await run()).turns[0].state === 'failed');
    expect((await run()).turns[0].failure).toMatchObject({ kind: 'usage-limit', resetsAt: resets * 1000 });

    await owner.restart();
    await owner.show(task);
    expect(model.prompts()).toEqual(['paint the shop']);
    clock.advance(7201_000);
    await until(() => model.prompts().length === 3, { describe: async () => JSON.stringify(await run()) });
    expect(model.prompts().slice(1)).toEqual([
      expect.stringContaining('usage limit, which has now reset'),
      'and the door',
    ]);
    const { turns, sessions } = (await owner.settled(task)).runs[0];
    expect([turns.map(({ state }) => state), sessions.length]).toEqual([
      ['failed', 'completed', 'completed'],
      1,
    ]);
  },
);

test("in the mode auto, Codex's reviewer decides and the person is not asked", async () => {
  const owner = await openOwner({ realAgents: true });
  let outcome = 'allow';
  await interceptCodex(owner, (body, response) => {
    if (!body.text?.format?.schema.properties.outcome) return false;
    const { events } = openai.reply({ verb: 'SAY', text: JSON.stringify({ outcome }) });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
    return true;
  });
  const { task } = await owner.devam('new', '--agent', 'codex', '--mode', 'auto', '@ASK touch allowed');
  await owner.settled(task);
  outcome = 'deny';
  const { runs, approvals } = await owner.turn(task, '@ASK touch denied');
  expect(runs[0].turns.map(({ files }) => files.map((file) => file.path))).toEqual([['allowed'], []]);
  expect([approvals, runs[0].options.mode, runs[0].turns[1].answer]).toEqual([[], 'auto', 'Done.']);
});

// Claude Code's own check runs on Anthropic's server, which the scripted model does not stand in for.
test('in the mode auto, Claude Code edits freely, and what it cannot check waits for the person', async () => {
  const owner = await openOwner({ realAgents: true });
  const prompt = `@WRITE ${owner.repo}/free.txt x @ASK node -e 0 > asked.txt`;
  const { task } = await owner.devam('new', '--agent', 'claude', '--mode', 'auto', prompt);
  expect((await until(async () => (await owner.call('approval.list'))[0])).ask.kind).toBe('terminal');
  const terminal = await attach((await owner.call('run.terminal', { task })).address);
  await press(terminal, '\r', /enter to stay in auto mode/);
  // An answer that comes very soon only puts the choice back on No.
  await until(
    async () => {
      await press(terminal, '\x1b[B', /❯ No/);
      await press(terminal, '\r', /❯ Yes/);
      return until(() => terminal.screen().includes('Done.'), { seconds: 3 });
    },
    { describe: terminal.screen, seconds: 30 },
  );
  await owner.settled(task);
  const [run] = (await owner.turn(task, 'next')).runs;
  expect(run.turns[0].files.map((file) => file.path)).toEqual(['asked.txt', 'free.txt']);
  expect([run.options.mode, owner.model.prompts().at(-1)]).toEqual(['auto', 'next']);
});

test.each([
  ['claude', '\x1b[B', /❯ Yes, I trust|❯ \d\. Yes/],
  ['codex', '', /› 1\. /],
])(
  "%s's question about trust is answered in the phone's terminal, and a prompt is typed there",
  async (agent, toYes, yes) => {
    const owner = await openOwner({ realAgents: true });
    const directory = scratch();
    await owner.addProject(directory);
    const site = siteOf(owner);
    const token = await site.pair();
    await owner.devam('devices', 'terminal', (await owner.devam('devices'))[0].id);
    const task = await owner.begin('paint the shop', { agent, directory });

    const xterm = new Terminal({ cols: 44, rows: 30, allowProposedApi: true });
    const socket = new WebSocket(`ws://127.0.0.1:${site.port}/api/terminal?task=${task}`, [
      terminalProtocol,
      token,
    ]);
    onTestFinished(() => socket.terminate());
    const type = (keys) => socket.send(Buffer.from(keys));
    const line = (_, row) =>
      xterm.buffer.active.getLine(xterm.buffer.active.baseY + row).translateToString(true);
    const screen = () => Array.from({ length: xterm.rows }, line).join('\n');
    const shows = (words) => until(() => words.test(screen()), { describe: screen, seconds: 30 });
    socket.on('message', (data) => xterm.write(data));
    await once(socket, 'open');
    socket.send(JSON.stringify({ columns: xterm.cols, rows: xterm.rows }));
    xterm.onData(type);

    await shows(/trust/i);
    await until(async () => (await owner.show(task)).runs[0].standing === 'waiting');
    type(toYes);
    await shows(yes);
    type('\r');
    await shows(/Done\./);
    await owner.settled(task);
    type('\x1b[200~and the door\x1b[201~');
    await shows(/[❯›]\sand the door/);
    type('\r');
    await until(() => owner.model.prompts().length === 2);
    const { turns } = (await owner.settled(task)).runs[0];
    expect(turns.map(({ messages }) => messages[0].text)).toEqual(['paint the shop', 'and the door']);
  },
);

test.each(agents)("%s may write in a task's further directory, also after a resume", async (agent) => {
  const owner = await openOwner({ realAgents: true });
  const library = scratch();
  const options = { agent, addDirs: [library], options: { mode: 'edits' } };
  const task = await owner.begin(`@WRITE ${library}/one.txt 1`, options);
  await owner.settled(task);
  await owner.call('run.stop', { task });
  const { approvals } = await owner.turn(task, `@WRITE ${library}/two.txt 2`);
  expect([fs.readdirSync(library), approvals]).toEqual([['one.txt', 'two.txt'], []]);
  // Codex may write anywhere in the temporary folder, so only this shows that it was told.
  expect(owner.model.requests.at(-1).whole.replaceAll(`${library}/`, '')).toContain(library);
});

test("the commands of Codex's TUI are sent through Devam, but never into a draft", async () => {
  const owner = await openOwner({ realAgents: true });
  const { model } = owner;
  const task = await owner.begin('paint the shop', { agent: 'codex' });
  await owner.settled(task);
  await owner.turn(task, '/init');
  expect(model.prompts().at(-1)).toContain('AGENTS.md');
  for (const text of ['/clear', 'afresh', '/new']) await owner.turn(task, text);
  const { turns, sessions } = (await owner.turn(task, 'again')).runs[0];
  expect(turns.slice(1)).toMatchObject(
    ['/init', '/clear', 'afresh', '/new', 'again'].map((text) => ({
      state: 'completed',
      messages: [{ text, state: 'delivered' }],
    })),
  );
  expect(sessions).toHaveLength(3);

  const terminal = await attach((await owner.call('run.terminal', { task })).address);
  terminal.type('\x1b[200~half a thought\x1b[201~');
  await until(() => terminal.screen().includes('half a thought'));
  const record = await owner.turn(task, '/clear');
  expect(JSON.stringify(record)).toContain("Codex's terminal has unsent text");
  expect([record.runs[0].sessions.length, terminal.screen()]).toEqual([
    3,
    expect.stringMatching(/› half a thought *$/m),
  ]);
});

test("an idle Codex with an MCP server of the person's leaves no process when it is stopped, and loses nothing", async () => {
  const world = await codexWorld();
  world.addOwnMcpServer('mine');
  const codex = await world.start();
  await codex.turn('paint the shop');
  const [{ providerId }] = codex.all('conversation');

  await codex.keeper.stop();

  expect(processesOf(world.environment)).toEqual([]);
  await (await world.start({ resume: providerId })).turn('and the door');
  expect(world.model.requests.at(-1).whole).toMatch(/paint the shop.*Done\..*and the door/);
});
