import path from 'node:path';
import { expect, test } from 'vitest';
import { inspectCodex } from '../../../src/agents/codex/commands';
import { codexWorld } from '../../support/codex';
import { writeFiles } from '../../support/scratch';

test("a run's options, plans, commands, skills and steering reach Codex's model", async () => {
  const world = await codexWorld();
  const { directory, environment, model } = world;
  writeFiles(directory, {
    '.agents/skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets someone\n---\nSay merhaba.\n',
  });
  const offer = await inspectCodex({
    command: { file: path.join(environment.HOME, 'bin/codex'), args: [] },
    directory,
    environment,
  });
  expect(offer.models[0].id).toBe('scripted');
  expect(offer.models[1].efforts).toContain('high');
  expect(offer.commands).toContainEqual({ name: 'greet', description: 'Greets someone' });

  const codex = await world.start({ options: { model: 'first', effort: 'high', mode: 'plan' } });
  const sent = () => model.requests.at(-1);
  const answer = ({ approvalId }, given) => codex.keeper.answer(approvalId, given);
  const configure = (options) => codex.keeper.tell({ text: '', until: 0, options });
  const command = (name, args = '') =>
    codex.next('turn-ended', () =>
      codex.keeper.send({ id: name, text: '', attached: [{ type: 'command', name, args }] }),
    );

  // A plan is sent back with words, and then approved.
  const plan = (colour) => `@SAY <proposed_plan>\\nPaint it ${colour}.\\n</proposed_plan>`;
  model.when('green instead', plan('green'));
  const red = await codex.next('asked', () => codex.send(plan('red')));
  expect(red.ask).toMatchObject({ kind: 'plan', plan: 'Paint it red.\n' });
  expect(sent().body).toMatchObject({ model: 'first', reasoning: { effort: 'high' } });
  expect(sent().whole).toContain('Plan Mode');
  const green = await codex.next('asked', () => answer(red, { decision: 'deny', reason: 'green instead' }));
  expect(green.ask.plan).toBe('Paint it green.\n');
  await codex.next('turn-ended', () => answer(green, { decision: 'allow' }));
  expect(sent().prompt).toMatch(/implement the plan/i);
  expect(codex.all('options')).toMatchObject([
    { options: { model: 'first', effort: 'high', mode: 'edits' } },
  ]);

  // Changed options hold for a typed prompt too.
  await configure({ model: 'second', effort: 'low', mode: 'ask' });
  await codex.shows('second low');
  const edit = await codex.next('asked', () => codex.enter('@WRITE asked.txt x'));
  expect(sent().body).toMatchObject({ model: 'second', reasoning: { effort: 'low' } });
  await codex.next('turn-ended', () => answer(edit, { decision: 'deny' }));
  await configure({ mode: 'auto' });
  const { outcome } = await codex.turn('@WRITE free.txt x');
  expect(['asked.txt', 'free.txt'].filter(world.has)).toEqual(['free.txt']);
  expect([sent().body.model, outcome.usage.model]).toEqual(['scripted', 'scripted']);
  expect(sent().whole).toContain('auto_review');
  expect(codex.all('gauges').at(-1).context).toEqual({ used: 120, size: expect.any(Number) });

  const turns = codex.all('turn-started').length;
  // The model runs one command after another until it is told something else.
  model.when('keep busy', '@RUN true '.repeat(500));
  await codex.next('delivered', () => codex.send('keep busy'));
  await codex.next('turn-ended', () => codex.keeper.send({ id: 'now', text: 'and make it blue', now: true }));
  expect(sent().prompt).toBe('and make it blue');
  expect([codex.all('delivered').at(-1).messageId, codex.all('turn-started').length]).toEqual([
    'now',
    turns + 1,
  ]);

  const typed = codex.all('typed').length;
  await command('greet', 'Ayşe');
  expect(sent().whole).toMatch(/\$greet Ayşe.*Say merhaba\./);
  await command('review', 'look at the colours');
  expect(sent().prompt).toBe('look at the colours');
  await command('compact');
  expect(sent().prompt).toContain('CONTEXT CHECKPOINT COMPACTION');
  expect(
    codex
      .all('delivered')
      .slice(-3)
      .map(({ messageId }) => messageId),
  ).toEqual(['greet', 'review', 'compact']);
  expect([codex.all('typed').length, codex.all('options').length]).toEqual([typed, 1]);
});
