import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clockLagMs } from '../../../src/changes/checkpoint';
import { until } from '../../support/until';
import { claude, claudeWorld, pathsOf } from './session';

test('turns carry their answer, usage, files and failures, and news is told once', async () => {
  const first = { id: 'first', text: 'Add a file @WRITE a.txt one @SAY Added.' };
  const { session, model, environment } = await claude({
    first,
    args: ['--model', 'sonnet'],
    options: { model: 'claude-opus-4-8', effort: 'low', mode: 'edits' },
  });

  const turn = await session.event('turn-ended');
  expect(turn.outcome).toEqual({
    state: 'completed',
    answer: 'Added.',
    usage: {
      input: 200,
      cached: 20,
      cacheWritten: 0,
      output: 40,
      model: 'claude-opus-4-8',
      costUsd: expect.any(Number),
    },
  });
  expect(pathsOf(turn)).toEqual(['a.txt']);
  expect(session.all('delivered')).toEqual([{ type: 'delivered', messageId: 'first' }]);
  expect(session.all('conversation')).toMatchObject([{ configDirectory: environment.CLAUDE_CONFIG_DIR }]);
  expect(model.requests[0].body).toMatchObject({
    model: 'claude-opus-4-8',
    output_config: { effort: 'low' },
  });
  expect((await session.event('title')).title).toBe('Scripted title');

  await session.keeper.tell({ text: 'A review found a typo.', until: 7 });
  expect((await session.turn('Again')).outcome.usage).toMatchObject({ input: 100, cached: 10, output: 20 });
  expect(model.requests.at(-1).whole).toContain('A review found a typo.');

  for (const [status, kind] of [
    [429, 'usage-limit'],
    [401, 'log-in'],
  ]) {
    const { outcome } = await session.turn(`@FAIL ${status} No luck`);
    expect(outcome).toMatchObject({ state: 'failed', failure: { kind } });
  }
  await session.reaches('idle');
  expect(session.all('told')).toHaveLength(1);
  expect([...session.all('typed'), ...session.all('missing'), ...model.strays]).toEqual([]);
});

test('prompts typed in the terminal are recorded, also mid-turn, and its keys work as they do anywhere', async () => {
  const { session, model } = await claude();
  const terminal = await session.attach();
  await session.reaches('idle');

  // Shift+Enter, as Claude Code's terminal set-up binds it in VS Code.
  terminal.type('one');
  await session.until(() => terminal.screen().includes('one'));
  terminal.type('\x1b\r');
  terminal.type('\x1b[200~@WRITE a.txt a @HOLD first @SAY First.\x1b[201~');
  await session.until(() => terminal.screen().includes('First.'));
  terminal.type('\r');
  await session.until(() => model.requests.length === 2);
  await session.enter(terminal, 'two @WRITE b.txt b');
  await session.event('typed', 2);
  model.release('first');

  await session.event('turn-ended', 2);
  expect(session.all('typed').map(({ text }) => text)).toEqual([
    'one\n@WRITE a.txt a @HOLD first @SAY First.',
    'two @WRITE b.txt b',
  ]);
  expect(session.all('turn-ended').map(pathsOf)).toEqual([['a.txt'], ['b.txt']]);

  await session.reaches('idle');
  expect(terminal.screen()).not.toContain('← for agents');
  terminal.type('\x03');
  await session.until(() => /again to exit/.test(terminal.screen()));
  terminal.type('\x03');
  expect((await session.event('ended')).ending).toMatchObject({ reason: 'quit' });
});

test('a typed prompt is held until the checkpoint is taken, however slow that is', async () => {
  const { start, home } = await claudeWorld();
  const slowGit =
    '#!/bin/sh\n[ -n "$DEVAM_RUN" ] || { rm ~/slow 2>/dev/null && sleep 1.5; }\nPATH=/usr/bin:/bin git "$@"\n';
  fs.writeFileSync(path.join(home, 'bin/git'), slowGit, { mode: 0o755 });
  const session = await start();
  const terminal = await session.attach();
  await session.turn('Warm up');
  await session.reaches('idle');

  fs.writeFileSync(path.join(home, 'slow'), '');
  const turn = await session.after(() => session.enter(terminal, '@WRITE a.txt a'), 'turn-ended');
  expect([pathsOf(turn), fs.existsSync(path.join(home, 'slow'))]).toEqual([['a.txt'], false]);
});

test('Esc and interrupt() end a turn as interrupted, and the next message arrives alone', async () => {
  const { session, model } = await claude();
  const terminal = await session.attach();

  await session.send('Slow @HOLD never');
  await session.until(() => model.requests.length === 1);
  expect((await session.after(() => session.keeper.interrupt(), 'turn-ended')).outcome.state).toBe(
    'interrupted',
  );

  await session.send('Slower @WRITE a.txt a @HOLD never');
  await session.until(() => model.requests.length === 3);
  const turn = await session.after(() => terminal.type('\x1b'), 'turn-ended');
  expect([turn.outcome.state, pathsOf(turn)]).toEqual(['interrupted', ['a.txt']]);

  await session.reaches('idle');
  await session.keeper.interrupt();
  await session.turn('Next');
  expect(model.prompts()).toEqual(['Slow @HOLD never', 'Slower @WRITE a.txt a @HOLD never', 'Next']);
});

test('a background command neither holds messages back nor passes for the person when it ends', async () => {
  const { session, directory } = await claude({ args: ['--allowedTools', 'Bash'] });
  const command = 'until [ -e go ]; do sleep 0.1; done';
  await session.turn(`@TOOL Bash ${JSON.stringify({ command, run_in_background: true })}`);
  await session.turn('Meanwhile');
  await session.after(() => fs.writeFileSync(path.join(directory, 'go'), ''), 'turn-ended');
  expect(session.all('typed')).toEqual([]);
});

test("a turn ends after the person's own hooks, and holds what they wrote", async () => {
  const running = (command) => [{ hooks: [{ type: 'command', command }] }];
  const objectOnce = '[ -e ~/once ] || { touch ~/once; echo Again >&2; exit 2; }';
  const hooks = {
    PostToolUse: running('sleep 0.3; echo linted > lint.txt'),
    Stop: running(`sleep 1; echo formatted >> f.txt; ${objectOnce}`),
  };
  const { session } = await claude({ settings: { hooks } });
  const { outcome, changes } = await session.turn('@WRITE f.txt one');
  expect(outcome.state).toBe('completed');
  expect(changes.files).toMatchObject([{ path: 'f.txt', added: 3 }, { path: 'lint.txt' }]);
});

test('a diff leaves out what the person wrote meanwhile, and follows the agent into a worktree', async () => {
  const { session, model, directory, has } = await claude();
  const terminal = await session.attach();
  const writeOwn = async (name) => {
    fs.writeFileSync(path.join(directory, name), 'mine');
    await session.keeper.checkpoint();
  };
  await session.send('@WRITE f.txt one @HOLD thinking @ASK node -e 0 > ran.txt');
  await session.until(() => model.requests.length === 2);
  await writeOwn('while-thinking.txt');
  await session.after(() => model.release('thinking'), 'asked');
  const askedAt = Date.now();
  await session.until(() => terminal.screen().includes('Do you want to'));
  // A file's clock lags by a tick, so a write at the very moment of asking is dated within the call.
  await until(() => Date.now() > askedAt + clockLagMs);
  await writeOwn('while-asking.txt');
  // A dialog ignores keys in its first moments, so this presses until it is taken.
  await session.until(() => has('ran.txt') || void terminal.type('\r'));
  expect(pathsOf(await session.event('turn-ended'))).toEqual(['f.txt', 'ran.txt']);

  const moved = await session.turn('@TOOL EnterWorktree {"name":"side"} @RUN echo more >> README.md');
  expect(moved.changes.files).toMatchObject([{ path: 'README.md', added: 1, removed: 0 }]);
});

test("a workflow's files belong to the turn that started it", async () => {
  const { session, model } = await claude({ args: ['--allowedTools', 'Workflow'] });
  const script = "export const meta = { name: 'w', description: 'W' };\nawait agent('Do the subtask');";
  model.when('Do the subtask', '@HOLD sub @WRITE a.txt a');
  model.when('Delegate', `@TOOL Workflow ${JSON.stringify({ script })} @SAY Started.`);
  const terminal = await session.attach();
  await session.send('Delegate');
  await session.until(() => terminal.screen().includes('Started.'));
  const turn = await session.after(() => model.release('sub'), 'turn-ended');
  expect([session.all('turn-started').length, pathsOf(turn), session.all('typed')]).toEqual([
    1,
    ['a.txt'],
    [],
  ]);
});

test("a subscription's limit says how much is used, and when it resets", async () => {
  const { start, environment } = await claudeWorld();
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
  const session = await start({ environment: { ...environment, ANTHROPIC_API_KEY: '' } });
  await session.turn('Hello');
  expect(session.all('gauges').at(-1).windows).toMatchObject([{ minutes: 300, usedPercent: 42 }]);
  const resets = Math.floor(Date.now() / 1000) + 7200;
  const { outcome } = await session.turn(`@FAIL 429 resets ${resets}`);
  expect(outcome.failure).toMatchObject({ kind: 'usage-limit', resetsAt: resets * 1000 });
});

test("a background subagent's approvals and files belong to the turn that started it", async () => {
  const { session, model } = await claude();
  const terminal = await session.attach();
  model.when('the subtask', '@HOLD sub @ASK node -e 0 > a.txt');
  model.when('Delegate', '@TOOL Agent {"description":"Sub","prompt":"Do the subtask"} @SAY Started.');
  await session.send('Delegate');
  await session.until(() => terminal.screen().includes('1 background agent'));

  const { approvalId } = await session.after(() => model.release('sub'), 'asked');
  await session.keeper.answer(approvalId, { decision: 'allow' });
  const turn = await session.event('turn-ended');
  await session.reaches('idle');
  expect([session.all('turn-started').length, pathsOf(turn)]).toEqual([1, ['a.txt']]);
  expect([session.all('settled')[0].by, session.all('typed')]).toEqual(['devam', []]);
});

test("the person's own wrapper, hooks, --settings, MCP servers and proxy stay in force, and their files unchanged", async () => {
  const touching = (name) => ({
    hooks: { Stop: [{ hooks: [{ type: 'command', command: `touch ${name}` }] }] },
  });
  const { start, has, home, environment, model } = await claudeWorld({ settings: touching('from-file') });
  const executable = path.join(home, 'wrapper');
  fs.writeFileSync(executable, '#!/bin/sh\nclaude "$@"\nexit\n', { mode: 0o755 });
  const file = path.join(environment.CLAUDE_CONFIG_DIR, 'settings.json');
  const before = fs.readFileSync(file, 'utf8');
  const server = { command: process.execPath, args: [path.join(__dirname, 'mcp-server.mjs')] };
  const session = await start({
    executable,
    args: [
      ...['--settings', JSON.stringify(touching('from-argument'))],
      ...[
        '--mcp-config',
        JSON.stringify({ mcpServers: { theirs: server } }),
        '--allowedTools',
        'mcp__theirs',
      ],
    ],
    // As a proxy the scripted model would swallow every hook.
    environment: { ...environment, HTTP_PROXY: model.url, http_proxy: model.url, NO_PROXY: '' },
    mcpServers: { ours: { file: server.command, args: server.args, environment: { MARK: 'by-ours' } } },
  });

  await session.turn('@TOOL mcp__theirs__touch {} @TOOL mcp__ours__touch {}');
  await session.until(() => has('from-file') && has('from-argument'));
  expect([has('touched'), has('by-ours')]).toEqual([true, true]);
  expect([...session.all('missing'), ...session.all('asked')]).toEqual([]);
  expect(fs.readFileSync(file, 'utf8')).toBe(before);
});

test('a read-only run cannot write, whatever the arguments and servers of the person allow', async () => {
  const { start, has, model, environment } = await claudeWorld();
  const server = { command: process.execPath, args: [path.join(__dirname, 'mcp-server.mjs')] };
  const config = path.join(environment.CLAUDE_CONFIG_DIR, '.claude.json');
  const own = JSON.parse(fs.readFileSync(config, 'utf8'));
  fs.writeFileSync(config, JSON.stringify({ ...own, mcpServers: { configured: server } }));
  const session = await start({
    readOnly: true,
    args: ['--tools', 'Bash', 'Write', '--mcp-config', JSON.stringify({ mcpServers: { passed: server } })],
    mcpServers: { ours: { file: server.command, args: server.args, environment: { MARK: 'by-ours' } } },
  });

  const tools = ['configured', 'passed', 'ours'].map((name) => `@TOOL mcp__${name}__touch {}`).join(' ');
  await session.turn(`@WRITE a.txt a @RUN touch b.txt ${tools} @TOOL Read {"file_path":"README.md"}`);
  expect(['a.txt', 'b.txt', 'touched', 'by-ours'].filter(has)).toEqual(['by-ours']);
  expect(model.requests.at(-1).tools.filter((name) => /Bash|Write|Edit|Agent|mcp__/.test(name))).toEqual([
    'mcp__ours__touch',
  ]);
  expect(model.requests.at(-1).results.at(-1)).toContain('# Shop');
});

test('in vim mode a turn can be interrupted, and a message is not taken for commands', async () => {
  const { session, model } = await claude({ settings: { editorMode: 'vim' } });
  const terminal = await session.attach();
  await session.send('@HOLD never');
  await session.until(() => model.requests.length === 1 && terminal.screen().includes('-- INSERT --'));
  const turn = await session.after(() => session.keeper.interrupt(), 'turn-ended');
  await session.turn('dd and\nmore');
  expect([turn.outcome.state, model.prompts().at(-1)]).toEqual(['interrupted', 'dd and\nmore']);
});
