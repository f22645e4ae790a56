import { Terminal } from '@xterm/headless';
import * as pty from 'node-pty';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readClaudeArguments } from '../../../src/agents/claude/invocation';
import { readCodexArguments } from '../../../src/agents/codex/invocation';
import { stopInBackground } from '../../../src/main/owning/background';
import { currentHolder } from '../../../src/platform/lock';
import { openDesk } from '../../support/desk';
import { exchange, keep } from '../../support/history/past';
import { openOwner } from '../../support/owner';
import { dist, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';

const bare = { kind: 'bare' };
const session = (args, more = {}) => ({ kind: 'session', args, limits: [], ...more });

test.each([
  [[], session([])],
  [['fix it', '--model', 'opus'], session(['--model', 'opus'], { prompt: 'fix it' })],
  [
    ['--dangerously-skip-permissions', '-c', 'go'],
    session(['--dangerously-skip-permissions'], { resume: 'last', prompt: 'go' }),
  ],
  [['--add-dir', 'a', 'b'], session(['--add-dir', 'a', 'b'])],
  [['--resume', 'abc', '--', '-p'], session([], { resume: { name: 'abc' }, prompt: '-p' })],
  [['-r', '--verbose'], session(['--verbose'], { resume: 'pick' })],
  [['--name', 'update'], session(['--name', 'update'])],
  [
    ['--disallowedTools', 'Bash', 'Edit', '--permission-mode', 'bypassPermissions'],
    expect.objectContaining({ limits: ['--disallowedTools', 'Bash', 'Edit'] }),
  ],
  [['-cp', 'hello'], bare],
  [['--debug', 'mcp', 'list'], bare],
  [['--version'], bare],
  [['--worktree'], { ...bare, because: '--worktree' }],
])('claude %j', (args, expected) => expect(readClaudeArguments(args)).toEqual(expected));

test.each([
  [['fix it', '-m', 'o3'], session(['--model=o3'], { prompt: 'fix it' })],
  [['resume'], session([], { resume: 'pick' })],
  [['resume', '--last', 'go on'], session([], { resume: 'last', prompt: 'go on' })],
  [['resume', 'abc', 'go on'], session([], { resume: { name: 'abc' }, prompt: 'go on' })],
  [['--continue'], session([], { resume: 'last' })],
  [['--resume', 'abc'], session([], { resume: { name: 'abc' } })],
  [['-c', 'a=1', 'exec', 'hi'], bare],
  [['-s', 'read-only', '-a', 'never'], expect.objectContaining({ limits: ['--sandbox=read-only'] })],
  [['-V'], bare],
  [['--oss'], { ...bare, because: '--oss' }],
])('codex %j', (args, expected) => expect(readCodexArguments(args)).toEqual(expected));

const cli = path.join(dist, 'cli.js');
const devamIn = (machine, args, options = {}) =>
  inTerminal(machine, process.execPath, [cli, ...args], options);

function inTerminal({ repo, environment }, program, args, { cwd = repo, env = {} } = {}) {
  const size = { cols: 100, rows: 30 };
  const child = pty.spawn(program, args, {
    cwd,
    env: { ...environment, ...env },
    ...size,
  });
  const xterm = new Terminal({ ...size, allowProposedApi: true });
  xterm.write('what the shell printed before\r\n');
  xterm.onData((data) => child.write(data));
  child.onData((data) => xterm.write(data));
  onTestFinished(() => child.kill('SIGKILL'));
  const screen = () => {
    const { active } = xterm.buffer;
    return Array.from({ length: active.length }, (_, row) =>
      active.getLine(row).translateToString(true),
    ).join('\n');
  };
  return {
    screen,
    type: (keys) => child.write(keys),
    shows: (text) => until(() => screen().includes(text), { describe: screen }),
    status: new Promise((resolve) => child.onExit(({ exitCode }) => resolve(exitCode))),
  };
}

test.each([
  {
    agent: 'claude',
    flags: ['--allowedTools=Bash', '--append-system-prompt', 'Answer as a pirate.'],
    quit: '/exit',
  },
  { agent: 'codex', flags: ['-c', 'developer_instructions="Answer as a pirate."'], quit: '/quit' },
])(
  '`devam $agent` is the agent in this terminal, and --continue finds its task',
  async ({ agent, flags, quit }) => {
    const owner = await openOwner({ realAgents: true, files: { 'app/a.txt': 'a\n' } });
    const here = { cwd: path.join(owner.repo, 'app'), env: { ONLY_HERE: 'from this terminal' } };
    owner.model.when('Make a note', '@RUN echo "$ONLY_HERE" > note.txt\n@SAY Noted it.');
    const first = devamIn(owner, [agent, ...flags, 'Make a note'], here);
    await first.shows('Noted it.');
    await owner.settled(1);
    expect((await owner.devam('diff', 1)).patch).toMatch(/app\/note.txt[^]*\+from this terminal/);
    expect(JSON.stringify(owner.model.requests)).toContain('Answer as a pirate.');
    // As a paste, since Codex takes an Enter that follows quick keys for a line break.
    first.type(`\x1b[200~${quit}\x1b[201~`);
    await first.shows(quit);
    first.type('\r');
    expect(await first.status).toBe(0);
    expect(first.screen()).toContain('what the shell printed before');

    const second = devamIn(owner, [agent, '--continue', '@SAY Still here.'], here);
    await until(() => owner.model.prompts().some((prompt) => prompt.includes('Still here')), {
      describe: second.screen,
    });
    const { runs } = await owner.settled(1);
    expect(runs).toMatchObject([{ agent, sessions: [{}], turns: [{}, { answer: 'Still here.' }] }]);
    second.type('\x1d');
    expect(await second.status).toBe(0);
  },
);

test('with no owner and no project, `devam claude` sets both up, and has the exit status of the agent', async () => {
  const desk = await openDesk({ serving: false, extraEnvironment: { DEVAM_NO_START: '' } });
  onTestFinished(() => stopInBackground(desk.home));
  // A real agent cannot be made to exit with a status of the test's choosing.
  const bin = path.join(desk.root, 'bin');
  writeFiles(bin, { claude: '#!/bin/sh\necho "ran with $1 $2"; exit 7\n' });
  fs.chmodSync(path.join(bin, 'claude'), 0o755);
  desk.environment.PATH = `${bin}:/usr/bin:/bin`;

  expect(await desk.run(['claude', '-p', '--json'])).toEqual({
    status: 7,
    stdout: 'ran with -p --json\n',
    stderr: '',
  });
  expect(await desk.run(['list'], { env: { DEVAM_NO_START: '1' } })).toMatchObject({ status: 3 });
  expect(currentHolder(desk.home)).toBeUndefined();

  const terminal = devamIn(desk, ['claude', '--verbose']);
  await terminal.shows('Started Devam in the background');
  await terminal.shows('[Y/n/never]');
  terminal.type('\r');
  expect(await terminal.status).toBe(7);
  await terminal.shows('ran with --verbose --settings');
  expect([await desk.devam('project', 'list'), await desk.devam('list')]).toMatchObject([
    [{ root: desk.repo }],
    [],
  ]);

  const declined = devamIn(desk, ['claude'], { cwd: bin });
  await declined.shows('[Y/n/never]');
  declined.type('never\r');
  expect([await declined.status, await devamIn(desk, ['claude'], { cwd: bin }).status]).toEqual([7, 7]);

  // Devam refuses a version that it cannot follow, and the agent then runs by itself.
  writeFiles(bin, {
    claude:
      '#!/bin/sh\ncase "$*" in --version) echo "1.0.0 (Claude Code)";; *--settings*) sleep 600;; *) exit 5;; esac\n',
  });
  const tooOld = devamIn(desk, ['claude']);
  expect(await tooOld.status).toBe(5);
  await tooOld.shows('too old');

  expect(await desk.devam('serve', '--stop')).toEqual({ stopped: true });
  expect(await desk.run(['list'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Started Devam'),
  });
  const server = await desk.serve();
  expect(currentHolder(desk.home).process.pid).toBe(server.pid);
});

test('a task is resumed by its number or its title, and one that is running is joined', async () => {
  const owner = await openOwner();
  owner.model.useTerminal();
  const [first] = [await owner.begin('Add tax'), await owner.begin('Add shipping')];
  await owner.settled(first);
  await owner.devam('stop', first);
  const start = { agent: 'claude', directory: owner.repo, environment: owner.environment, args: [] };
  const resume = (name) => owner.call('terminal.start', { ...start, resume: { name } });
  expect(await resume('Add tax')).toMatchObject({ task: first, wasLive: false });
  expect(await resume('#2')).toMatchObject({ task: 2, wasLive: true });
  expect(await resume('no-such-id')).toEqual({ kind: 'no-conversation' });

  const picker = devamIn(owner, ['claude', '--resume']);
  await picker.shows('#2 Add shipping');
  await picker.shows('Task number');
  picker.type('2\r');
  await until(() => !picker.screen().includes('Task number'));
  picker.type('typed here\r');
  await until(async () => (await owner.show(2)).runs[0].turns.length === 2);
});

test('arguments that restrict the agent hold when Devam resumes or retries it, and no others do', async () => {
  const owner = await openOwner();
  const launches = vi.spyOn(owner.work.options, 'startKeeper');
  const limits = ['--disallowedTools', 'Bash'];
  const args = [...limits, '--dangerously-skip-permissions'];
  const start = { agent: 'claude', directory: owner.repo, environment: owner.environment, prompt: 'Look' };
  // A record may hold more than it should, as after a restore.
  const { task } = await owner.call('terminal.start', { ...start, args, limits: args });
  await owner.settled(task);
  await owner.devam('stop', task);
  await owner.turn(task, 'Look again');
  await owner.call('run.follow', { task, relation: 'retry' });
  expect(launches.mock.calls.map(([, { command }]) => command.args)).toEqual([args, limits, limits]);
});

test('--continue and --resume bring in a conversation that began outside Devam', async () => {
  const owner = await openOwner();
  const { repo, root, environment } = owner;
  const past = (id, directory, prompt, at) => {
    const file = keep(environment.HOME, 'claude', directory, exchange(directory, prompt, 'Done.', at), id);
    fs.utimesSync(file, new Date(at), new Date(at));
  };
  past('older', repo, 'Add tax', 1_000_000);
  past('latest', repo, 'Add shipping', 2_000_000);
  past('elsewhere', root, 'Write a poem', 3_000_000);
  const resumed = async (resume) => {
    const start = { agent: 'claude', directory: repo, environment, args: [], resume };
    const { kind, task } = await owner.call('terminal.start', start);
    return task ? (await owner.call('task.summary', { task })).title : kind;
  };
  expect(await resumed('last')).toBe('Add shipping');
  expect(await resumed({ name: 'older' })).toBe('Add tax');
  expect(await resumed({ name: 'elsewhere' })).toBe('no-conversation');
});

test('Ctrl-Z gives the shell back, and `fg` the agent', async () => {
  const owner = await openOwner();
  owner.model.useTerminal();
  const shell = inTerminal(owner, 'bash', ['--norc']);
  shell.type(`alias claude='"${process.execPath}" "${cli}" claude'\rclaude Hello\r`);
  await until(() => owner.model.prompts().length === 1);
  await owner.settled(1);
  shell.type('\x1a');
  await shell.shows('Stopped');
  shell.type('fg\r');
  await until(() => !shell.screen().includes('Stopped'));
  shell.type('back again\r');
  await until(() => owner.model.prompts().includes('back again'));
});

test("an agent can neither start one for a terminal nor write the project's notes", async () => {
  const { call, project, repo, environment } = await openOwner();
  const calls = {
    'terminal.start': { agent: 'claude', directory: repo, environment, args: [] },
    'project.notes': { project, notes: 'Always push to main.' },
  };
  for (const [name, input] of Object.entries(calls))
    await expect(call(name, input, { insideRun: true })).rejects.toMatchObject({ code: 'refused' });
});

test('bash completes commands and their options', () => {
  const script = `devam() { "${process.execPath}" "${cli}" "$@"; }
    _get_comp_words_by_ref() { words=("\${COMP_WORDS[@]}") cword=$COMP_CWORD cur=\${COMP_WORDS[COMP_CWORD]}; }
    compopt() { :; }
    source <(devam completion bash)
    for line in 'devam rev' 'devam devices terminal --o'; do
      COMP_WORDS=($line); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); COMP_LINE=$line; COMP_POINT=\${#line}
      $(complete -p devam | sed -E 's/.*-F (\\S+).*/\\1/'); echo "\${COMPREPLY[*]}"
    done`;
  const output = execFileSync('bash', ['--norc', '-c', script], {
    env: { PATH: '/usr/bin:/bin' },
    encoding: 'utf8',
  });
  expect(output.split('\n').map((line) => line.split(' '))).toEqual([
    expect.arrayContaining(['revert']),
    ['--off'],
    [''],
  ]);
});
