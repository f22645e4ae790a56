import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pidExists } from '../../src/platform/liveness-file';
import { currentHolder } from '../../src/platform/lock';
import { connectToSocket } from '../../src/platform/sockets';
import { replaceFile } from '../../src/platform/write-file';
import { siteOf } from '../support/web/site';
import { isWindows, isWine, openMachine, until } from './machine';

const titles = async (machine) => (await machine.devam('list')).map(({ title }) => title);

test('the lock passes on when its holder is killed, and the store keeps what was acknowledged', async (t) => {
  const machine = openMachine(t);
  assert.equal((await machine.run(['list'])).status, 3);
  const first = await machine.serve();
  await machine.addProject();
  await machine.devam('new', '--no-run', 'Kargo ücretini düzelt');
  assert.equal(currentHolder(machine.home).process.pid, first.pid);

  await machine.kill(first);
  assert.equal(currentHolder(machine.home), undefined);
  const second = await machine.serve();
  assert.equal(currentHolder(machine.home).process.pid, second.pid);
  assert.deepEqual(await titles(machine), ['Kargo ücretini düzelt']);
  assert.equal((await machine.devam('search', 'kargo')).length, 1);
});

test('a command starts an owner in the background, which stops cleanly when asked', async (t) => {
  const machine = openMachine(t);
  const starting = { env: { DEVAM_NO_START: '' } };
  assert.equal((await machine.run(['project', 'add'], starting)).status, 0);
  await machine.devam('new', '--no-run', 'Fix the footer');
  await machine.run(['serve', '--stop']);
  assert.equal(currentHolder(machine.home), undefined);
  assert.match(fs.readFileSync(path.join(machine.home.root, 'serve.log'), 'utf8'), /No longer the owner/);
  await machine.serve();
  assert.deepEqual(await titles(machine), ['Fix the footer']);
});

test('the socket and the web page answer only those with a token', async (t) => {
  const machine = openMachine(t);
  await machine.serve();
  await machine.addProject();
  await assert.rejects(
    connectToSocket({ ...currentHolder(machine.home).address, token: 'guess' }, 'contract/1'),
    /401/,
  );

  const site = siteOf({ call: (name) => machine.devam(name === 'web.pair' ? 'pair' : 'web') });
  const token = await site.pair();
  const [, script] = /<script[^>]* src="([^"]+)"/.exec((await site.request('/')).body);
  assert.equal((await site.request(path.posix.join('/', script))).status, 200);
  assert.equal((await site.request('/api/call/overview', { body: {} })).status, 401);
  assert.equal(
    (await site.request('/api/call/overview', { token, body: {} })).json.answer.projects[0].name,
    'Shop',
  );
});

test('a folder is one project however its drive and names are spelt', { skip: !isWindows }, async (t) => {
  const machine = openMachine(t);
  await machine.serve();
  await machine.addProject();
  const cwd = machine.project.toLowerCase();
  await machine.addProject({}, cwd);
  assert.equal((await machine.run(['new', '--no-run', 'Fix the footer'], { cwd })).status, 0);
  assert.deepEqual(
    (await machine.devam('project', 'list')).map(({ root }) => root),
    [machine.project],
  );
  assert.deepEqual(await titles(machine), ['Fix the footer']);
});

test(
  'a file that is open elsewhere for a moment is replaced when it is closed',
  { skip: !isWindows },
  async (t) => {
    const file = path.join(openMachine(t).user, 'catalog.json');
    const scanner = fs.openSync(file, fs.constants.O_CREAT | 0x10000000);
    await replaceFile(file, async (draft) => {
      fs.writeFileSync(draft, 'new');
      assert.throws(() => fs.renameSync(draft, file));
      setTimeout(() => fs.closeSync(scanner), 1);
    });
    assert.equal(fs.readFileSync(file, 'utf8'), 'new');
  },
);

test('an agent in a terminal gets its prompt whole, outlives the owner, and ends when it is stopped', async (t) => {
  const machine = openMachine(t);
  machine.install('agent');
  const first = await machine.serve();
  await machine.addProject({
    'devam.customAgents': [{ id: 'mine', command: 'agent', prompt: ['{prompt}'] }],
  });
  const work = path.join(machine.project, 'work.txt');
  const written = (text) => until(() => fs.existsSync(work) && fs.readFileSync(work, 'utf8').includes(text));
  const prompt = 'Show "100%PATH%" & ^ in Çağla\'s cart\\';
  await machine.devam('new', '--agent', 'mine', prompt);
  await written(prompt);

  await machine.kill(first);
  await machine.serve();
  await machine.devam('say', '--task', 1, 'and the footer');
  await written('and the footer');
  await machine.devam('stop', 1);
  const agent = Number(fs.readFileSync(path.join(machine.user, 'agent.pid'), 'utf8'));
  await until(() => !pidExists(agent));
  assert.match((await machine.run(['diff', 1])).stdout, /^\+and the footer\r$/m);
  await machine.devam('revert', 1);
  assert.equal(fs.existsSync(work), false);
});

test('a conversation has its approval, its diff under a long path, and a check that is ended at its limit', async (t) => {
  const machine = openMachine(t);
  const folder = Array(6).fill('a-folder-with-a-name-as-long-as-a-package-has').join('/');
  fs.mkdirSync(path.join(machine.project, folder), { recursive: true });
  fs.writeFileSync(
    path.join(machine.user, 'hang.js'),
    `require('fs').writeFileSync('../check.pid', String(process.pid)); setInterval(() => {}, 1000);`,
  );
  const agent = {
    id: 'mine',
    protocol: 'acp',
    command: 'node',
    arguments: [path.resolve('test/support/acp-agent.mjs')],
  };
  await machine.serve();
  await machine.addProject({
    'devam.customAgents': [agent],
    'devam.check': 'node ../hang.js',
    'devam.checkTimeout': 5,
  });

  await machine.devam('new', '--agent', 'mine', `@WRITE ${folder}/ödeme.txt\n@SAY Written.`);
  const { id } = await until(async () => (await machine.devam('approvals'))[0]);
  await machine.devam('approve', id);
  await machine.devam('wait', 1);
  const [turn] = (await machine.devam('show', 1)).runs[0].turns;
  assert.equal(turn.answer, 'Written.');
  assert.deepEqual(
    turn.files.map((file) => file.path),
    [`${folder}/ödeme.txt`],
  );
  assert.equal(turn.check.timedOut, true);
  const check = Number(fs.readFileSync(path.join(machine.user, 'check.pid'), 'utf8'));
  // Wine's taskkill ignores /T, and so ends only the shell.
  if (isWine) process.kill(check);
  else await until(() => !pidExists(check));

  await machine.devam('revert', 1);
  assert.equal(fs.existsSync(path.join(machine.project, folder, 'ödeme.txt')), false);
});
