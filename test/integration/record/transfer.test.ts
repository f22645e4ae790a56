import MarkdownIt from 'markdown-it';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { openOwner } from '../../support/owner';
import { openRecord } from '../../support/record';
import { repository, root } from '../../support/scratch';

const fixture = path.join(root, 'test/fixtures/exports/format-1.json');
const tokens = (input, costUsd = undefined) => ({ input, cached: 1, output: 10, costUsd });

async function restoreText(record, text) {
  const file = path.join(record.root, 'export.json');
  fs.writeFileSync(file, text);
  return record.call('project.restore', { file, folder: record.repo });
}

async function exportOf(record, project = record.project) {
  const file = path.join(record.root, 'out.json');
  return { file, ...(await record.call('export.file', { what: { of: 'project', project }, file })) };
}

test("usage is summed over the caller's days and across projects, with a cost only where one was reported", async () => {
  const record = await openRecord();
  const other = repository(undefined, path.join(record.root, 'blog'));
  const project = await record.addProject(other);
  await record.task('Morning', [{ prompt: 'a', usage: tokens(100, 0.5) }, { prompt: 'b' }]);
  record.now = Date.parse('2026-03-10T22:00:00Z');
  await record.task('Night', [{ prompt: 'c', usage: tokens(700) }], { directory: other, agent: 'codex' });

  expect(await record.call('usage.report')).toMatchObject({
    total: { turns: 3, reported: 2, priced: 1, usage: { input: 800, cached: 2, output: 20, costUsd: 0.5 } },
    days: [{ day: '2026-03-10' }],
    projects: [{ name: 'blog' }, { name: 'shop' }],
    agents: [{ name: 'Codex', priced: 0 }, { name: 'Claude Code' }],
    tasks: [{ task: 2 }, { task: 1 }],
  });
  const day = { from: '2026-03-11', to: '2026-03-11' };
  expect((await record.call('usage.report', day)).total).toEqual({ turns: 0, reported: 0, priced: 0 });
  const istanbul = await record.call('usage.report', day, { timeZone: 'Europe/Istanbul' });
  expect(istanbul.total.usage).toEqual(tokens(700));
  expect((await record.call('usage.report', { task: 1 })).total.turns).toBe(2);
  expect((await record.call('usage.report', { project })).total.turns).toBe(1);
  await expect(record.call('usage.report', { ...day, to: '2026-03-01' })).rejects.toThrow('after its end');
});

test("Markdown keeps agents' text as text, and a period holds only its own turns", async () => {
  const record = await openRecord();
  const tricky = '<img src=x> ![a](http://localhost/a) http://localhost/b';
  const files = { 'a`<b>.md': [undefined, 'x'] };
  await record.task(tricky, [{ prompt: 'early', answer: `\`\`\`\n${tricky}\n# Heading\u001b[2J`, files }]);
  await record.task('Quiet since');
  record.now += 24 * 3600_000;
  await record.turns(1, 1, [{ prompt: 'late' }]);

  const markdown = await record.call('export.text', { what: { of: 'task', task: 1 } });
  const html = new MarkdownIt({ html: true, linkify: true }).render(markdown);
  expect(html).not.toMatch(/<img|<a |<b>|<h1>Heading|\p{Cc}\[/u);
  expect(html).toContain('<h1>#1 &lt;img src=x&gt; ![a](http://localhost/a) http://localhost/b</h1>');
  expect(html).toContain('<code>a`&lt;b&gt;.md</code>');

  const period = { of: 'period', from: '2026-03-11' };
  const text = await record.call('export.text', { what: period });
  expect([/late/, /early/, /Quiet/].map((words) => words.test(text))).toEqual([true, false, false]);
  const data = JSON.parse(await record.call('export.text', { what: { ...period, format: 'json' } }));
  expect(data).toMatchObject([{ number: 1, runs: [{ turns: [{ number: 2 }] }] }]);
});

test('a project restores whole in another home, with nothing live or trusted, and only once', async () => {
  const here = await openRecord();
  const files = {
    'a.txt': ['one\r\n', 'two\r\n'],
    'b.bin': [undefined, Buffer.from([0, 255, 128]).toString('latin1').repeat(200_000)],
  };
  await here.task('Ücret \ud800\u2028 "x" \\', [{ prompt: 'go', answer: 'ok', usage: tokens(5), files }]);
  const worktree = {
    directory: path.join(here.home.worktrees, 'w'),
    worktree: { branch: 'devam/1-2', base: 'main' },
  };
  await here.run(1, [{ prompt: 'in a worktree' }], worktree);
  await here.run(1, [{ prompt: 'below', files: { '../a.txt': [] } }], {
    directory: path.join(here.repo, 'src'),
  });
  await here.call('project.notes', { project: here.project, notes: 'Use tabs' });
  await here.task('Live', [{ prompt: 'working', running: true }]);
  const { project, task } = await here.work.projects.task(2);
  project.commit(task, [
    put('message', { ...project.store.first('message', { taskId: task.id }), id: 'q', state: 'queued' }),
  ]);
  const { file, tasks, warnings } = await exportOf(here);
  expect([tasks, warnings]).toEqual([2, []]);

  const there = await openRecord({ registered: false });
  const restore = () => there.call('project.restore', { file, folder: there.repo });
  expect(await restore()).toMatchObject({
    added: 2,
    renumbered: [],
    warnings: [],
    project: { trusted: false },
  });
  await there.restart();
  const [was, is] = [await here.show(1), await there.show(1)];
  const placeless = ({ runs, ...rest }) => ({
    ...rest,
    project: undefined,
    runs: runs.map((run) => ({ ...run, directory: '' })),
  });
  expect(placeless(is)).toEqual(placeless(was));
  expect(is.runs.map(({ directory }) => path.dirname(directory))).toEqual([
    there.root,
    there.home.worktrees,
    there.repo,
  ]);
  const patch = async (record) =>
    (await record.call('changes.patch', { task: 1, run: 1, scope: { of: 'run', run: 1 } })).patch;
  expect(await patch(there)).toBe(await patch(here));
  expect((await there.show(2)).runs).toMatchObject([
    { standing: 'stopped', queued: 0, turns: [{ state: 'interrupted' }], sessions: [{ state: 'stopped' }] },
  ]);
  await expect(there.call('run.continue', { task: 2 })).rejects.toMatchObject({ code: 'untrusted' });

  const before = await there.everything();
  expect(await restore()).toMatchObject({ added: 0, present: 2 });
  expect(await there.everything()).toEqual(before);
  expect(await there.task('Next')).toBe(3);
});

test('memory is restored with its pins and corrections, and what was forgotten stays so', async () => {
  const [here, there] = [await openOwner(), await openOwner()];
  const task = await here.begin('add a cart');
  await here.turn(task, 'the kiosk is on Node 18');
  await here.turn(task, 'the password is hunter2');
  await here.call('memory.remember', { task, text: 'Prices are in kuruş' });
  await here.call('memory.remember', { task, forProject: true, text: 'Never add lodash' });
  const linesOf = async (owner) => (await owner.call('memory.read', { task })).lines;
  const amend = async (owner, words, how) =>
    owner.call('memory.amend', {
      line: (await linesOf(owner)).find(({ text }) => text.includes(words)).id,
      ...how,
    });
  await amend(here, 'hunter2', { forgotten: true });
  await amend(here, 'kiosk', { text: 'The kiosk is on Node 20', pinned: true });

  const { file } = await exportOf(here);
  const restore = () => there.call('project.restore', { file, folder: there.repo });
  await restore();
  expect(await linesOf(there)).toEqual(await linesOf(here));
  expect(await linesOf(there)).toMatchObject([
    { scope: 'project', text: 'Never add lodash' },
    { kind: 'goal' },
    { text: 'The kiosk is on Node 20', pinned: true },
    { text: 'Prices are in kuruş' },
  ]);
  await amend(there, 'lodash', { forgotten: true });
  await restore();
  expect(await there.call('task.brief', { task })).not.toMatch(/lodash|hunter2/);
});

test('taken numbers are replaced and reported, and a conversation stays with the run that has it', async () => {
  const record = await openRecord();
  await record.task('Kept', [{ prompt: 'go' }]);
  await record.task('Merged away');
  await record.call('tidy.merge', { task: 2, into: 1 });
  await record.call('task.find', { words: 'kept' });
  const { file } = await exportOf(record);
  const folder = repository(undefined, path.join(record.root, 'copy'));
  const { renumbered } = await record.call('project.restore', { file, folder });

  expect(renumbered).toEqual([
    { from: 1, to: 3 },
    { from: 2, to: 4 },
  ]);
  expect((await record.show(4)).title).toBe('Merged into #3');
  expect((await record.show(3)).runs[0].sessions[0].providerId).toBeUndefined();
  expect((await record.call('task.find', { words: 'kept' })).map(({ number }) => number)).toContain(3);
});

test('contents that were already lost are reported on both sides', async () => {
  const here = await openRecord();
  await here.task('Lost', [{ prompt: 'go', files: { a: [undefined, 'a'] } }]);
  fs.rmSync(here.home.contents(here.project), { recursive: true });
  const { file, warnings } = await exportOf(here);
  const there = await openRecord();
  const restored = await there.call('project.restore', { file, folder: there.repo });
  expect([...warnings, ...restored.warnings]).toEqual(
    Array(2).fill(expect.stringContaining('lacks 1 saved file version')),
  );
});

test('format 1 restores the same however an editor saved it', async () => {
  const text = fs.readFileSync(fixture, 'utf8');
  const data = JSON.parse(text);
  const sorted = Object.fromEntries(Object.entries(data).sort());
  const windows = `\ufeff${JSON.stringify(sorted, undefined, '\t').replaceAll('\n', '\r\n')}`;
  for (const saved of [
    text,
    windows,
    Buffer.from(windows, 'utf16le'),
    Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  ]) {
    const record = await openRecord({ registered: false });
    const { project } = await restoreText(record, saved);
    const again = JSON.parse(fs.readFileSync((await exportOf(record, project.id)).file, 'utf8'));
    expect(again).toMatchObject({ tasks: data.tasks, contents: data.contents, project: data.project });
  }
});

test('a wrong export is refused whole, with the cause', async () => {
  const record = await openRecord({ registered: false });
  fs.symlinkSync(record.root, path.join(record.repo, 'link'), 'junction');
  const text = fs.readFileSync(fixture, 'utf8');
  const edited = (edit) => {
    const data = JSON.parse(text);
    edit(data, data.tasks[0]);
    return JSON.stringify(data);
  };
  for (const [saved, cause] of [
    ['', 'is cut short'],
    [text.slice(0, -30), 'is cut short'],
    [text + text, 'not one well-formed JSON object'],
    ['# Notes', 'not one well-formed JSON object'],
    [Buffer.from(text, 'latin1'), 'not valid UTF-8'],
    ['{"version":1}', 'not a project export'],
    [edited((data) => Object.assign(data, { version: 3, tasks: [7] })), 'format 3'],
    [edited((data) => delete data.version), 'its version'],
    [edited((data) => (data.contents[0].base64 = 'AAAA')), 'does not match its hash'],
    [edited((data) => data.contents.pop()), 'which the file lacks'],
    [edited((data, task) => data.tasks.push(task)), 'repeats the id'],
    [edited((_data, task) => (task.turns[0].state = 'odd')), 'turns.0.state'],
    [edited((_data, task) => (task.turns[0].runId = 'other')), 'runId is not in the task'],
    [edited((_data, task) => (task.files[0].path = '../x')), 'not inside the project'],
    [edited((_data, task) => (task.files[0].renamedFrom = '.git/config')), 'not inside the project'],
    [edited((_data, task) => (task.runs[0].directory = 'a/../..')), 'not inside the project'],
    [edited((_data, task) => (task.runs[0].directory = 'link')), 'not inside the project'],
    [
      edited((_data, task) => (task.runs[0].worktree = { branch: 'main', base: 'main' })),
      "not one of Devam's branches",
    ],
  ])
    await expect(restoreText(record, saved), cause).rejects.toThrow(cause);
  expect(record.work.projects.catalog.projects()).toEqual([]);
});

test('only the person at their desk may name a file, and a failed export leaves the old one', async () => {
  const record = await openRecord();
  const file = path.join(record.root, 'kept.json');
  fs.writeFileSync(file, 'kept');
  const input = { what: { of: 'project', project: record.project }, file, folder: record.repo };
  for (const caller of [
    { channel: 'web' },
    { channel: 'telegram' },
    { channel: 'mcp' },
    { insideRun: true },
  ]) {
    for (const name of ['export.file', 'project.restore'])
      await expect(record.call(name, input, caller)).rejects.toMatchObject({ code: 'refused' });
  }
  await expect(record.call('export.file', { what: { of: 'task', task: 9 }, file })).rejects.toThrow(
    'no task #9',
  );
  await expect(record.call('export.file', { ...input, file: record.repo })).rejects.toThrow(
    'not a regular file',
  );
  expect(fs.readdirSync(record.root).sort()).toEqual(['home', 'kept.json', 'shop']);
  expect(fs.readFileSync(file, 'utf8')).toBe('kept');
});
