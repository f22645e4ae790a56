import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';

const pixel =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('options, plans, commands, attachments, steering, rules and cost work with Claude Code itself', async () => {
  const statusLine = { type: 'command', command: 'grep -c session_id > ~/own-status-line' };
  const owner = await openOwner({
    realAgents: true,
    files: {
      '.claude/commands/greet.md': '---\ndescription: Greets\n---\nSay hello to $ARGUMENTS',
      '.claude/settings.json': JSON.stringify({ statusLine }),
    },
  });
  const { model, repo, environment } = owner;
  const settingsFile = path.join(environment.CLAUDE_CONFIG_DIR, 'settings.json');
  const settings = fs.readFileSync(settingsFile, 'utf8');
  const last = () => model.requests.at(-1);
  const run = async () => (await owner.settled(task)).runs[0];
  const send = (text, more = {}) => owner.call('run.continue', { task, text, ...more });
  const answer = async (answer) => {
    const asked = await until(async () => (await owner.call('approval.list'))[0]);
    await owner.call('approval.answer', { approval: asked.id, answer });
  };

  const attachments = [
    { name: 'shot.png', base64: pixel },
    { name: 'notes.txt', base64: btoa('The heron is grey.') },
  ];
  const options = { model: 'sonnet', effort: 'low', mode: 'plan' };
  const task = await owner.begin('paint the shop', { agent: 'claude', options, attachments });
  const { turns, gauges } = await run();
  expect(last().body).toMatchObject({
    model: expect.stringContaining('sonnet'),
    output_config: { effort: 'low' },
  });
  expect(last().whole).toContain('"media_type":"image/png"');
  expect(last().whole).toContain('The heron is grey.');
  expect(turns[0].usage.costUsd).toBeGreaterThan(0);
  expect([turns[0].usage.estimated, gauges.context.used]).toEqual([undefined, 100]);
  await until(() => fs.readFileSync(path.join(environment.HOME, 'own-status-line'), 'utf8') === '1\n');

  const [plan] = /[\w/.-]+\/plans\/[\w-]+\.md/.exec(last().whole);
  await send(`@WRITE ${plan} Paint it green. @TOOL ExitPlanMode {}`);
  await answer({ decision: 'allow' });
  expect((await run()).options).toEqual({ model: 'sonnet', effort: 'low', mode: 'ask' });

  await owner.call('run.configure', { task, options: { model: 'opus', effort: 'high', mode: 'edits' } });
  await send('@ASK npm run a @ASK npm run b');
  await answer({ decision: 'allow', choice: 'always' });
  expect((await run()).sessions).toHaveLength(1);
  expect(last().body).toMatchObject({
    model: expect.stringContaining('opus'),
    output_config: { effort: 'high' },
  });
  expect(last().whole).toContain('paint the shop');
  expect(await owner.call('rule.list', { task })).toMatchObject([
    { scope: { words: ['npm', 'run'] }, applied: 1 },
  ]);

  await send('slowly @HOLD steer @RUN echo one');
  await until(() => last().prompt.includes('slowly'));
  await send('and in blue', { now: true });
  await until(async () => JSON.stringify(await owner.show(task)).match(/and in blue[^}]*delivered/));
  model.release('steer');
  expect((await run()).turns.at(-1).messages).toMatchObject([
    { state: 'delivered' },
    { text: 'and in blue' },
  ]);
  expect(last().whole).toContain('and in blue');

  const names = (await owner.call('completion.commands', { task })).map(({ name }) => name);
  expect(['greet', 'compact', 'model'].filter((name) => names.includes(name))).toEqual(['greet', 'compact']);
  await owner.turn(task, '/greet Ada');
  expect(last().prompt).toBe('Say hello to Ada');
  await owner.turn(task, '/compact');
  await owner.turn(task, '/clear');
  await owner.turn(task, 'afresh');
  const finished = await run();
  expect(finished.turns.slice(-3)).toMatchObject(
    ['/compact', '/clear', 'afresh'].map((text) => ({
      state: 'completed',
      messages: [{ text, state: 'delivered' }],
    })),
  );
  expect([finished.sessions.length, last().prompt]).toEqual([2, 'afresh']);
  expect(fs.readFileSync(settingsFile, 'utf8')).toBe(settings);
  expect(fs.existsSync(path.join(repo, '.claude/settings.local.json'))).toBe(false);
});
