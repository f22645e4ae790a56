import { Terminal } from '@xterm/headless';
import * as pty from 'node-pty';
import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { openDesk } from '../../support/desk';
import { openOwner } from '../../support/owner';
import { dist, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';

const failsWith = (status, words) => ({ status, stdout: '', stderr: expect.stringContaining(words) });

test('with no owner, a command says how to start one', async () => {
  const { run } = await openDesk({ serving: false });
  expect(await run(['list'])).toMatchObject(failsWith(3, 'devam serve'));
  expect(JSON.parse((await run(['list', '--json'])).stderr)).toMatchObject({ error: { code: 'no-owner' } });
  expect(await run(['--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('say [options] <words...>'),
  });
  expect(await run(['show', 'seven'])).toMatchObject(failsWith(2, 'must be a number'));
});

test('it speaks Turkish by the locale, in its help and errors too, and JSON stays English', async () => {
  const { run, devam } = await openOwner();
  const env = { LANG: 'tr_TR.UTF-8' };
  const { task } = await devam('new', '--agent', 'claude', '@WRITE a.txt a');
  await devam('wait', task);
  expect((await run(['show', task], { env })).stdout).toContain('1 dosya değişti');
  expect((await run(['revert', task], { env })).stdout).toContain('1 dosya geri alındı.');
  expect((await run(['diff', '--help'], { env })).stdout).toMatch(
    /^Kullanım:[^]*görevin numarası[^]*yardımını göster/,
  );
  expect(await run(['lst'], { env })).toMatchObject(
    failsWith(2, "bilinmeyen komut 'lst'\n(Bunu mu demek istediniz: list?)"),
  );
  expect(await run(['diff', task, '--turn', 2], { env })).toMatchObject(failsWith(1, 'tur yok'));
  expect(await run(['lst'], { env: { ...env, LC_ALL: 'C' } })).toMatchObject(
    failsWith(2, "unknown command 'lst'"),
  );
  expect(JSON.parse((await run(['--json', 'diff', task, '--turn', 2], { env })).stderr)).toEqual({
    error: { code: 'not-found', message: 'Run 1 of #1 has no turn 2. It has 1 turn.' },
  });
});

test('`devam why` names the turn and the words behind a line, also in a file with a colon in its name', async () => {
  const { run, devam, repo } = await openOwner();
  const { task } = await devam('new', '--agent', 'claude', '@WRITE v:1 first');
  await devam('wait', task);
  writeFiles(repo, { 'v:1': 'mine\nfirst\n' });
  const origin = { task, run: 1, turn: 1, words: '@WRITE v:1 first' };
  expect(await devam('why', 'v:1')).toMatchObject([origin]);
  expect(await devam('why', 'v:1:2')).toMatchObject([origin]);
  expect(await devam('why', 'v:1:1')).toEqual([]);
  expect((await run(['why', 'v:1:2'])).stdout).toMatch(/^#1 .* run 1 · turn 1 .*\n {2}> @WRITE v:1 first\n$/);
  expect(await run(['why', 'v:1:0'])).toMatchObject(failsWith(2, 'must be a number'));
});

test('`new --attach` sends files, and one that is missing, special or too large starts nothing', async () => {
  const { run, devam, repo, settled, model } = await openOwner();
  writeFiles(repo, { 'log.txt': 'boom', 'notes.md': 'hi', huge: '' });
  fs.truncateSync(path.join(repo, 'huge'), 2 ** 33);
  for (const [file, cause] of [
    ['gone.png', 'gone.png'],
    ['/dev/zero', 'is not a file'],
    ['huge', 'can be 8 MiB'],
  ])
    expect(await run(['new', '--attach', file, 'see this'])).toMatchObject(failsWith(2, cause));
  expect(await run(['new', '--agent', 'shell', '--attach', 'log.txt', 'see'])).toMatchObject(
    failsWith(2, 'no attachments'),
  );
  expect(await devam('list', '--all')).toEqual([]);

  const { task } = await devam('new', '--attach', 'log.txt', '--attach', 'notes.md', 'see', 'these');
  await settled(task);
  const sent = model.requests[0].parts.filter(({ type }) => type === 'file');
  expect(sent.map((part) => fs.readFileSync(part.path, 'utf8'))).toEqual(['boom', 'hi']);
  expect((await run(['show', task])).stdout).toContain('> see these (log.txt, notes.md)');
  expect((await run(['commands', '--task', task])).stdout).toContain('/greet NAME  Greets');
});

test('bad input is refused with its cause, and nothing is made of it', async () => {
  const { run, devam, root } = await openOwner();
  expect(await run(['new', '  '])).toMatchObject(failsWith(2, 'empty'));
  const endless = new Readable({ read: () => void endless.push('y\n'.repeat(1000)) });
  expect(await run(['new', '-'], { input: endless })).toMatchObject(failsWith(2, 'limit of 1024 KB'));
  expect(await run(['new', 'x'.repeat(1024 * 1024 + 1)])).toMatchObject(failsWith(2, 'limit is 1024 KB'));
  expect(await run(['new', '--agent', 'hal', 'open the doors'])).toMatchObject(
    failsWith(2, 'no agent "hal"'),
  );
  expect(await run(['new', 'somewhere else'], { cwd: root })).toMatchObject(
    failsWith(1, 'devam project add'),
  );
  expect(await run(['project', 'add', 'nowhere'])).toMatchObject(failsWith(1, 'nowhere'));
  expect(await run(['show', 7])).toMatchObject(failsWith(1, 'no task #7'));
  expect(await run(['say', '--task', 7, 'hello'])).toMatchObject(failsWith(1, 'no task #7'));
  expect(await devam('say', 'continue #7')).toMatchObject({ action: 'ask', task: null });
  expect(await devam('say', '--dry-run', 'add a footer')).toMatchObject({ action: 'new', task: null });
  expect(await run(['new', 'add', 'a', '--version', 'flag'])).toMatchObject(failsWith(2, 'unknown option'));
  expect(JSON.parse((await run(['--json', 'show', 'x'])).stderr)).toMatchObject({
    error: { code: 'bad-input' },
  });
  expect(await devam('list', '--all')).toEqual([]);

  const { task } = await devam('new', '--no-run', '-Verbose and --json are broken');
  expect((await devam('show', task)).goal).toBe('-Verbose and --json are broken');
});

test('an agent that is missing or exits at once keeps the task and its text, for when it is mended', async () => {
  const { run, devam, settled, root, repo } = await openOwner({ realAgents: true });
  const script = path.join(root, 'agent.sh');
  const configure = (settings) => {
    writeFiles(root, { 'settings.json': `\ufeff// Mine\r\n${JSON.stringify(settings)}` });
    return devam('project', 'add', '--settings', path.join(root, 'settings.json'));
  };
  await configure({
    'devam.claude.executable': script,
    'devam.customAgents': [{ id: 'mine', command: script, prompt: ['--', '{prompt}'] }],
  });
  const prompt = 'Mend $(this) "now"\n-- second line';
  const missing = await run(['new', '--agent', 'mine', '--', prompt]);
  expect(missing).toMatchObject(failsWith(1, 'Task #1 and your text are kept'));
  expect(missing.stderr).toContain(script);
  expect(await settled(1)).toMatchObject({
    need: { kind: 'failed' },
    runs: [{ messages: [{ text: prompt, state: 'queued' }] }],
  });

  fs.writeFileSync(script, '#!/bin/sh\necho "Please log in first."; exit 1\n', { mode: 0o755 });
  const exited = await run(['new', '--agent', 'claude', 'another try']);
  expect(exited).toMatchObject(failsWith(1, 'Please log in first.'));
  expect(await settled(2)).toMatchObject({ goal: 'another try', runs: [{ standing: 'failed', queued: 1 }] });
  expect(await run(['say', 'review it with copilot'])).toMatchObject(failsWith(1, 'Copilot'));

  fs.writeFileSync(script, '#!/bin/sh\nprintf %s "$2" > got.tmp; mv got.tmp got.txt; read line\n');
  expect(await devam('say', 'continue #1')).toMatchObject({ task: 1, run: 1, way: 'new' });
  expect(await until(() => fs.readFileSync(path.join(repo, 'got.txt'), 'utf8'))).toBe(prompt);
});

test('a task is renamed, closed, reopened and deleted, and its title stays text', async () => {
  const { run, devam } = await openOwner();
  const hostile = 'Pay \u001b]0;owned\u0007 \u001b[31m$(rocket) \u202egnp.exe';
  const { task } = await devam('new', '--no-run', hostile);
  for (const command of [['list'], ['show', task], ['brief', task], ['say', 'what happened with that?']]) {
    const { stdout } = await run(command);
    expect(stdout).toContain('$(rocket)');
    expect(stdout).not.toMatch(/[\u001b\u0007\u202e]/);
  }
  expect((await devam('show', task)).goal).toBe(hostile);

  await devam('rename', task, 'Invoices');
  expect(await devam('say', '--dry-run', 'continue the pay task')).toMatchObject({
    action: 'continue',
    task,
  });
  expect(await devam('say', 'mark it done')).toMatchObject({ action: 'done', task });
  expect(await devam('list')).toEqual([]);
  expect((await devam('say', 'what did we do today?')).answer).toContain(`Done\n- #${task} Invoices (shop)`);
  expect(await devam('reopen', task)).toMatchObject({ title: 'Invoices', status: 'open' });
  expect(await run(['delete', task])).toMatchObject(failsWith(2, '--yes'));
  await devam('delete', task, '--yes');
  expect(await devam('new', '--no-run', 'the next one')).toMatchObject({ task: task + 1 });
});

test('`devam attach` lends a terminal to a live run, and Ctrl-] leaves it running', async () => {
  const { devam, run, environment, repo } = await openOwner({ extraEnvironment: { PS1: 'shop> ' } });
  const { task } = await devam('new', '--agent', 'shell', 'by hand');
  expect(await run(['attach', task])).toMatchObject(failsWith(2, 'needs a terminal'));

  const screen = new Terminal({ cols: 100, rows: 30, allowProposedApi: true });
  const shows = (text) =>
    Array.from({ length: 30 }, (_, row) => screen.buffer.active.getLine(row).translateToString())
      .join('')
      .includes(text);
  const child = pty.spawn(process.execPath, [path.join(dist, 'cli.js'), 'attach', String(task)], {
    cols: 100,
    rows: 30,
    env: environment,
  });
  let exit;
  child.onData((data) => screen.write(data));
  child.onExit((event) => (exit = event));
  onTestFinished(() => void (exit ?? child.kill('SIGKILL')));
  await until(() => shows('shop'));
  child.write('stty size > size.txt; echo $((6 * 7))\r');
  await until(() => shows('42 '));
  child.write('\u001d');

  expect(await until(() => exit)).toMatchObject({ exitCode: 0 });
  expect(fs.readFileSync(path.join(repo, 'size.txt'), 'utf8')).toBe('30 100\n');
  expect(await devam('say', 'touch never-typed')).toMatchObject({
    way: 'attach',
    message: { state: 'noted' },
  });
  expect((await devam('diff', task)).files).toMatchObject([{ path: 'size.txt' }]);
});
