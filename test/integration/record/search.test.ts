import fc from 'fast-check';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { openRecord } from '../../support/record';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';
import { git, repository } from '../../support/scratch';

const marked = ({ text, matches }) => matches.map(([start, end]) => text.slice(start, end));

test('every kind of text is found, at its run and turn, with the matches marked', async () => {
  const record = await openRecord();
  const task = await record.task('Shipping page', [
    { prompt: 'Kargo ücreti İSTANBUL için yanlış', answer: 'Looked.' },
    {
      prompt: 'go on',
      answer: `${'filler '.repeat(5000)}the\n\tparseLoginForm \u001b[31m call 日本語のテスト`,
    },
    { prompt: 'and save', files: { 'src/tariff/zones.ts': [undefined, 'a'] } },
  ]);
  await record.call('task.rename', { task, title: 'Delivery' });
  await record.call('task.rename', { task, title: 'Postage' });
  await record.call('task.notes', { task, notes: 'Ask the courier' });
  await record.call('findings.add', { task, text: 'Rounding is off' });

  for (const [query, place, words] of [
    ['ucreti', { in: 'prompt', run: 1, turn: 1 }, ['ücreti']],
    ['ıstanbul ÜCR', { in: 'prompt', run: 1, turn: 1 }, ['ücreti', 'İSTANBUL']],
    ['u\u0308creti', { in: 'prompt' }, ['ücreti']],
    ['login', { in: 'answer', run: 1, turn: 2 }, ['LoginForm']],
    ['本語', { in: 'answer', turn: 2 }, ['本', '語']],
    ['tariff/zones.ts', { in: 'path', run: 1, turn: 3 }, ['tariff', 'zones', 'ts']],
    ['rounding', { in: 'finding', run: 1 }, ['Rounding']],
    ['courier', { in: 'notes' }, ['courier']],
    ['delivery', { in: 'title', title: 'Postage' }, ['Delivery']],
    ['kargo courier', { in: 'prompt' }, ['Kargo']],
  ]) {
    const hits = await record.call('search.text', { query });
    expect(hits, query).toMatchObject([{ task, ...place }]);
    expect(marked(hits[0].snippet), query).toEqual(words);
    expect(hits[0].snippet.text).toMatch(/^[^\p{Cc}]{1,160}$/u);
  }
  expect(await record.call('search.text', { query: 'kargo zeppelin' })).toEqual([]);
});

test('a task is found by its number, ahead of those that only mention it', async () => {
  const record = await openRecord();
  const mentions = await record.task('Follow up on #2');
  const named = await record.task('Shipping', [{ prompt: 'x', answer: 'The tariff is wrong.' }]);
  const search = (query) => record.call('search.text', { query });
  for (const query of ['#2', ' 2 '])
    expect(await search(query)).toMatchObject([{ task: named }, { task: mentions }]);
  expect(await search('#2 tariff')).toMatchObject([{ task: named, in: 'answer', turn: 1 }]);
  expect(await search('#99')).toEqual([]);
});

test('a title ranks over a mention and a phrase over scattered words, across projects or in one', async () => {
  const record = await openRecord();
  const other = repository(undefined, path.join(record.root, 'blog'));
  const project = await record.addProject(other);
  const titled = await record.task('Cache timeout');
  const phrase = await record.task('One', [{ prompt: 'x', answer: 'a cache timeout' }]);
  const scattered = await record.task('Two', [
    { prompt: 'x', answer: 'cache' },
    { prompt: 'y', answer: 'timeout' },
  ]);
  const elsewhere = await record.task('Zebra timeouts', [], { directory: other });
  const found = async (input) => (await record.call('search.text', input)).map(({ task }) => task);

  expect(await found({ query: 'cache timeout' })).toEqual([titled, phrase, scattered]);
  expect(await found({ query: 'cache timeout', limit: 1 })).toEqual([titled]);
  expect(await found({ query: 'timeout' })).toContain(elsewhere);
  expect(await found({ query: 'timeout', project })).toEqual([elsewhere]);
});

test('the index follows edits, deletions and changes that name no task', async () => {
  const record = await openRecord();
  const found = async (query) => (await record.call('search.text', { query })).map(({ task }) => task);
  const task = await record.task('Alpha', [{ prompt: 'first' }]);
  for (let edit = 0; edit < 110; edit++) {
    await record.call('task.notes', { task, notes: `note${edit}x` });
    expect([await found(`note${edit}x`), await found(`note${edit - 1}x`)]).toEqual([[task], []]);
  }
  const held = await record.work.projects.task(task);
  held.project.commit(undefined, [put('task', { ...held.task, id: 'other', number: 50, title: 'Beta' })]);
  expect(await found('beta')).toEqual([50]);
  await record.call('task.delete', { task });
  expect(await found('alpha')).toEqual([50]);
  expect(await found('first')).toEqual([]);
});

test('any text is a query', async () => {
  const record = await openRecord();
  await record.task('a "quoted" NEAR(x) 100% e_f 🎉');
  const search = (query) => record.call('search.text', { query });
  for (const query of ['"quoted', 'NEAR(', '100%', '-e_f*', '🎉', 'a '.repeat(500_000)])
    expect(await search(query)).toHaveLength(1);
  for (const query of ['', '%', '\0', '\ud800', "'; DROP TABLE task"])
    expect(await search(query)).toEqual([]);
  const answers = async (query) => Array.isArray(await search(query));
  await fc.assert(fc.asyncProperty(fc.string({ unit: 'binary' }), answers), { seed: 1, numRuns: 50 });
});

test("a file's tasks are found through renames, from a worktree, and for a run in a subfolder", async () => {
  const record = await openRecord();
  const change = (files) => [{ prompt: 'edit', files }];
  const made = await record.task('Make', change({ 'src/old.ts': [undefined, 'a'] }));
  const renamed = await record.task('Rename', change({ 'src/new.ts': ['a', 'a', 'src/old.ts'] }));
  const reused = await record.task('Reuse the old name', change({ 'src/old.ts': [undefined, 'z'] }));
  const below = await record.task('Below');
  await record.run(below, change({ 'new.ts': [] }), {
    origin: 'outside',
    directory: path.join(record.repo, 'src'),
  });
  const worktree = path.join(record.root, 'side');
  git(record.repo, 'worktree', 'add', '--quiet', worktree);
  const found = async (...parts) =>
    (await record.call('search.file', { file: path.join(...parts) })).map(({ task }) => task);

  expect(await found(record.repo, 'src/new.ts')).toEqual([below, renamed, made]);
  expect(await found(worktree, 'src/new.ts')).toEqual([below, renamed, made]);
  expect(await found(record.repo, 'src/old.ts')).toEqual([reused, renamed, made]);
  expect(await found(record.repo, 'new.ts')).toEqual([]);
  expect(await found(record.root, 'outside.ts')).toEqual([]);
  await expect(found('src/new.ts')).rejects.toThrow('not an absolute path');
});

test('words are found by their stems, in both languages', async () => {
  const owner = await openOwner();
  const goals = [
    'Write the migration',
    'fatura şablonunu düzelt',
    'kitabı listeden çıkar',
    'The job runs twice',
    'Mighty data',
  ];
  for (const goal of goals) await owner.begin(goal, { start: false });
  for (const [query, task, word] of [
    ['migrating', 1, 'migration'],
    ['faturaları', 2, 'fatura'],
    ['şablonlar', 2, 'şablonunu'],
    ['kitap', 3, 'kitabı'],
    ['running', 4, 'runs'],
  ]) {
    const hits = await owner.call('search.text', { query });
    expect(
      hits.map((hit) => [hit.task, ...marked(hit.snippet)]),
      query,
    ).toEqual([[task, word]]);
  }
  expect(await owner.call('search.text', { query: 'database' })).toEqual([]);
});

test('answers, reasons for denying and memory are found, as corrected and until they are forgotten', async () => {
  const owner = await openOwner();
  const question = { question: 'Where?', options: [{ label: 'Frankfurt' }, { label: 'Dublin' }] };
  owner.model.when(
    'Add uploads',
    `@TOOL AskUserQuestion ${JSON.stringify({ questions: [question] })}\n@ASK rm -r old`,
  );
  const task = await owner.begin('Add uploads');
  for (const answer of [
    { decision: 'choose', choices: [['Frankfurt']] },
    { decision: 'deny', reason: 'Auditors still read those' },
  ]) {
    const { id } = await until(async () => (await owner.call('approval.list'))[0]);
    await owner.call('approval.answer', { approval: id, answer });
  }
  await owner.settled(task);
  const { line } = await owner.call('memory.remember', { task, text: 'The kiosk is on Node 18' });
  await owner.call('memory.remember', { task, forProject: true, text: 'Amounts are in kuruş' });
  const places = async (query) =>
    (await owner.call('search.text', { query })).map((hit) => [hit.task, hit.in]);

  for (const query of ['frankfurt', 'auditor', 'kiosk', 'kurus amounts'])
    expect(await places(query), query).toEqual([[task, 'memory']]);
  expect(await places('dublin')).toEqual([]);
  await owner.call('memory.amend', { line: line.id, text: 'The till is on Node 20' });
  expect([await places('kiosk'), await places('till')]).toEqual([[], [[task, 'memory']]]);
  await owner.call('memory.amend', { line: line.id, forgotten: true });
  expect(await places('till')).toEqual([]);
});
