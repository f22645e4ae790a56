import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { attachTerminal } from '../../../src/contract/terminal';
import { listKeepers } from '../../../src/keeper/folder';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { git } from '../../support/scratch';
import { until } from '../../support/until';

test('Continue resumes the exact conversation, once, and falls back on the brief when it is gone', async () => {
  const owner = await openOwner();
  const { devam, settled, model, repo } = owner;
  model.when('older work', '@WRITE old.txt old\n@SAY The older work is done.');
  const older = await devam('new', 'the older work');
  const [{ providerId }] = (await settled(older.task)).runs[0].sessions;
  const newer = await devam('new', 'the newer work');
  await settled(newer.task);
  await Promise.all([devam('stop', older.task), devam('stop', newer.task)]);
  expect(listKeepers(owner.home)).toEqual([]);

  // Two windows at once, on the older of two tasks in one folder, which is now on another branch.
  git(repo, 'switch', '--quiet', '--create', 'elsewhere');
  const windows = await Promise.all([owner.connect(), owner.connect()]);
  const sent = await Promise.all(
    windows.map((window, at) =>
      window.call('run.continue', { id: `m${at}`, task: older.task, text: `and ${at}` }),
    ),
  );
  expect(sent.map(({ way }) => way).sort()).toEqual(['attach', 'resume']);
  expect(sent[0].warnings).toEqual(['This run last worked on main, and its directory is now on elsewhere.']);
  expect(listKeepers(owner.home)).toHaveLength(1);
  let [run] = (await settled(older.task)).runs;
  expect(run.sessions).toMatchObject([{ providerId, state: 'live' }]);
  expect(run.turns.flatMap(({ messages }) => messages.map(({ state }) => state))).toEqual(
    Array(3).fill('delivered'),
  );
  expect(model.requests.at(-1).whole).toContain('The older work is done.');
  expect(model.requests.at(-1).whole).not.toContain('the newer work');

  // The same request again, as after a lost reply, sends nothing.
  await windows[0].call('run.continue', { id: 'm0', task: older.task, text: 'and 0' });
  await devam('wait', older.task);
  expect(model.prompts().filter((prompt) => prompt === 'and 0')).toHaveLength(1);

  await devam('stop', older.task);
  model.forget();
  const again = await devam('say', '--task', older.task, 'now make it faster');
  expect(again).toMatchObject({ task: older.task, run: 1, way: 'brief' });
  expect(again.summary).toContain('from the brief, as the old one is gone');
  [run] = (await settled(older.task)).runs;
  expect(run.sessions).toMatchObject([{ providerId, ending: { reason: 'forgotten' } }, { state: 'live' }]);
  expect(model.prompts().at(-1)).toMatch(
    /the older work[^]*The older work is done\.[^]*old\.txt[^]*now make it faster$/,
  );
  await until(() =>
    windows.some(({ events }) => events.some(({ notice }) => notice?.text.includes('no longer has'))),
  );
});

describe('with the real Claude Code', () => {
  needs('agents');

  test('after /clear, Continue takes up the newer conversation, and both stay under the run', async () => {
    const owner = await openOwner({ realAgents: true });
    const { devam, settled, model } = owner;
    const { task } = await devam('new', '--agent', 'claude', 'the first topic');
    await settled(task);
    const { address } = await (await owner.connect()).call('run.terminal', { task });
    let screen = '';
    const terminal = await attachTerminal(address, { columns: 120, rows: 30 }, (data) => (screen += data));
    const enter = async (text) => {
      screen = '';
      terminal.write(text);
      await until(() => screen.includes(text.slice(1)));
      terminal.write('\r');
    };
    await enter('/clear');
    await until(async () => (await devam('show', task)).runs[0].sessions.length === 2);
    await enter('bananas');
    await until(() => model.prompts().includes('bananas'));
    const { sessions, turns } = (await settled(task)).runs[0];
    expect(turns[1].messages).toMatchObject([{ channel: 'terminal', text: 'bananas' }]);
    await devam('stop', task);

    expect(await devam('say', 'and one more thing')).toMatchObject({ way: 'resume' });
    expect((await settled(task)).runs[0].sessions).toMatchObject([
      { providerId: sessions[0].providerId, ending: { reason: 'cleared' } },
      { providerId: sessions[1].providerId, state: 'live' },
    ]);
    expect(model.requests.at(-1).whole).toContain('bananas');
  });
});

test('messages wait behind a turn, can be cancelled, and a failed run is handed to another agent', async () => {
  const owner = await openOwner();
  const { devam, settled, model, repo } = owner;
  const window = await owner.connect();
  model.when('slow job', '@WRITE half.txt half\n@HOLD slow\n@FAIL 400 The quota is spent.');
  model.when('taking this task over', '@SAY Taken over.');
  const { task } = await devam('new', '--agent', 'claude', 'a slow job');
  await until(() => fs.existsSync(path.join(repo, 'half.txt')));

  const { message } = await devam('say', 'never mind this one');
  expect(message.state).toBe('queued');
  expect((await devam('list'))[0].runs[0]).toMatchObject({ standing: 'working', queued: 1 });
  await window.call('message.cancel', { task, message: message.id });
  model.release('slow');
  expect(await settled(task)).toMatchObject({
    need: { kind: 'failed' },
    runs: [{ standing: 'failed', messages: [{ text: 'never mind this one', state: 'cancelled' }] }],
  });
  await until(() => window.events.some(({ notice }) => notice?.kind === 'failed'));

  expect(await devam('say', 'hand it over to codex')).toMatchObject({
    action: 'handoff',
    run: 2,
    agent: 'codex',
  });
  const record = await settled(task);
  expect(record.runs).toMatchObject([
    { sessions: [{ state: 'stopped' }] },
    { directory: repo, follows: { relation: 'handoff', run: 1 }, turns: [{ answer: 'Taken over.' }] },
  ]);
  expect(record).toMatchObject({ currentRun: 2, need: { kind: 'unread', run: 2 } });
  expect(model.prompts().at(-1)).toMatch(/a slow job[^]*The quota is spent\.[^]*half\.txt/);
  expect(model.prompts().join()).not.toContain('never mind');
});
