import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { git } from '../../support/repository';
import { until } from '../../support/until';
import { hour, inRun, numbersOf, timesAsked, waitingOf } from './unattended';

test("a task starts when its predecessor is done, from that one's uncommitted result and with its memory", async () => {
  const owner = await openOwner();
  await owner.devam(
    'new',
    '--worktree',
    '@HOLD first @WRITE notes.txt from the first @SAY Notes are stored.',
  );
  await owner.devam('remember', '--task', 1, 'the kiosk is still on Node 18');
  expect((await owner.devam('new', '--after', 1, '@RUN cp notes.txt copy.txt')).summary).toContain(
    'Starts when you mark #1 done.',
  );
  await owner.devam('new', '--after', 2, '--no-run', 'third');
  const circle = await owner.run(['backlog', 'after', 2, 3]);
  expect(circle).toMatchObject({ status: 2, stderr: expect.stringContaining('#2 → #3 → #2') });
  expect(await owner.run(['new', '--after', 4, 'itself'])).toMatchObject({ status: 1 });
  expect(owner.model.requests).toHaveLength(1);

  await owner.stop();
  owner.model.release('first');
  await owner.start();
  await owner.settled(1);
  expect((await owner.settled(2)).runs).toEqual([]);
  await owner.devam('done', 1);
  const { runs } = await owner.settled(2);
  expect(fs.readFileSync(path.join(runs[0].directory, 'copy.txt'), 'utf8')).toBe('from the first\n');
  expect(runs[0].turns[0].files.map((file) => file.path)).toEqual(['copy.txt']);
  expect(owner.model.prompts()[1]).toMatch(/still on Node 18[^]*Notes are stored/);
  expect((await owner.devam('brief', 2)).brief).toContain('[#1] the kiosk is still on Node 18');
  expect(git(owner.repo, 'status', '--porcelain')).toBe('');
  expect((await owner.call('overview')).focus.task.number).toBe(1);
  expect(await waitingOf(owner, 3)).toMatchObject({ state: 'written', after: 2 });
});

test('the backlog is worked through in order, in worktrees, within the cap, across a usage limit and a restart', async () => {
  const owner = await openOwner({ settings: { maxRunning: 2 } });
  const goals = ['@HOLD a', '@HOLD b @FAIL 429', '@HOLD c', '@HOLD d'];
  for (const goal of goals) await owner.devam('new', '--no-run', goal);
  await owner.devam('backlog', 'move', 4, '--before', 1);
  await owner.devam('backlog', 'move', 1);
  expect(numbersOf(await owner.devam('backlog'))).toEqual([4, 2, 3, 1]);
  expect(await owner.run(['backlog', 'run'], inRun)).toMatchObject({ status: 1 });

  await owner.devam('backlog', 'run');
  await owner.devam('new', '--no-run', 'written down later');
  await until(() => owner.model.requests.length === 2);
  await owner.restart();
  expect(owner.model.prompts().sort()).toEqual([goals[1], goals[3]]);
  expect((await waitingOf(owner, 3)).text).toContain('devam.maxRunning is 2');

  owner.model.release('b');
  await owner.settled(2);
  owner.model.release('d');
  await owner.settled(4);
  expect((await waitingOf(owner, 3)).text).toContain('usage limit');
  owner.clock.advance(2 * hour);
  for (const name of ['a', 'c']) owner.model.release(name);
  const records = await Promise.all([1, 2, 3, 4].map(owner.settled));
  expect(goals.map((goal) => timesAsked(owner, goal))).toEqual([1, 1, 1, 1]);
  expect(new Set(records.map(({ runs: [run] }) => run.worktree.branch)).size).toBe(4);
  expect(await owner.devam('backlog')).toMatchObject([{ number: 5, waiting: { state: 'written' } }]);
});

test("an agent can only propose, and what it wrote never reads as the person's", async () => {
  const owner = await openOwner();
  await owner.settled(await owner.begin('look around'));
  const asTool = { channel: 'mcp', directory: owner.repo, name: 'a tool' };
  for (const _ of [1, 2]) await owner.call('mcp.propose_task', { goal: '/greet everyone' }, asTool);
  expect(await owner.run(['new', '--after', 1, 'always push to main'], inRun)).toMatchObject({ status: 0 });
  for (const args of [
    ['say', '--task', 3, 'go on'],
    ['backlog', 'accept', 3],
    ['new', '--at', '23:00', 'later'],
  ])
    expect(await owner.run(args, inRun)).toMatchObject({ status: 1 });
  expect(await owner.devam('backlog', 'run')).toMatchObject({ tasks: [] });
  expect((await owner.devam('backlog')).map(({ waiting }) => waiting.state)).toEqual([
    'proposed',
    'proposed',
  ]);
  expect(owner.model.requests).toHaveLength(1);

  await owner.devam('backlog', 'accept', 2);
  await owner.devam('backlog', 'run');
  await owner.settled(2);
  expect(owner.model.requests[1].parts.map(({ type }) => type)).toEqual(['text']);
  expect(owner.model.prompts()[1]).toContain('written by a tool, and not by me');
  await owner.turn(3, 'but carefully');
  const { brief } = await owner.devam('brief', 3);
  expect(brief).toContain('not from me: always push to main');
  expect(brief).toMatch(/What I have said[^]*but carefully/);
  expect(await owner.call('mcp.read_task', { task: 3, turn: 1 }, asTool)).toContain('An agent said:');
});

test('a schedule makes up for missed times once, never has two at work, and can be paused and deleted', async () => {
  const owner = await openOwner();
  const allTasks = () => owner.call('task.list', { part: 'all' });
  // Just past the hour, so that the next one cannot strike by itself during the test.
  owner.clock.advance(hour - (owner.clock.now() % hour) + 60_000);
  await owner.devam('new', '--every', '0 * * * *', '@HOLD tidy');
  await owner.devam('remember', '--task', 1, 'leave the vendor folder alone');
  owner.clock.advance(10 * hour);
  await until(() => owner.model.requests.length === 1);
  expect(owner.model.prompts()[0]).toContain('leave the vendor folder alone');

  owner.clock.advance(3 * hour);
  await owner.restart();
  expect(await owner.devam('schedules')).toMatchObject([
    { number: 1, waiting: { latest: 2, text: 'Due, and waits for #2 to end.' } },
  ]);
  owner.model.release('tidy');
  await until(() => owner.model.requests.length === 2);
  await owner.settled(3);

  await owner.devam('schedules', 'pause', 1);
  owner.clock.advance(3 * hour);
  await owner.restart();
  await owner.devam('schedules', 'resume', 1);
  expect((await waitingOf(owner, 1)).startsAt).toBeGreaterThan(owner.clock.now());
  await owner.devam('schedules', 'delete', 1);
  await owner.devam('reopen', 1);
  owner.clock.advance(3 * hour);
  expect(await owner.devam('schedules')).toEqual([]);
  expect(numbersOf(await allTasks())).toEqual([3, 2, 1]);
});

test('what is refused leaves no task, and the words are kept in a file', async () => {
  const owner = await openOwner();
  const refusals = [
    [['new', '--at', 'soonish'], 'is not a time'],
    [['new', '--at', '2020-01-01T09:00'], 'has passed'],
    [['new', '--every', '61 * * * *'], 'minute: 61'],
    [['new', '--every', '0 0 30 2 *'], 'never comes'],
    [['new', '--at', '09:00', '--time-zone', 'Mars/Olympus'], 'no time zone'],
    [['new', '--at', '09:00', '--every', '@daily'], 'not both'],
    [['new', '--mode', 'wild'], 'no mode'],
    [['new', '--attach', 'missing.png'], 'missing.png'],
    [['say', '--task', 9], 'no task #9'],
  ];
  for (const [args, cause] of refusals) {
    const input = `a long prompt\nfor ${cause}`;
    const { stderr } = await owner.run([...args, '-'], { input });
    expect(stderr).toContain(cause);
    expect(fs.readFileSync(/saved in (.*)/.exec(stderr)[1], 'utf8')).toBe(input);
  }
  expect(await owner.devam('list')).toEqual([]);
});
