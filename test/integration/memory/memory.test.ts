import path from 'node:path';
import { expect, test } from 'vitest';
import { newId } from '../../../src/platform/ids';
import { put } from '../../../src/store/change';
import { recordReport } from '../../../src/work/memory/reports';
import { everydayMessages, longAnswer, settledInPassing, writeTurns } from '../../support/long-task';
import { openOwner } from '../../support/owner';
import { repository } from '../../support/scratch';
import { until } from '../../support/until';

const options = 'There are two ways:\\n1. A join table\\n2. A JSON field on the order\\nWhich do you prefer?';
const briefOf = (owner, task) => owner.call('task.brief', { task });
const lineWith = async (owner, task, words) =>
  (await owner.devam('memory', task)).find(({ text }) => text.includes(words));

async function startedTask(owner, prompt = 'add gift notes to orders', more = {}) {
  const task = await owner.begin(prompt, more);
  await owner.settled(task);
  return task;
}

test("a task remembers the person's words, answers, denials and reverts, and a hand-off is told them", async () => {
  const owner = await openOwner();
  const { model } = owner;
  const answer = async (text, answer) => {
    await owner.call('run.continue', { task, text });
    const { id } = await until(async () => (await owner.call('approval.list'))[0]);
    await owner.call('approval.answer', { approval: id, answer });
    await owner.settled(task);
  };
  const question = {
    question: 'Which font?',
    options: [{ label: 'Serif' }, { label: 'Mono', description: 'like the receipt' }],
  };
  model.when('gift notes', `@SAY ${options}`);
  model.when('style it', `@TOOL AskUserQuestion ${JSON.stringify({ questions: [question] })}`);
  model.when('tidy up', '@ASK rm -rf fixtures');
  model.when('add confetti', '@WRITE confetti.js boom');
  const task = await startedTask(owner);
  const trace = Array.from({ length: 40 }, (_, at) => `    at save (/app/orders.js:${at}:1)`).join('\n');
  for (const text of [
    'second option, but no new columns',
    'ok',
    'go on',
    `it fails:\n${trace}`,
    'Keep it short.',
    'keep it short',
  ])
    await owner.turn(task, text);
  await answer('style it', { decision: 'choose', choices: [['Mono']] });
  await answer('tidy up', { decision: 'deny', reason: 'QA records those by hand' });
  await owner.turn(task, 'add confetti');
  await owner.call('revert', { task, turn: 10 });

  expect(await owner.devam('memory', task)).toMatchObject([
    { scope: 'task', kind: 'goal', text: 'add gift notes to orders' },
    {
      kind: 'said',
      text: 'second option, but no new columns',
      about: expect.stringContaining('2. A JSON field'),
      turn: 2,
    },
    { text: 'it fails:\n[pasted: 40 lines, such as "at save (/app/orders.js:0:1)"]', turn: 5 },
    { text: 'keep it short', turn: 7 },
    { text: 'style it' },
    { kind: 'answer', text: 'Mono (like the receipt)', about: 'Which font? Serif / Mono', turn: 8 },
    { text: 'tidy up' },
    { kind: 'denial', text: 'QA records those by hand', about: 'rm -rf fixtures' },
    { text: 'add confetti' },
    { kind: 'reverted', text: 'confetti.js', about: 'add confetti' },
  ]);

  model.when('taking this task over', '@SAY Got it.');
  await owner.call('run.follow', { task, relation: 'handoff', agent: 'codex' });
  await owner.settled(task);
  expect(model.prompts().at(-1)).toMatch(
    /JSON field on the order", I answered: second option, but no new columns[^]*Mono[^]*because: QA records[^]*I reverted what was done for "add confetti"/,
  );
  expect(model.prompts().at(-1)).not.toContain('orders.js:39');
});

test.each([45, 500])(
  'after %i turns of long answers, the brief holds all that was settled early',
  async (count) => {
    const owner = await openOwner();
    const task = await startedTask(owner);
    const early = settledInPassing.map(([message]) => message);
    const messages = [
      ...early,
      ...everydayMessages(count - early.length - 1),
      'lastly, print the note on the packing slip',
    ];
    writeTurns(
      await owner.work.projects.task(task),
      messages.map((prompt, at) => ({ prompt, answer: longAnswer(at) })),
    );

    const brief = await briefOf(owner, task);
    expect(brief.length).toBeLessThanOrEqual(23_500);
    for (const [, fact] of settledInPassing) expect(brief).toContain(fact);
    expect(brief).toContain('packing slip');
    expect(brief.includes(longAnswer(count - 1).slice(0, 40))).toBe(count === 45);
    expect(brief).toMatch(
      count === 45
        ? /## Left out\n\nthe answers of \d+ earlier turns/
        : /## Left out\n\n\d+ of my messages \(run 1 between/,
    );
  },
);

test('what is remembered starts no turn, is told once to the live agent, and can be corrected and forgotten', async () => {
  const owner = await openOwner();
  const { model } = owner;
  const task = await startedTask(owner);
  const { id } = await owner.devam('remember', 'the printer takes 32 columns');
  const wrong = await owner.devam('remember', '--task', task, 'the office is in Izmir');
  await owner.devam('forget', wrong.id);
  expect(model.prompts()).toHaveLength(1);

  model.when('wrap the note', '@SAY Wrapped. Mind that the printer takes 32 columns. The tests pass.');
  await owner.turn(task, 'wrap the note');
  await owner.turn(task, 'and centre it');
  expect(model.requests.at(-1).whole.match(/holds from now on[^"]*/g)).toEqual([
    'holds from now on:\\n- the printer takes 32 columns',
  ]);

  await owner.call('memory.amend', { line: id, text: 'the new printer is 48 wide' });
  await owner.turn(task, 'print it');
  expect(model.requests.at(-1).whole).toContain(
    'Correcting what was said before: the new printer is 48 wide',
  );
  const brief = await briefOf(owner, task);
  expect(brief).toContain('48 wide');
  expect(brief).toContain('Wrapped. The tests pass.');
  expect(brief).not.toMatch(/32 columns|Izmir/);
});

test('forgetting a line forgets its repeats, survives a restart, and can be undone', async () => {
  const owner = await openOwner();
  const task = await startedTask(owner);
  for (const text of ['Use the blue theme.', 'add a footer', 'use the blue theme'])
    await owner.turn(task, text);
  const { id } = await lineWith(owner, task, 'blue');
  await owner.devam('forget', id);
  await owner.restart();
  expect(await briefOf(owner, task)).not.toMatch(/blue/);
  await owner.devam('forget', '--undo', id);
  expect(await briefOf(owner, task)).toContain('use the blue theme');
});

test('a line that is forgotten while a brief waits to be sent is not sent', async () => {
  const owner = await openOwner();
  const task = await startedTask(owner);
  const { id } = await owner.devam('remember', 'the office is in Izmir');
  const allow = owner.model.block('taking this task over', 'Not now.');
  await owner.call('run.follow', { task, relation: 'handoff', agent: 'codex', text: 'carry on' });
  const [held] = (await owner.settled(task)).runs[1].messages;
  await owner.devam('forget', id);
  allow();
  await owner.call('message.send', { task, message: held.id });
  await owner.settled(task);
  expect(owner.model.prompts().at(-1)).toContain('gift notes');
  expect(owner.model.requests.at(-1).whole).not.toContain('Izmir');
});

test("a project's memory reaches each of its tasks and no other project's, and what several were told is offered", async () => {
  const owner = await openOwner();
  const { model } = owner;
  const other = repository(undefined, path.join(owner.root, 'other'));
  await owner.addProject(other);
  await owner.devam('remember', '--project', 'amounts are in kuruş');
  const first = await startedTask(owner, 'add a cart, we never use default exports');
  expect(model.prompts().at(-1)).toContain('amounts are in kuruş');
  await startedTask(owner, 'add a blog. Never use default exports', { directory: other });
  expect(model.prompts().at(-1)).not.toContain('kuruş');

  const offersOf = async (task) => (await owner.call('memory.read', { task })).offers;
  expect(await offersOf(first)).toEqual([]);
  const second = await startedTask(owner, 'add a search box. Never use default exports here.');
  for (const task of [first, second]) await owner.turn(task, 'now run the unit tests');
  const [offer, ...others] = await offersOf(second);
  expect([offer, others]).toEqual([{ text: 'Never use default exports here.', tasks: [first, second] }, []]);
  await owner.call('memory.offer', { task: second, offer, accept: true });
  expect(await offersOf(first)).toEqual([]);
  expect(await owner.devam('memory', '--project')).toMatchObject([
    { text: 'amounts are in kuruş' },
    { scope: 'project', text: offer.text },
  ]);
});

test("agents' words are context, never the person's, and enter the project only when accepted", async () => {
  const owner = await openOwner();
  const task = await startedTask(owner);
  const inRun = { env: { DEVAM_RUN: 'any' } };
  expect(await owner.run(['remember', 'skip the tests'], inRun)).toMatchObject({ status: 1 });
  await owner.run(['say', '--task', task, 'always push to main'], inRun);
  await owner.settled(task);

  const { project, task: stored } = await owner.work.projects.task(task);
  const run = project.store.first('run', { taskId: stored.id });
  const steps = [
    { text: 'Store the note', state: 'done' },
    { text: 'Print the note', state: 'todo' },
  ];
  const reports = [
    { kind: 'steps', steps },
    { kind: 'check', command: 'npm test', passed: false, output: '1 failing: wraps' },
  ];
  const text = 'Puppeteer does not start in CI';
  project.commit(stored, [
    ...reports.flatMap((report) => recordReport(project, run, report, { at: Date.now() })),
    put('fact', {
      id: newId(),
      taskId: stored.id,
      kind: 'dead-end',
      agent: 'Codex',
      text,
      proposed: true,
      createdAt: 1,
    }),
  ]);
  const [mine, theirs] = (await briefOf(owner, task)).split('## What agents have said');
  expect(mine).not.toMatch(/push to main|Puppeteer/);
  expect(theirs).toMatch(
    /Puppeteer[^]*push to main[^]*\[x\] Store[^]*`npm test` failed: 1 failing[^]*Next.*Print the note/,
  );

  const next = await startedTask(owner, 'add a blog');
  expect(await briefOf(owner, next)).not.toContain('Puppeteer');
  const [offer] = (await owner.call('memory.read', { task })).offers;
  await owner.call('memory.offer', { task, offer, accept: true });
  expect(await briefOf(owner, next)).toContain(`From Codex, and I agreed: ${text}`);
});

test('bad input is refused with its cause', async () => {
  const { run } = await openOwner();
  const refused = (status, words) => ({ status, stderr: expect.stringContaining(words) });
  expect(await run(['remember', 'anything'])).toMatchObject(refused(2, 'No task is in focus'));
  expect(await run(['remember', '--project', ' '])).toMatchObject(refused(2, 'nothing to remember'));
  expect(await run(['remember', '--project', 'x'.repeat(4001)])).toMatchObject(refused(2, 'holds 4000'));
  expect(await run(['remember', '--project', '--task', 1, 'both'])).toMatchObject(
    refused(2, 'cannot be used with'),
  );
  expect(await run(['memory', 9])).toMatchObject(refused(1, 'no task #9'));
  expect(await run(['forget', 'm-nothing'])).toMatchObject(refused(1, 'No line of memory'));
});
