import { expect, test } from 'vitest';
import { attach } from '../../support/keeper';
import { everydayMessages, longAnswer, settledInPassing, writeTurns } from '../../support/long-task';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';

const tool = (name, input) => `@TOOL ${name} ${JSON.stringify(input)}`;

test('what a long task settled reaches the model once after a compaction, /clear, a lost transcript and a hand-off', async () => {
  const settings = { claude: { arguments: ['--allowedTools', 'Bash', 'TaskCreate'] } };
  const owner = await openOwner({
    realAgents: true,
    settings,
    files: { Makefile: 'test:\n\t@echo 2 failed; false\n' },
  });
  const { model } = owner;
  const sent = () => model.requests.at(-1).whole;
  const missing = () => settledInPassing.map(([, part]) => part).filter((part) => !sent().includes(part));
  const briefs = () => sent().split('The brief below').length - 1;
  const lineOf = async (kind) =>
    (await owner.call('memory.read', { task })).lines.find((line) => line.kind === kind);

  const steps = ['Cart', 'Tax'].map((subject) => tool('TaskCreate', { subject, description: subject }));
  const task = await owner.begin(['build the shop', '', ...steps, '@RUN make test'].join('\n'));
  await owner.settled(task);
  expect(await lineOf('check')).toMatchObject({
    passed: false,
    text: expect.stringMatching(/^make test\n[^]*2 failed/),
  });
  const prompts = [...settledInPassing.map(([message]) => message), ...everydayMessages(300)];
  writeTurns(
    await owner.work.projects.task(task),
    prompts.map((prompt, at) => ({ prompt, answer: longAnswer(at) })),
  );

  await owner.call('run.stop', { task });
  await owner.turn(task, tool('TaskUpdate', { taskId: '1', status: 'completed' }));
  expect((await lineOf('steps')).steps).toEqual([
    { text: 'Cart', state: 'done' },
    { text: 'Tax', state: 'todo' },
  ]);
  expect(briefs()).toBe(0);

  model.when(
    'CRITICAL: Respond with TEXT ONLY',
    '@SAY <analysis>Hmm.</analysis><summary>We built a shop.</summary>',
  );
  await owner.turn(task, 'a long job\n\n@RUN true @BIG 990000 @RUN true');
  expect([missing(), briefs()]).toEqual([[], 1]);
  expect(sent()).toContain('part 3 of 3');
  expect((await lineOf('summary')).text).toBe('We built a shop.');
  await owner.turn(task, 'and the footer');
  expect(briefs()).toBe(1);

  const terminal = await attach((await owner.call('run.terminal', { task })).address);
  const enter = async (text) => {
    terminal.type(text);
    await until(() => terminal.screen().includes(`❯\u00a0${text}`));
    terminal.type('\r');
  };
  await enter('/compact');
  await until(() => terminal.screen().includes('Compacted'));
  await enter('typed by hand');
  await until(() => model.prompts().at(-1) === 'typed by hand');
  expect([missing(), briefs()]).toEqual([[], 1]);

  await owner.settled(task);
  await enter('/clear');
  await until(async () => (await owner.settled(task)).runs[0].sessions.length === 2);
  await owner.turn(task, 'start afresh');
  expect([missing(), briefs()]).toEqual([[], 1]);

  await owner.call('run.stop', { task });
  model.forget();
  await owner.turn(task, 'carry on');
  expect([missing(), briefs()]).toEqual([[], 1]);

  await owner.call('run.follow', { task, relation: 'handoff', agent: 'codex' });
  await owner.settled(task);
  expect([model.requests.at(-1).agent, missing()]).toEqual(['codex', []]);
});
