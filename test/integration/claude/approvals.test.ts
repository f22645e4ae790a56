import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratch, writeFiles } from '../../support/scratch';
import { claude } from './session';

const manual = { args: ['--permission-mode', 'manual'] };
const allow = { decision: 'allow' };
const ask = (session, text) => session.after(() => session.send(text), 'asked');
const settlement = (session, { approvalId }) =>
  session.until(() => session.all('settled').find((event) => event.approvalId === approvalId));

async function answer(session, asked, answer) {
  await session.keeper.answer(asked.approvalId, answer);
  expect(await settlement(session, asked)).toMatchObject({ by: 'devam', answer });
}

test('commands, file changes and questions are shown whole and answered from outside', async () => {
  const { session, model, directory, has } = await claude(manual);

  const command = await ask(session, '@ASK touch one && until [ -e go ]; do sleep 0.1; done');
  expect(command.ask).toMatchObject({
    kind: 'command',
    command: 'touch one && until [ -e go ]; do sleep 0.1; done',
    directory,
  });
  await session.reaches('waiting');
  await session.send('yes');
  await answer(session, command, allow);
  writeFiles(directory, { go: '' });
  await session.event('turn-ended', 2);
  expect(has('one')).toBe(true);

  const write = await ask(session, '@WRITE a.txt one\\ntwo');
  expect(write.ask).toMatchObject({
    kind: 'files',
    paths: [path.join(directory, 'a.txt')],
    preview: '+one\n+two',
  });
  await expect(session.keeper.answer(command.approvalId, allow)).rejects.toThrow(/no longer asking/);
  await answer(session, write, { decision: 'deny', reason: 'Not that file.' });
  await session.event('turn-ended', 3);
  expect([has('a.txt'), model.requests.at(-1).results]).toEqual([
    false,
    [expect.stringContaining('Not that')],
  ]);

  const options = ['Red', 'Green'].map((label) => ({ label, description: `Make it ${label}` }));
  const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
  const question = await ask(session, `@TOOL AskUserQuestion ${JSON.stringify({ questions })}`);
  expect(question.ask).toMatchObject({
    kind: 'questions',
    questions: [{ text: 'Which colour?', options, multiple: false }],
  });
  await expect(session.keeper.answer(question.approvalId, allow)).rejects.toThrow(/Choose an answer/);
  await answer(session, question, { decision: 'choose', choices: [['A shade of teal']] });
  await session.event('turn-ended', 4);
  expect(model.requests.at(-1).results[0]).toContain('A shade of teal');

  const requests = model.requests.length;
  await answer(session, await ask(session, '@ASK touch never'), { decision: 'deny', choice: 'cancel' });
  expect((await session.event('turn-ended', 5)).outcome.state).toBe('interrupted');
  expect([model.requests.length, session.all('asked').length]).toEqual([requests + 1, 4]);
});

test('a plan is shown and can be approved', async () => {
  const { session, model } = await claude({ args: ['--permission-mode', 'plan'] });
  await session.turn('Think');
  const [file] = /[\w/.-]+\/plans\/[\w-]+\.md/.exec(model.requests[0].whole);
  const plan = await ask(session, `@WRITE ${file} Paint it green. @TOOL ExitPlanMode {}`);
  expect(plan.ask).toMatchObject({
    kind: 'plan',
    plan: 'Paint it green.\n',
    choices: [{ label: 'Go ahead' }, { label: 'Keep planning' }],
  });
  await answer(session, plan, allow);
  await session.event('turn-ended', 2);
  expect(model.requests.at(-1).results.at(-1)).toMatch(/approved/);
  expect(session.all('report')).toEqual([
    { type: 'report', report: { kind: 'plan', text: 'Paint it green.\n' } },
  ]);
});

test('three at once, answered in reverse after a reconnect, each get their own answer once', async () => {
  const { session, model } = await claude(manual);
  const outside = scratch();
  writeFiles(outside, { a: 'first secret', b: 'second secret', c: 'third secret' });
  const inputs = ['a', 'b', 'c'].map((name) => ({ file_path: path.join(outside, name) }));
  await session.send(`@TOOL Read ${JSON.stringify(inputs)}`);
  await session.event('asked', 3);
  session.follow();

  const [a, b, c] = inputs.map(({ file_path }) =>
    session
      .all('asked')
      .find(({ ask }) => ask.kind === 'tool' && JSON.parse(ask.input).file_path === file_path),
  );
  await answer(session, c, allow);
  const no = { decision: 'deny', reason: 'Not the second.' };
  await Promise.allSettled([answer(session, b, no), answer(session, b, no)]);
  expect(session.all('settled').map(({ approvalId }) => approvalId)).toEqual([c.approvalId, b.approvalId]);
  await answer(session, a, allow);
  await session.event('turn-ended');
  const results = model.requests.at(-1).results.join();
  expect(results.match(/(first|second|third) secret|Not the second/g).toSorted()).toEqual([
    'Not the second',
    'first secret',
    'third secret',
  ]);
});

test('an answer in the terminal wins, a late one changes nothing, and an interrupt answers nothing', async () => {
  const { session, directory, has } = await claude(manual);
  const terminal = await session.attach();
  // A dialog ignores keys in its first moments, so this presses until it is taken.
  const press = async (key, taken) => {
    await session.until(() => terminal.screen().includes('Do you want to'));
    await session.until(() => taken() || void terminal.type(key));
  };

  const yes = await ask(session, '@ASK touch one && until [ -e go ]; do sleep 0.1; done');
  await press('\r', () => has('one'));
  await expect(session.keeper.answer(yes.approvalId, { decision: 'deny' })).rejects.toThrow(
    /no longer asking/,
  );
  expect((await settlement(session, yes)).by).toBe('terminal');
  await session.after(() => fs.writeFileSync(path.join(directory, 'go'), ''), 'turn-ended');

  const no = await ask(session, '@ASK touch two');
  await session.until(() => terminal.screen().includes('Do you want to'));
  const turn = await session.after(() => terminal.type('\x1b'), 'turn-ended');
  expect([(await settlement(session, no)).by, turn.outcome.state]).toEqual(['terminal', 'interrupted']);

  const dropped = await ask(session, '@ASK touch three');
  await session.until(() => terminal.screen().includes('Do you want to'));
  await session.keeper.interrupt();
  expect((await settlement(session, dropped)).by).toBe('nobody');
  expect(['two', 'three'].filter(has)).toEqual([]);
});

test('when both sides answer at once, the one on record is the one that took effect', async () => {
  const { session, has } = await claude(manual);
  const terminal = await session.attach();
  const deny = { decision: 'deny' };

  for (const [name, key] of [
    ['browsed', '\x1b[A'],
    ['raced', '\r'],
  ]) {
    const asked = await ask(session, `@ASK touch ${name}`);
    await session.until(() => terminal.screen().includes('Do you want to'));
    terminal.type('\x1b[B');
    await session.until(() => terminal.screen().includes('❯ 2.'));
    await session.after(async () => {
      terminal.type(key);
      await Promise.allSettled([session.keeper.answer(asked.approvalId, deny)]);
    }, 'turn-ended');
    expect((await settlement(session, asked)).by).toBe(has(name) ? 'terminal' : 'devam');
  }
  expect(has('browsed')).toBe(false);
});
