import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { agentEnvironment } from '../agent-home';
import { startModel } from '../model/server';
import { commitAll } from '../repository';
import { until } from '../until';

// Usage: tsx write-home-fixture.ts CLI FOLDER
// Has a released command line do a day's work with the pinned agents, and keeps in FOLDER all that it stored, its
// export, and what it showed of both. The last turn ends with no owner, so it is in a killed keeper's spool alone.

const [cli, fixture] = process.argv.slice(2).map((each) => path.resolve(each));
const root = '/tmp/devam-fixture';
const repo = path.join(root, 'shop');

async function main() {
  fs.rmSync(root, { recursive: true, force: true });
  commitAll(repo, { 'cart.js': 'export const total = 0;\n' });
  const model = await startModel({ title: 'Cart total' });
  const env = agentEnvironment({ home: path.join(root, 'home'), modelUrl: model.url, directories: [repo] });
  const home = env.DEVAM_HOME;

  async function devam(...args) {
    const child = spawn(process.execPath, [cli, '--json', ...args.map(String)], { cwd: repo, env });
    child.stderr.pipe(process.stderr);
    return JSON.parse((await child.stdout.toArray()).join(''));
  }
  async function serve() {
    const server = spawn(process.execPath, [cli, 'serve'], { env });
    await once(server.stdout, 'data');
    return (signal) => (server.kill(signal), once(server, 'exit'));
  }
  async function turn(task, ...args) {
    await devam(...args);
    await devam('wait', task);
  }

  model.when('add up the cart', '@WRITE total.js export const sum = 1;\n@SAY Added `sum`.');
  model.when('kuruş', '@ASK echo "// kuruş" >> cart.js\n@SAY Kuruş hesabı eklendi.');
  model.when('a readme too', '@WRITE NOTES.md notes\n@SAY Wrote notes.');
  model.when('rounding', '@SAY 1. [high] total.js:1 The sum is a constant.');
  model.when('banner', '@HOLD alone\n@WRITE banner.html <b>Sale</b>\n@SAY The banner is up.');

  let stop = await serve();
  await devam('project', 'add');
  await turn(1, 'new', '--agent', 'claude', 'add up the cart; the kiosk build is still on Node 18');
  await turn(1, 'say', '--task', 1, 'write a readme too');
  await devam('revert', 1, '--turn', 2);
  await turn(1, 'say', '--task', 1, 'review it with codex for rounding');
  await turn(2, 'new', '--agent', 'codex', 'tutarı kuruş olarak sakla');
  await turn(2, 'approve', (await devam('approvals'))[0].id);
  await devam('done', 2);
  await devam('new', '--no-run', 'show the total in the header');
  await devam('merge', 3, 1);
  await devam('stop', 1);
  await devam('new', '--agent', 'claude', 'put up a banner');
  await until(() => model.prompts().some((prompt) => prompt.includes('banner')));

  await stop('SIGKILL');
  model.release('alone');
  const [keeper] = fs.readdirSync(path.join(home, 'keepers')).map((id) => path.join(home, 'keepers', id));
  await until(() => fs.readFileSync(path.join(keeper, 'spool-1.jsonl'), 'utf8').includes('turn-ended'));
  process.kill(JSON.parse(fs.readFileSync(path.join(keeper, 'keeper.json'), 'utf8')).process.pid, 'SIGKILL');
  fs.rmSync(fixture, { recursive: true, force: true });
  const leftOut = /\/(runtimes|lock|scratch|keeper\.log)$/;
  fs.cpSync(home, path.join(fixture, 'home'), { recursive: true, filter: (file) => !leftOut.test(file) });

  stop = await serve();
  const shown = [];
  for (const task of [1, 2, 3, 4]) {
    await devam('wait', task);
    shown.push(await devam('show', task));
  }
  fs.writeFileSync(path.join(fixture, 'shown.json'), `${JSON.stringify(shown, undefined, 1)}\n`);
  const output = path.join(fixture, 'export.json');
  execFileSync(process.execPath, [cli, 'export', '--output', output], { cwd: repo, env });
  await stop('SIGTERM');
  model.close();
  fs.rmSync(root, { recursive: true });
}

void main();
