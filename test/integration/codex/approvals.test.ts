import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { choicesOf } from '../../../src/model/approval';
import { codexWorld } from '../../support/codex';

const allow = { decision: 'allow' };

test('a command waits for an answer: no message gives one, the first wins, and a stale one hits nothing', async () => {
  const world = await codexWorld();
  const codex = await world.start({
    first: { id: 'first', text: '@ASK touch one @ASK touch two @ASK touch three' },
  });

  const one = await codex.event('asked');
  const command = "/bin/bash -lc 'touch one'";
  expect(one.ask).toMatchObject({
    kind: 'command',
    command,
    directory: world.directory,
    reason: 'The task needs it.',
    always: { kind: 'prefix', words: ['touch', 'one'] },
  });
  await codex.send('y');
  await codex.shows('Yes, proceed');
  expect(codex.all('activity').at(-1)).toMatchObject({
    activity: 'waiting',
    waitingFor: 'Codex asks to run a command.',
  });
  expect(world.has('one')).toBe(false);

  // A new owner finds the request still open.
  codex.follow();
  await codex.keeper.answer(one.approvalId, allow);
  const two = await codex.event('asked', 2);
  await expect(codex.keeper.answer(one.approvalId, allow)).rejects.toThrow(/no longer/);
  await codex.keeper.answer(two.approvalId, { decision: 'deny' });

  const three = await codex.event('asked', 3);
  await codex.shows('`touch three`');
  await codex.press('y', () => codex.all('settled').length === 3);
  await expect(codex.keeper.answer(three.approvalId, { decision: 'deny' })).rejects.toThrow(/no longer/);

  await codex.event('turn-ended', 2);
  expect(codex.all('settled')).toMatchObject([
    { approvalId: one.approvalId, by: 'devam', answer: allow },
    { approvalId: two.approvalId, by: 'devam', answer: { decision: 'deny' } },
    { approvalId: three.approvalId, by: 'terminal', answer: allow },
  ]);
  expect(['one', 'two', 'three'].filter(world.has)).toEqual(['one', 'three']);
  expect(world.model.prompts().at(-1)).toBe('y');
});

test('three requests at once are answered in reverse, each its own, and an interrupt answers none', async () => {
  const world = await codexWorld();
  const codex = await world.start();
  await codex.send('@ASK touch a ||| touch b ||| touch c');
  await codex.event('asked', 3);
  codex.follow();
  for (const { approvalId, ask } of codex.all('asked').reverse()) {
    expect(codex.activity()).toBe('waiting');
    const answer = ask.command.includes('touch b') ? { decision: 'deny', reason: 'Keep b out.' } : allow;
    expect(await codex.next('settled', () => codex.keeper.answer(approvalId, answer))).toMatchObject({
      approvalId,
    });
  }
  await codex.event('turn-ended');
  expect(['a', 'b', 'c'].filter(world.has)).toEqual(['a', 'c']);
  expect(world.model.requests.at(-1).whole).toContain('Keep b out.');

  const { approvalId } = await codex.next('asked', () => codex.send('@ASK touch d'));
  await codex.keeper.interrupt();
  await expect(codex.keeper.answer(approvalId, allow)).rejects.toThrow(/no longer/);
  expect(await codex.event('settled', 4)).toEqual({ type: 'settled', approvalId, by: 'nobody' });

  const last = await codex.next('asked', () => codex.send('@ASK touch e'));
  const { answer } = choicesOf(last.ask).find(({ label }) => String(label) === 'Deny and end the turn');
  const ended = await codex.next('turn-ended', () => codex.keeper.answer(last.approvalId, answer));
  expect(ended.outcome.state).toBe('interrupted');
  expect(['d', 'e'].filter(world.has)).toEqual([]);
});

test("file changes, the person's MCP tools and questions are answered from outside", async () => {
  const world = await codexWorld();
  world.addOwnMcpServer('mine');
  const codex = await world.start({ args: ['-s', 'read-only'] });
  async function answer(prompt, given) {
    const turns = codex.all('turn-ended').length;
    const { approvalId, ask } = await codex.next('asked', () => codex.send(prompt));
    const settled = await codex.next('settled', () => codex.keeper.answer(approvalId, given));
    expect(settled).toMatchObject({ approvalId, by: 'devam', answer: given });
    await codex.event('turn-ended', turns + 1);
    return ask;
  }

  const file = path.join(world.directory, 'new.txt');
  const preview = `--- /dev/null\n+++ ${file}\n+one\n+two`;
  expect(await answer('@WRITE new.txt one\\ntwo', allow)).toMatchObject({
    kind: 'files',
    paths: [file],
    preview,
  });
  expect(fs.readFileSync(file, 'utf8')).toBe('one\ntwo\n');

  expect(await answer('@TOOL mcp__mine__echo {}', allow)).toEqual({
    kind: 'tool',
    tool: 'mine.echo',
    input: '{}',
    always: { kind: 'tool', tool: 'mine.echo' },
  });
  expect(world.model.requests.at(-1).results[0]).toContain('The word is mine.');

  await codex.enter('/plan');
  await codex.shows('for Plan mode');
  const options = ['Red', 'Green'].map((label) => ({ label, description: `${label} it is` }));
  const input = JSON.stringify({
    questions: [{ id: 'colour', header: 'Colour', question: 'Which?', options }],
  });
  expect(
    await answer(`@TOOL request_user_input ${input}`, {
      decision: 'choose',
      choices: [['Teal, please']],
      freeText: true,
    }),
  ).toEqual({
    kind: 'questions',
    questions: [{ text: 'Which?', options, multiple: false }],
  });
  expect(world.model.requests.at(-1).results[0]).toContain('Teal, please');
});
