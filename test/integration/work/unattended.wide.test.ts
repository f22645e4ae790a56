import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { attachTerminal } from '../../../src/contract/terminal';
import { identify } from '../../../src/platform/processes';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';
import { checksOf, hour, inRun, mendRequests, waitingOf, withCheck } from './unattended';

test('an agent with no signals is checked when it exits, and started again with the failure', async () => {
  const mend = 'case "$0" in *"FAIL: broken"*) echo good;; *) echo broken;; esac > state';
  const customAgents = [{ id: 'bot', command: 'sh', arguments: ['-c', mend], prompt: ['{prompt}'] }];
  const { owner } = await withCheck({ customAgents });
  await owner.devam('new', '--agent', 'bot', '--until-green', 'break it');
  await until(async () => (await owner.show(1)).check?.state === 'passed');
  expect(checksOf(await owner.show(1))).toEqual(['sent-back', true]);
});

test('a check outlives its owner, and is run for a turn that ended with none, with one message back', async () => {
  const { owner, runs, hold } = await withCheck();
  owner.model.when('FAIL: broken', '@WRITE state good');
  const release = hold();
  await owner.begin('@HOLD away @WRITE state broken', { untilGreen: true });
  await owner.stop();
  owner.model.release('away');
  await until(() => fs.readFileSync(path.join(owner.repo, 'state'), 'utf8') === 'broken\n');
  await owner.start();
  await until(() => runs().length === 1);
  expect(await owner.call('task.summary', { task: 1 })).toMatchObject({
    check: { state: 'running' },
    need: undefined,
  });

  await owner.loseSessions();
  await owner.restart();
  expect(identify(Number(runs()[0]))).toBeUndefined();
  release();
  expect(checksOf(await owner.settled(1))).toEqual(['sent-back', true]);
  expect(mendRequests(owner)).toHaveLength(1);
});

test('a new turn or a stop ends a running check, and the time limit ends all that it started', async () => {
  const { owner, runs, hold } = await withCheck();
  const release = hold();
  await owner.begin('@WRITE state broken', { untilGreen: true });
  await until(() => runs().length === 1);
  await owner.call('run.continue', { task: 1, text: '@SAY Only talk.' });
  await until(() => runs().length === 2);
  await owner.devam('stop', 1);
  await until(() => runs().every((pid) => !identify(Number(pid))));
  expect(checksOf(await owner.settled(1))).toEqual([undefined, undefined]);
  release();

  const check = '(setsid sleep 600 & echo $! > ~/runs); echo begun; sleep 600';
  await owner.addProject(owner.repo, { settings: { check, checkTimeout: 1 } });
  expect(await owner.devam('check', 1)).toMatchObject({
    passed: false,
    timedOut: true,
    output: expect.stringMatching(/^begun\s+.*timed out/),
  });
  expect(identify(Number(runs()[0]))).toBeUndefined();
});

test("a result is stale if the person saved a file meanwhile, and a check's file is not simply another agent's", async () => {
  const { owner, runs, hold } = await withCheck();
  const release = hold();
  await owner.begin('@WRITE notes.txt a');
  await until(() => runs().length === 1);
  fs.writeFileSync(path.join(owner.repo, 'notes.txt'), 'saved meanwhile');
  await owner.call('caller.saved', { file: path.join(owner.repo, 'notes.txt') });
  await owner.begin('@RUN touch ~/begun; until ls | grep -q overa; do sleep 0.02; done', { agent: 'codex' });
  await until(() => fs.existsSync(path.join(owner.environment.HOME, 'begun')));
  release();
  expect((await owner.settled(1)).check).toMatchObject({ state: 'stale', passed: true });
  expect((await owner.settled(2)).runs[0].turns[0].files).toMatchObject([
    { path: 'coverage.txt', marks: ['overlap'] },
  ]);
});

test('with no check set, the manifest suggests one and nothing runs', async () => {
  const scripts = { test: 'touch ran', lint: 'touch ran' };
  const files = {
    'package.json': `\ufeff${JSON.stringify({ scripts })}`,
    'pnpm-lock.yaml': '',
    Makefile: 'check: all\r\n',
  };
  const owner = await openOwner({ files });
  expect(await owner.call('check.suggest', { directory: owner.repo })).toEqual({
    suggestions: ['pnpm test', 'pnpm run lint', 'make check'],
  });
  expect(await owner.run(['new', '--until-green', 'add a test'])).toMatchObject({ status: 2 });
  expect(checksOf(await owner.settled(await owner.begin('@WRITE a.txt a')))).toEqual([undefined]);
  expect((await owner.run(['check', 1])).stderr).toContain('such as "pnpm test"');
  expect(fs.existsSync(path.join(owner.repo, 'ran'))).toBe(false);
});

test('a predecessor that did not end well holds the task with the reason, until it does or is marked done', async () => {
  const owner = await openOwner({ settings: { check: 'test ! -e bad' } });
  await owner.settled(await owner.begin('@FAIL 500 The server is down'));
  await owner.devam('new', '--after', 1, 'second');
  await owner.devam('new', '--after', 2, 'third');
  const reason = async (task) => (await owner.devam('wait', task)).waiting;
  expect(await reason(2)).toMatchObject({ state: 'held', text: '#1 failed. The server is down' });
  expect(await reason(3)).toMatchObject({ state: 'held', text: '#2 is held.' });
  await owner.turn(1, '@SAY Which database should it use?');
  expect((await reason(2)).text).toBe('#1 ended with a question: Which database should it use?');
  await owner.turn(1, '@WRITE bad yes');
  expect((await reason(2)).text).toBe('The check of #1 failed.');

  await owner.devam('stop', 3);
  await owner.devam('done', 1);
  expect((await owner.settled(2)).runs).toMatchObject([{ directory: owner.repo, turnCount: 1 }]);
  expect((await reason(3)).state).toBe('written');
  await owner.devam('delete', 2, '--yes');
  await owner.devam('backlog', 'run');
  expect((await reason(3)).text).toContain('has been deleted');
});

test('a predecessor that nobody steers needs no mark: its good turn starts the next task', async () => {
  const owner = await openOwner({ settings: { check: 'true' } });
  await owner.devam('new', '--until-green', '@HOLD first');
  for (const after of [1, 2]) await owner.devam('new', '--after', after, 'the next');
  expect(await waitingOf(owner, 3)).toMatchObject({ state: 'queued', text: 'Starts when #2 is done.' });
  owner.model.release('first');
  expect((await owner.settled(3)).runs).toMatchObject([{ turnCount: 1 }]);
});

test('a failed log-in holds the rest of the backlog, until the person asks again', async () => {
  const owner = await openOwner({ settings: { maxRunning: 1 } });
  for (const goal of ['@FAIL 401', 'second']) await owner.devam('new', '--no-run', goal);
  await owner.devam('backlog', 'run');
  expect((await owner.devam('wait', 2)).waiting).toMatchObject({
    state: 'held',
    text: expect.stringContaining('not logged in'),
  });
  await owner.devam('backlog', 'run');
  expect((await owner.settled(2)).runs).toMatchObject([{ turnCount: 1 }]);
});

test('an owner that goes while a worktree is set up leaves the start to the next, and a missing agent holds the task', async () => {
  const worktreeSetup = 'touch ~/begun; while [ ! -e ~/go ]; do sleep 0.02; done';
  const owner = await openOwner({ settings: { worktreeSetup, codex: { executable: '/nowhere/codex' } } });
  await owner.devam('new', '--no-run', 'once only');
  await owner.devam('new', '--no-run', '--agent', 'codex', 'never');
  await owner.devam('backlog', 'run');
  await until(() => fs.existsSync(path.join(owner.environment.HOME, 'begun')));
  await owner.restart();
  fs.writeFileSync(path.join(owner.environment.HOME, 'go'), '');
  expect((await owner.settled(1)).runs).toMatchObject([{ turnCount: 1 }]);
  expect((await owner.settled(2)).waiting).toMatchObject({
    state: 'held',
    text: expect.stringContaining('/nowhere/codex'),
  });
  expect(fs.readdirSync(owner.home.worktrees)).toHaveLength(1);
});

test('a task that is being started can be deleted or stopped at any moment of that', async () => {
  const owner = await openOwner({ settings: { worktreeSetup: 'touch ~/begun; sleep 600' } });
  for (const goal of ['first', 'second']) await owner.devam('new', '--no-run', goal);
  await owner.call('backlog.work', { project: owner.project });
  await until(() => owner.work.locks.isBusy(1), { everyMs: 0 });
  await owner.call('task.delete', { task: 1 });
  await until(() => fs.existsSync(path.join(owner.environment.HOME, 'begun')));
  await owner.devam('backlog', 'stop');
  expect(await owner.devam('wait', 2)).toMatchObject({ runs: [], waiting: { state: 'written' } });
  expect(fs.readdirSync(owner.home.worktrees)).toEqual([]);
});

test("an approved plan's steps become a chain of tasks, once, that know the plan", async () => {
  const owner = await openOwner();
  const plan =
    '# Gift notes\n\nKeep the schema small.\n\n1. Store the note\n   - in `orders`\n2. Print the note\n3. Announce it';
  await owner.begin(`@TOOL ExitPlanMode ${JSON.stringify({ plan })}`, { options: { mode: 'plan' } });
  const [approval] = await until(
    async () => (await owner.call('approval.list')).at(0) && owner.call('approval.list'),
  );
  expect(await owner.run(['backlog', 'from-plan', 1])).toMatchObject({ status: 1 });
  await owner.devam('approve', approval.id);
  await owner.settled(1);
  for (const _ of [1, 2]) expect((await owner.devam('backlog', 'from-plan', 1, 1, 2)).tasks).toEqual([2, 3]);
  expect(await owner.devam('backlog')).toMatchObject([
    { title: 'Store the note' },
    { waiting: { state: 'written', after: 2 } },
  ]);

  await owner.devam('backlog', 'run');
  await owner.settled(3);
  expect(owner.model.prompts()[2]).toMatch(/Keep the schema small[^]*Print the note$/);
});

test('a task starts at its time, once, also when that passed with no owner', async () => {
  const owner = await openOwner();
  const inAnHour = new Date(owner.clock.now() + hour).toISOString();
  await owner.devam('new', '--at', inAnHour, 'at night');
  expect((await owner.devam('wait', 1)).waiting.state).toBe('scheduled');
  await owner.call('memory.amend', { line: (await owner.devam('memory', 1))[0].id, text: 'as corrected' });
  await owner.stop();
  owner.clock.advance(5 * hour);
  await owner.start();
  await owner.settled(1);
  await owner.restart();
  expect((await owner.settled(1)).runs).toMatchObject([{ turnCount: 1 }]);
  expect(owner.model.prompts()).toEqual(['as corrected']);
  expect(await owner.devam('schedules')).toEqual([]);
});

test('a failure that waits behind unsent text in the terminal needs the person, and goes once that is sent', async () => {
  const { owner, runs, hold } = await withCheck();
  owner.model.useTerminal();
  owner.model.when('FAIL: broken', '@WRITE state good');
  const release = hold();
  await owner.begin('@WRITE state broken', { untilGreen: true });
  await until(() => runs().length === 1);
  const { address } = await owner.call('run.terminal', { task: 1 });
  let screen = '';
  const terminal = await attachTerminal(address, { columns: 80, rows: 24 }, (data) => (screen += data));
  terminal.write('half a thought');
  await until(() => screen.includes('half a thought'));
  release();
  await until(async () => (await owner.show(1)).need?.kind === 'waiting');
  expect((await owner.settled(1)).check.state).toBe('failed');

  terminal.write('\r');
  await until(async () => (await owner.show(1)).check.state === 'passed');
  expect(mendRequests(owner)).toHaveLength(1);
  terminal.detach();
}, 40_000);

test('the person is told once of a proposal, and of a task that is held while they are away', async () => {
  const owner = await openOwner({ settings: { codex: { executable: '/nowhere/codex' } } });
  const window = await owner.connect();
  const told = () =>
    window.events.flatMap(({ notice }) => (notice && !notice.run ? `#${notice.task} ${notice.text}` : []));
  await owner.begin('@ASK true @FAIL 500 The server is down', { worktree: true });
  await owner.devam('new', '--after', 1, 'second');
  await owner.devam('new', '--after', 2, 'third');
  const [approval] = await until(
    async () => (await owner.call('approval.list')).at(0) && owner.call('approval.list'),
  );
  await owner.devam('approve', approval.id);
  await until(() => told().length > 0, { seconds: 10 });
  await owner.devam('new', '--after', 1, 'held from the start, as the answer says');
  await owner.run(['new', 'an idea'], inRun);
  await owner.begin('never', { agent: 'codex', at: owner.clock.now() });
  await until(() => told().length >= 3);
  expect(told()).toEqual([
    '#2 It is held. #1 failed. The server is down',
    expect.stringMatching(/^#5 Proposed by an agent/),
    expect.stringMatching(/^#6 It could not start.*nowhere/),
  ]);
});

test('a schedule starts no task while the person has it at work', async () => {
  const owner = await openOwner();
  await owner.devam('new', '--every', '0 * * * *', '@HOLD now');
  await owner.call('run.continue', { task: 1 });
  owner.clock.advance(hour);
  expect((await owner.devam('schedules'))[0].waiting.text).toBe('Due, and waits for #1 to end.');
  owner.model.release('now');
  await until(async () => (await waitingOf(owner, 1)).latest === 2);
});

test('a task that waits keeps its attachments, through a sweep and an export, for each of its starts', async () => {
  const owner = await openOwner();
  const file = path.join(owner.root, 'crash.log');
  fs.writeFileSync(file, 'the trace');
  for (const flags of [['--no-run'], ['--no-run'], ['--after', 1], ['--every', '0 * * * *']])
    await owner.devam('new', ...flags, '--attach', file, 'Look at this');
  expect((await owner.run(['show', 1])).stdout).toContain('crash.log');
  expect((await owner.run(['new', '--attach', file, 'an idea'], inRun)).status).toBe(2);
  expect((await owner.run(['merge', 1, 2])).stderr).toContain('#1 has attachments');
  await owner.restart();
  await owner.devam('delete', await owner.begin('to sweep', { start: false }), '--yes');
  const attached = ({ model }) =>
    model.requests.map(({ parts }) =>
      parts.flatMap((part) => (part.path ? fs.readFileSync(part.path, 'utf8') : [])),
    );

  const archive = path.join(owner.root, 'shop.devam');
  await owner.call('export.file', { what: { of: 'project', project: owner.project }, file: archive });
  const other = await openOwner();
  await other.devam('restore', archive);
  await other.turn(1, 'Go on');
  expect(attached(other)).toEqual([['the trace']]);

  await owner.turn(1, 'Go on');
  await owner.call('run.follow', { task: 2, relation: 'handoff', agent: 'codex' });
  await owner.devam('done', 1);
  owner.clock.advance(hour);
  await until(() => owner.model.requests.length === 4);
  expect(attached(owner)).toEqual(Array(4).fill(['the trace']));
});
