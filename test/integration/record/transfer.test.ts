import MarkdownIt from 'markdown-it';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { exchange, keep, lines } from '../../support/history/past';
import { openOwner } from '../../support/owner';
import { repository, root } from '../../support/scratch';
import { until } from '../../support/until';

const fixture = path.join(root, 'test/fixtures/exports/format-1.json');

const moveClockTo = ({ clock }, time) => clock.advance(Date.parse(time) - clock.now());

/** Runs a new task's first turn to its end. */
const finished = async (owner, prompt, options = {}) => owner.settled(await owner.begin(prompt, options));

/** Changes what the scripted agent cannot be made to report. */
async function edit(owner, number, kind, fields) {
  const { project, task } = await owner.work.projects.task(number);
  project.commit(task, [put(kind, { ...project.store.first(kind, { taskId: task.id }), ...fields })]);
}

async function restoreText(owner, text) {
  const file = path.join(owner.root, 'export.json');
  fs.writeFileSync(file, text);
  return owner.call('project.restore', { file, folder: owner.repo });
}

async function exportOf(owner, project = owner.project) {
  const file = path.join(owner.root, 'out.json');
  return { file, ...(await owner.call('export.file', { what: { of: 'project', project }, file })) };
}

test("usage is summed over the caller's days and across projects, with a cost only where one was reported", async () => {
  const owner = await openOwner();
  const other = repository(undefined, path.join(owner.root, 'blog'));
  const project = await owner.addProject(other);
  moveClockTo(owner, '2100-03-10T09:00:00Z');
  await finished(owner, 'Morning');
  await edit(owner, 1, 'turn', { usage: { input: 5, cached: 1, output: 2, costUsd: 0.5 } });
  await owner.turn(1, '@FAIL 400');
  moveClockTo(owner, '2100-03-10T22:00:00Z');
  await finished(owner, 'Night', { directory: other, agent: 'codex' });

  expect(await owner.call('usage.report')).toMatchObject({
    total: { turns: 3, reported: 2, priced: 1, usage: { input: 105, cached: 11, output: 22, costUsd: 0.5 } },
    days: [{ day: '2100-03-10' }],
    projects: [{ name: 'blog' }, { name: 'shop' }],
    agents: [{ name: 'Codex', priced: 0 }, { name: 'Claude Code' }],
    tasks: [{ task: 2 }, { task: 1 }],
  });
  const day = { from: '2100-03-11', to: '2100-03-11' };
  expect((await owner.call('usage.report', day)).total).toEqual({ turns: 0, reported: 0, priced: 0 });
  const istanbul = await owner.call('usage.report', day, { timeZone: 'Europe/Istanbul' });
  expect(istanbul.total.usage).toEqual({ input: 100, cached: 10, output: 20 });
  expect((await owner.call('usage.report', { task: 1 })).total.turns).toBe(2);
  expect((await owner.call('usage.report', { project })).total.turns).toBe(1);
  await expect(owner.call('usage.report', { ...day, to: '2100-03-01' })).rejects.toThrow('after its end');
});

test("Markdown keeps agents' text as text, and a period holds only its own turns", async () => {
  const owner = await openOwner();
  const tricky = '<img src=x> ![a](http://localhost/a) http://localhost/b';
  moveClockTo(owner, '2100-03-10T09:00:00Z');
  owner.model.when('<img', `@WRITE a\`<b>.md x @SAY early\\n\`\`\`\\n${tricky}\\n# Heading\u001b[2J`);
  await finished(owner, tricky);
  await owner.call('task.rename', { task: 1, title: tricky });
  await owner.begin('Quiet since', { start: false });
  owner.clock.advance(24 * 3600_000);
  await owner.turn(1, 'late');

  const markdown = await owner.call('export.text', { what: { of: 'task', task: 1 } });
  const html = new MarkdownIt({ html: true, linkify: true }).render(markdown);
  expect(html).not.toMatch(/<img|<a |<b>|<h1>Heading|\p{Cc}\[/u);
  expect(html).toContain('<h1>#1 &lt;img src=x&gt; ![a](http://localhost/a) http://localhost/b</h1>');
  expect(html).toContain('<code>a`&lt;b&gt;.md</code>');

  expect(await owner.call('export.text', { what: { of: 'task', task: 2 } })).toMatch(/started [^·\n]+\n/);

  const period = { of: 'period', from: '2100-03-11' };
  const text = await owner.call('export.text', { what: period });
  expect([/late/, /early/, /Quiet/].map((words) => words.test(text))).toEqual([true, false, false]);
  const data = JSON.parse(await owner.call('export.text', { what: { ...period, format: 'json' } }));
  expect(data).toMatchObject([{ number: 1, runs: [{ turns: [{ number: 2 }] }] }]);
});

test('a project restores whole in another home, with nothing live or trusted, and only once', async () => {
  const here = await openOwner({ files: { 'a.txt': 'one\r\n' } });
  const edits = "printf 'two\\r\\n' > a.txt; head -c 600000 /dev/urandom > b.bin";
  await finished(here, `Ücret \ud800\u2028 "x" \\\n@RUN ${edits}`);
  await here.call('run.follow', { task: 1, relation: 'retry', directory: 'fresh', text: 'in a worktree' });
  await here.settled(1);
  await here.call('run.stop', { task: 1 });
  await here.call('project.notes', { project: here.project, notes: 'Use tabs' });
  await here.begin('Live @HOLD never');
  await until(async () => (await here.show(2)).runs[0].turns.length === 1);
  await here.call('run.continue', { task: 2, text: 'This waits' });
  // An imported turn only names its files, which may lie above the directory that it ran in.
  const below = path.join(here.repo, 'src');
  const call = {
    type: 'tool_use',
    id: 'call',
    name: 'Edit',
    input: { file_path: path.join(here.repo, 'a.txt') },
  };
  const used = [
    { type: 'assistant', message: { content: [call] } },
    { type: 'user', message: { content: [{ tool_use_id: 'call' }] } },
  ];
  keep(here.environment.HOME, 'claude', below, exchange(below, 'Below', 'Yes.', 1000) + lines(...used));
  await here.call('history.import', { project: here.project });
  const { file, tasks, warnings } = await exportOf(here);
  expect([tasks, warnings]).toEqual([3, []]);

  const there = await openOwner({ registered: false });
  const restore = () => there.call('project.restore', { file, folder: there.repo });
  expect(await restore()).toMatchObject({
    added: 3,
    renumbered: [],
    warnings: [],
    project: { trusted: false },
  });
  await there.restart();
  const [was, is] = [await here.show(1), await there.show(1)];
  const placeless = ({ runs, ...rest }) => ({
    ...rest,
    project: undefined,
    runs: runs.map((run) => ({ ...run, directory: '', worktreeRemoved: undefined })),
  });
  expect(placeless(is)).toEqual(placeless(was));
  expect(is.runs.map(({ directory }) => path.dirname(directory))).toEqual([there.root, there.home.worktrees]);
  expect((await there.show(3)).runs).toMatchObject([
    { directory: path.join(there.repo, 'src'), turns: [{ files: [{ path: '../a.txt' }] }] },
  ]);
  const patch = async (owner) =>
    (await owner.call('changes.patch', { task: 1, run: 1, scope: { of: 'run', run: 1 } })).patch;
  expect(await patch(there)).toBe(await patch(here));
  expect((await there.show(2)).runs).toMatchObject([
    { standing: 'stopped', queued: 0, turns: [{ state: 'interrupted' }], sessions: [{ state: 'stopped' }] },
  ]);
  await expect(there.call('run.continue', { task: 2 })).rejects.toMatchObject({ code: 'untrusted' });

  const everything = () => Promise.all([1, 2, 3].map(there.show));
  const before = await everything();
  expect(await restore()).toMatchObject({ added: 0, present: 3 });
  expect(await everything()).toEqual(before);
  await there.addProject(there.repo);
  expect(await there.begin('Next', { start: false })).toBe(4);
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
  const owner = await openOwner();
  await finished(owner, 'Kept');
  await owner.begin('Merged away', { start: false });
  await owner.call('tidy.merge', { task: 2, into: 1 });
  await owner.call('task.find', { words: 'kept' });
  const { file } = await exportOf(owner);
  const folder = repository(undefined, path.join(owner.root, 'copy'));
  const { renumbered } = await owner.call('project.restore', { file, folder });

  expect(renumbered).toEqual([
    { from: 1, to: 3 },
    { from: 2, to: 4 },
  ]);
  expect((await owner.show(4)).title).toBe('Merged into #3');
  expect((await owner.show(3)).runs[0].sessions[0].providerId).toBeUndefined();
  expect((await owner.call('task.find', { words: 'kept' })).map(({ number }) => number)).toContain(3);
});

test('contents that were already lost are reported on both sides', async () => {
  const here = await openOwner();
  await finished(here, 'Lost @WRITE a a');
  const contents = here.home.contents(here.project);
  for (const name of fs.readdirSync(contents).filter((name) => name !== 'holds'))
    fs.rmSync(path.join(contents, name), { recursive: true });
  const { file, warnings } = await exportOf(here);
  const there = await openOwner();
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
    const owner = await openOwner({ registered: false });
    const { project } = await restoreText(owner, saved);
    const again = JSON.parse(fs.readFileSync((await exportOf(owner, project.id)).file, 'utf8'));
    expect(again).toMatchObject({ tasks: data.tasks, contents: data.contents, project: data.project });
  }
});

test('a wrong export is refused whole, with the cause', async () => {
  const owner = await openOwner({ registered: false });
  fs.symlinkSync(owner.root, path.join(owner.repo, 'link'), 'junction');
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
    [edited((data) => Object.assign(data, { version: 4, tasks: [7] })), 'format 4'],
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
    await expect(restoreText(owner, saved), cause).rejects.toThrow(cause);
  expect(owner.work.projects.catalog.projects()).toEqual([]);
});

test('only the person at their desk may name a file, and a failed export leaves the old one', async () => {
  const owner = await openOwner();
  const file = path.join(owner.root, 'kept.json');
  fs.writeFileSync(file, 'kept');
  const input = { what: { of: 'project', project: owner.project }, file, folder: owner.repo };
  for (const caller of [
    { channel: 'web' },
    { channel: 'telegram' },
    { channel: 'mcp' },
    { insideRun: true },
  ]) {
    for (const name of ['export.file', 'project.restore'])
      await expect(owner.call(name, input, caller)).rejects.toMatchObject({ code: 'refused' });
  }
  await expect(owner.call('export.file', { what: { of: 'task', task: 9 }, file })).rejects.toThrow(
    'no task #9',
  );
  await expect(owner.call('export.file', { ...input, file: owner.repo })).rejects.toThrow(
    'not a regular file',
  );
  expect(fs.readdirSync(owner.root).sort()).toEqual(['home', 'kept.json', 'shop']);
  expect(fs.readFileSync(file, 'utf8')).toBe('kept');
});

test('a restored file starts, checks, resumes and writes nothing by itself, and widens no permission', async () => {
  const here = await openOwner();
  const shared = path.join(here.root, 'shared');
  fs.mkdirSync(shared);
  await finished(here, `@WRITE a.txt one @WRITE ${shared}/b.txt two`, {
    addDirs: [shared],
  });
  await here.begin('Nightly', { start: false });
  const saved = JSON.parse(fs.readFileSync((await exportOf(here)).file, 'utf8'));
  const [worked, waiting] = saved.tasks;
  const [{ id: runId }] = worked.runs;
  const files = worked.files.filter((file) => file.path === 'a.txt');
  expect(worked.files.map((file) => file.path).sort()).toEqual([path.join(shared, 'b.txt'), 'a.txt']);
  Object.assign(waiting, { queued: 'alone', startsAt: 1, repeats: { cron: '* * * * *', timeZone: 'UTC' } });
  Object.assign(worked.runs[0], { resumesAt: 1, checkDue: 'now' });
  worked.reverts.push({
    id: 'r',
    taskId: worked.id,
    runId,
    files: [],
    createdAt: 1,
    pending: { files, index: [] },
  });

  const there = await openOwner({ settings: { check: 'touch checked' } });
  expect((await restoreText(there, JSON.stringify(saved))).warnings).toEqual([
    expect.stringContaining('are paused'),
    expect.stringContaining('Further directories'),
  ]);
  await there.restart();
  there.clock.advance(3600_000);
  expect(await there.settled(1)).toMatchObject({ runs: [{ standing: 'unread', turns: [{ number: 1 }] }] });
  expect((await there.show(1)).addDirs).toBeUndefined();
  expect(await there.settled(2)).toMatchObject({ runs: [], waiting: { repeats: waiting.repeats } });
  expect(await there.call('task.list', { part: 'all' })).toHaveLength(2);
  expect(['a.txt', 'checked'].filter((name) => fs.existsSync(path.join(there.repo, name)))).toEqual([]);

  await there.run(['revert', 1, '--yes']);
  expect(fs.existsSync(path.join(shared, 'b.txt'))).toBe(true);
  const again = await openOwner();
  expect(
    await again.call('project.restore', { file: (await exportOf(there)).file, folder: again.repo }),
  ).toMatchObject({ added: 2 });
});
