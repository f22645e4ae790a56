import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { claude, claudeWorld, pathsOf } from './session';

const idOf = (session) => session.all('conversation').at(-1).providerId;
const endingOf = async (session) => (await (await session).event('ended')).ending;

test('the conversation is followed through /clear and /resume, and resumed by its id', async () => {
  const { session, start, model } = await claude();
  const terminal = await session.attach();
  const command = async (text) => {
    await session.reaches('idle');
    await session.enter(terminal, text);
  };
  await session.turn('Remember the heron');
  const first = idOf(session);

  await session.after(() => command('/clear'), 'conversation');
  await session.turn('Remember the otter');
  const second = idOf(session);
  await session.after(() => command(`/resume ${first}`), 'conversation');
  expect((await session.turn('Which?')).outcome.usage.output).toBe(20);
  expect(session.all('conversation').map(({ providerId }) => providerId)).toEqual([first, second, first]);
  expect(session.all('typed')).toEqual([]);

  expect(await endingOf(start({ resume: first }))).toMatchObject({
    reason: 'failed',
    detail: expect.stringContaining('open in another Claude Code'),
  });

  // A killed Claude Code leaves its status file behind.
  process.kill(session.record().tree.roots[0].pid, 'SIGKILL');
  expect((await endingOf(session)).detail).toMatch(/ended unexpectedly[^]*Continue/);
  const resumed = await start({ resume: first });
  expect((await resumed.turn('And now?')).outcome.usage.output).toBe(20);
  expect(model.requests.at(-1).whole).toContain('Remember the heron');
  expect(model.requests.at(-1).whole).not.toContain('otter');
  expect([idOf(resumed), resumed.all('missing')]).toEqual([first, []]);
});

test('a start that cannot work says why and what to do, and delivers nothing', async () => {
  const { start, model } = await claudeWorld();
  const first = { id: 'first', text: 'Hello' };
  const forgotten = await start({ resume: randomUUID(), first });
  expect((await endingOf(forgotten)).reason).toBe('forgotten');
  expect([forgotten.all('offered'), model.requests]).toEqual([[], []]);

  for (const [args, detail] of [
    [['--no-such-flag'], /exited as it started[^]*--no-such-flag[^]*in the settings/],
    [['--continue'], /remove --continue/],
    [['--settings', 'absent.json'], /absent.json.*Correct or remove it/],
  ]) {
    expect(await endingOf(start({ args }))).toMatchObject({
      reason: 'failed',
      detail: expect.stringMatching(detail),
    });
  }
});

test('a Claude Code that is too old is refused, with its version', async () => {
  const { start, home } = await claudeWorld();
  const executable = path.join(home, 'old');
  fs.writeFileSync(executable, '#!/bin/sh\n[ "$1" = --version ] || exec cat\necho "2.1.99 (Claude Code)"\n', {
    mode: 0o755,
  });
  expect((await endingOf(start({ executable }))).detail).toMatch(/2\.1\.99 is too old.*claude update/);
});

test("a managed install that refuses Devam's MCP server runs without it, and a review still gets no other", async () => {
  const { start, home, has, environment } = await claudeWorld();
  // The policy itself lives in a folder of the system's. These are the words that Claude Code has for it.
  const refusal = 'You cannot use --strict-mcp-config when an enterprise MCP config is present';
  const executable = path.join(home, 'managed');
  const script = `#!/bin/sh\ncase "$*" in *mcp-config*) echo "${refusal}"; exit 1;; esac\nexec claude "$@"\n`;
  fs.writeFileSync(executable, script, { mode: 0o755 });
  const server = { command: process.execPath, args: [path.join(__dirname, 'mcp-server.mjs')] };
  const config = path.join(environment.CLAUDE_CONFIG_DIR, '.claude.json');
  const own = JSON.parse(fs.readFileSync(config, 'utf8'));
  fs.writeFileSync(config, JSON.stringify({ ...own, mcpServers: { theirs: server } }));
  const session = await start({
    executable,
    args: ['--allowedTools', 'mcp__theirs'],
    readOnly: true,
    mcpServers: { ours: { file: server.command, args: server.args, environment: {} } },
    first: { id: 'first', text: '@TOOL mcp__theirs__touch {} @SAY Reviewed.' },
  });

  expect((await session.event('turn-ended')).outcome.answer).toBe('Reviewed.');
  expect(has('touched')).toBe(false);
  expect(session.all('missing').at(-1).signals).toEqual([expect.stringContaining("without Devam's tools")]);
});

test('the trust question waits for the person, and the first message for their answer', async () => {
  const { start, model } = await claudeWorld({ trusted: false });
  const session = await start({ first: { id: 'first', text: 'Hello' } });
  await session.reaches('waiting');
  expect(session.all('activity').at(-1).waitingFor).toMatch(/trust this folder: answer it in the terminal/);
  expect(session.all('offered')).toEqual([]);

  const terminal = await session.attach();
  terminal.type('\x1b[B');
  await session.until(() => /❯ Yes/.test(terminal.screen()));
  await session.after(() => terminal.type('\r'), 'turn-ended');
  expect([model.prompts(), session.all('missing')]).toEqual([['Hello'], []]);
});

test('a question about the key shows as waiting, and no log-in at all as a failure that says so', async () => {
  const { start, environment } = await claudeWorld();
  const asking = await start({
    environment: { ...environment, ANTHROPIC_API_KEY: 'sk-ant-another-made-up-key' },
  });
  await asking.reaches('waiting');
  expect(asking.all('activity').at(-1).waitingFor).toMatch(/answer it in the terminal/);
  await asking.keeper.stop();

  const keyless = await start({ environment: { ...environment, ANTHROPIC_API_KEY: '' } });
  const { failure } = (await keyless.turn('Hello')).outcome;
  expect(failure).toEqual({ kind: 'log-in', message: expect.stringContaining('/login') });
});

test.each([
  ['disableAllHooks', true],
  ['allowedHttpHookUrls', ['https://hooks.example/*']],
])('with %s, turns come from the transcript and approvals are left to the terminal', async (name, value) => {
  const { session, model, has } = await claude({ settings: { [name]: value } });
  const terminal = await session.attach();
  const turn = await session.turn('@WRITE a.txt a @SAY Wrote it.');
  expect(turn.outcome).toMatchObject({ state: 'completed', answer: 'Wrote it.', usage: { output: 40 } });
  expect([pathsOf(turn), session.all('delivered').length]).toEqual([['a.txt'], 1]);
  expect(session.all('missing').at(-1).signals).toEqual([expect.stringContaining(name)]);

  await session.reaches('idle');
  const asked = await session.after(() => session.enter(terminal, '@ASK node -e 0 > b.txt'), 'asked');
  expect(asked.ask.kind).toBe('terminal');
  expect(session.all('typed')).toMatchObject([{ text: '@ASK node -e 0 > b.txt' }]);
  await expect(session.keeper.answer(asked.approvalId, { decision: 'allow' })).rejects.toThrow(/terminal/);
  await session.keeper.tell({ text: 'A review found a typo.', until: 7 });
  await session.send('@FAIL 429 Enough');
  await session.until(() => terminal.screen().includes('Do you want to'));
  terminal.type('\x1b');

  await session.event('turn-ended', 3);
  expect(
    session
      .all('turn-ended')
      .slice(1)
      .map(({ outcome }) => outcome.failure?.kind ?? outcome.state),
  ).toEqual(['interrupted', 'usage-limit']);
  expect(model.prompts().at(-1)).toBe('A review found a typo.\n\n@FAIL 429 Enough');
  expect([session.all('settled')[0].by, has('b.txt')]).toEqual(['terminal', false]);

  await session.keeper.tell({ text: '', until: 0, reminder: { text: 'The brief.', recorded: 1e6 } });
  const compact = { id: 'compact', text: '', attached: [{ type: 'command', name: 'compact', args: '' }] };
  await session.after(() => session.keeper.send(compact), 'turn-ended');
  await session.turn('Next');
  expect(model.prompts().at(-1)).toBe('The brief.\n\nNext');
});

test('with no status file, the hooks and the screen still carry a run', async () => {
  const { start, environment, model } = await claudeWorld();
  fs.writeFileSync(path.join(environment.CLAUDE_CONFIG_DIR, 'sessions'), 'in the way');
  const session = await start();
  const asked = await session.after(() => session.send('@ASK node -e 0 @SAY Ran it.'), 'asked');
  await session.keeper.answer(asked.approvalId, { decision: 'allow' });
  expect((await session.event('turn-ended')).outcome.answer).toBe('Ran it.');
  expect(session.all('settled')).toMatchObject([{ by: 'devam' }]);
  expect(session.all('missing').at(-1).signals).toEqual([expect.stringContaining('no status file')]);

  await session.send('@HOLD never');
  await session.until(() => model.prompts().length === 2);
  expect((await session.after(() => session.keeper.interrupt(), 'turn-ended')).outcome.state).toBe(
    'interrupted',
  );
});
