import { expect, onTestFinished, test } from 'vitest';
import { loadWorld, World } from '../../../scripts/world';
import { limits } from '../../../src/model/limits';
import { connectInProcess } from '../../../src/work/handlers';
import { scratch } from '../../support/scratch';

const run = (at, more = {}) => ({ agent: 'codex', at, prompts: ['go'], answer: 'Went well.', ...more });

/** Thursday, ten in the morning in Istanbul. Tasks are numbered in the order given. */
async function world(tasks, caller = {}) {
  const described = tasks.map((task) => ({ key: task.title, project: 'shop', ...task }));
  const now = '2026-03-12T10:00:00+03:00';
  const { work } = await loadWorld(
    World.parse({ now, timeZone: 'Europe/Istanbul', tasks: described }),
    scratch(),
  );
  onTestFinished(() => work.close());
  const devam = connectInProcess(work, {
    channel: 'cli',
    trusted: true,
    timeZone: 'Europe/Istanbul',
    ...caller,
  });
  return { work, devam, say: (text) => devam.call('words.say', { id: 'said', text }) };
}

const week = [
  { title: 'Invoices', status: 'done', runs: [run('2026-03-11T00:30:00+03:00', { files: ['invoice.ts'] })] },
  { title: 'Search', project: 'blog', runs: [run('2026-03-11T23:30:00+03:00', { agent: 'claude' })] },
  { title: 'Build', runs: [run('2026-03-11T12:00:00+03:00', { outcome: 'failed' })] },
  { title: 'Footer', runs: [run('2026-03-12T00:30:00+03:00')] },
  { title: 'Old cache', runs: [run('2026-03-03T12:00:00+03:00')] },
];

test("a period is recalled across projects, by the person's own calendar, in the language of the question", async () => {
  const { say } = await world(week);
  const { recall } = await say('what happened yesterday?');
  expect(recall.heading).toMatch(/Wednesday,? 11 March 2026/);
  expect(recall.sections.map(({ heading, items }) => [heading, ...items.map(({ task }) => task)])).toEqual([
    ['Done', 1],
    ['In progress', 2],
    ['Blocked', 3],
  ]);
  expect(recall.text).toContain('In progress\n- #2 Search (blog, Claude Code): Went well.');
  expect((await say('geçen hafta ne yaptık?')).recall.text).toMatch(/Mart 2026[^]*Sürenler\n- #5 Old cache/);
  expect((await say('standup')).recall.text).toContain('#4 Footer');
});

test('the same day is other hours in another time zone', async () => {
  const { say } = await world(week, { timeZone: 'UTC' });
  const { text } = (await say('what happened yesterday?')).recall;
  expect([text.includes('#1 Invoices'), text.includes('#4 Footer')]).toEqual([false, true]);
});

test('tasks that are done, or quiet for a week, fold into History, in stable pages', async () => {
  const { devam } = await world(week);
  const numbers = async (part, more) =>
    (await devam.call('task.list', { part, ...more })).map(({ number }) => number);
  expect(await numbers('current')).toEqual([4, 3, 2]);
  expect(await numbers('history')).toEqual([5, 1]);
  expect(await numbers('all', { offset: 2, limit: 2 })).toEqual([3, 2]);
  expect(
    (await devam.call('overview', {})).needsYou.map(({ number, need }) => `${number} ${need.kind}`),
  ).toEqual(['3 failed', '5 unread', '2 unread', '4 unread']);
});

test('browsing and recall leave the focus where it is', async () => {
  const { devam, say } = await world(week);
  const focus = async () => (await devam.call('overview', {})).focus.task.number;
  const before = await focus();
  expect(await say('what happened with the search task?')).toMatchObject({ action: 'recall', task: 2 });
  await devam.call('task.show', { task: 3 });
  await devam.call('changes.list', { task: 1, look: true });
  expect(await focus()).toBe(before);
});

test('a task is found by its prompts, its files and its last answer', async () => {
  const at = '2026-03-11T12:00:00+03:00';
  const { say } = await world([
    { title: 'Reminders', runs: [run(at, { answer: 'They go out through Twilio.' })] },
    { title: 'Backups', runs: [run(at, { prompts: ['use restic'] })] },
    { title: 'Prices', runs: [run(at, { files: ['src/vat.ts'] })] },
  ]);
  for (const [index, word] of ['twilio', 'restic', 'vat.ts'].entries())
    expect(await say(`what happened with the ${word} task?`)).toMatchObject({ task: index + 1 });
});

test('from afar, a bare instruction to a focus that has been quiet for hours is confirmed first', async () => {
  const { work, devam } = await world([week[3]], { channel: 'telegram' });
  const read = (client, more) => client.call('words.read', { text: 'make the button green', ...more });
  expect(await read(devam)).toMatchObject({
    question: 'Still #1?',
    choices: [{ intent: { action: 'continue', task: 1 } }, {}],
  });
  expect((await read(devam, { task: 1 })).question).toBeUndefined();
  expect((await read(connectInProcess(work, { channel: 'editor', trusted: true }))).question).toBeUndefined();
});

test('from afar, nothing reaches an agent whose state is unknown', async () => {
  const { devam } = await world(
    [{ title: 'By hand', runs: [run('2026-03-12T09:00:00+03:00', { agent: 'shell' })] }],
    {
      channel: 'web',
    },
  );
  await expect(devam.call('run.continue', { id: 'a', task: 1, text: 'ls' })).rejects.toMatchObject({
    code: 'refused',
  });
  expect((await devam.call('task.show', { task: 1 })).runs[0].messages).toEqual([]);
});

test('a brief stays within its bound whatever the record holds, and keeps the latest', async () => {
  const long = (word) => `${word}\n`.repeat(20_000);
  const files = Array.from({ length: 300 }, (_, at) => `${'deep/'.repeat(30)}${at}.ts`);
  const runs = Array.from({ length: 12 }, (_, at) =>
    run(new Date(Date.UTC(2026, 2, 1 + at)).toISOString(), {
      prompts: [long('ask')],
      answer: long(`answer-${at}`),
      files,
    }),
  );
  const { devam } = await world([{ title: 'Large', goal: long('goal'), runs }]);
  const { project } = await devam.call('task.summary', { task: 1 });
  await devam.call('task.notes', { task: 1, notes: 'Keep the API. '.repeat(1000) });
  await devam.call('project.notes', { project: project.id, notes: 'Use pnpm. '.repeat(1000) });

  const brief = await devam.call('task.brief', { task: 1 });
  expect(brief.length).toBeLessThanOrEqual(limits.briefLength);
  expect(brief).toMatch(/such as "goal"[^]*Use pnpm\.[^]*Keep the API\.[^]*> answer-11[^]*Left out/);
});
