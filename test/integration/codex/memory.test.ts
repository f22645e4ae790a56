import fs from 'node:fs';
import { expect, test } from 'vitest';
import { longAnswer, everydayMessages, settledInPassing, writeTurns } from '../../support/long-task';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { until } from '../../support/until';
import { attach } from '../../support/keeper';

needs('agents');

test('what was settled reaches Codex once after each way of losing it, and its reports are kept', async () => {
  const settings = {
    codex: {
      arguments: ['-c', 'tools.update_plan.enabled=true', '-c', 'model_auto_compact_token_limit=50000'],
    },
  };
  const owner = await openOwner({ realAgents: true, settings });
  const { model } = owner;
  model.when('CONTEXT CHECKPOINT COMPACTION', '@SAY The cart is half done.');
  const plan = [
    { step: 'Write it', status: 'completed' },
    { step: 'Test it', status: 'in_progress' },
  ];
  model.when('add a cart', `@TOOL update_plan ${JSON.stringify({ plan })} @RUN make check`);
  const task = await owner.begin('add a cart', { agent: 'codex' });
  await owner.settled(task);

  // A rule is remembered too: Codex is allowed again without the person, and nothing is written to its own rules.
  await owner.call('run.continue', { task, text: '@ASK mkdir -p made' });
  const asked = await until(async () => (await owner.call('approval.list'))[0]);
  await owner.devam('approve', asked.id, '--always');
  await owner.settled(task);
  expect((await owner.turn(task, '@ASK mkdir -p made again')).approvals[1].answered.rule).toBe(asked.id);
  expect([`${owner.repo}/again`, `${owner.environment.CODEX_HOME}/rules`].map(fs.existsSync)).toEqual([
    true,
    false,
  ]);
  await owner.call('run.stop', { task });

  // Codex never saw these turns, so it can only have them from Devam.
  const prompts = [...settledInPassing.map(([message]) => message), ...everydayMessages(400)];
  writeTurns(
    await owner.work.projects.task(task),
    prompts.map((prompt, at) => ({ prompt, answer: longAnswer(at) })),
  );
  await owner.turn(task, 'go on');
  const terminal = await attach((await owner.call('run.terminal', { task })).address, {
    columns: 120,
    rows: 11,
  });
  async function type(text) {
    terminal.type(`\x1b[200~${text}\x1b[201~`);
    await until(() => terminal.screen().includes(`› ${text}`));
    terminal.type('\r');
  }
  const memory = async (kind) =>
    (await owner.call('memory.read', { task })).lines.find((line) => line.kind === kind);
  function expectBriefedOnce({ whole } = model.requests.at(-1)) {
    expect(whole.split('<external_devam>')).toHaveLength(2);
    expect(whole).toContain('</external_devam>');
    expect(settledInPassing.filter(([, fact]) => !whole.includes(fact))).toEqual([]);
  }
  expect(model.requests.at(-1).whole).not.toContain('Excel 2010');

  // Automatic, in mid-turn: the very next request has it.
  const before = model.requests.length;
  await owner.turn(task, 'keep going\n@BIG 60000 @RUN true');
  expect(model.requests).toHaveLength(before + 3);
  expectBriefedOnce();
  await owner.turn(task, 'and on');
  expectBriefedOnce();
  expect(await until(() => memory('summary'))).toMatchObject({
    text: 'The cart is half done.',
    agent: 'Codex',
  });
  expect(await memory('steps')).toMatchObject({
    steps: [{ state: 'done' }, { text: 'Test it', state: 'doing' }],
  });
  expect(await memory('check')).toMatchObject({
    text: expect.stringMatching(/^make check\n./),
    passed: false,
  });

  model.when('CONTEXT CHECKPOINT COMPACTION', '@SAY Compacted by hand.');
  await type('/compact');
  await until(async () => (await memory('summary')).text === 'Compacted by hand.');
  await type('typed next');
  await until(() => model.prompts().at(-1) === 'typed next');
  expectBriefedOnce();
  await owner.settled(task);

  await type('/clear');
  await until(async () => (await owner.show(task)).runs[0].sessions.length === 2);
  await owner.turn(task, 'delivered next');
  expectBriefedOnce();

  // The session ends between a compaction and the next prompt.
  model.when('CONTEXT CHECKPOINT COMPACTION', '@SAY Compacted last.');
  await type('/compact');
  await until(async () => (await memory('summary')).text === 'Compacted last.');
  for (const text of ['resumed', 'resumed again']) {
    await owner.call('run.stop', { task });
    await owner.turn(task, text);
    expectBriefedOnce();
  }

  await owner.call('run.stop', { task });
  model.forget();
  await owner.turn(task, 'from the brief');
  const fromBrief = model.requests.at(-1).whole;
  await owner.call('run.follow', { task, relation: 'handoff', agent: 'codex' });
  await owner.settled(task);
  for (const whole of [fromBrief, model.requests.at(-1).whole])
    expect(settledInPassing.filter(([, fact]) => !whole.includes(fact))).toEqual([]);
});
