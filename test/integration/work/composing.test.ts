import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { limits } from '../../../src/model/limits';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';

const png = Buffer.from('\x89PNG\r\n\x1a\n a picture', 'latin1');
const upload = (name, bytes) => ({ name, base64: Buffer.from(bytes).toString('base64') });
const filesSent = ({ parts }) =>
  parts.flatMap(({ type, path: file }) =>
    file ? [[type, path.basename(file), fs.readFileSync(file, 'latin1')]] : [],
  );

async function begun(options = {}) {
  const owner = await openOwner(options);
  await owner.settled(await owner.begin('build the cart', { agent: 'claude' }));
  return owner;
}

test("attachments reach the agent, follow a hand-off, are exported, and go with their task's deletion", async () => {
  const owner = await openOwner();
  const { model, root } = owner;
  await owner.settled(
    await owner.begin('match this', { agent: 'claude', attachments: [upload('../my shot.dat', png)] }),
  );
  const image = ['image', 'my-shot.png', png.toString('latin1')];
  expect(filesSent(model.requests.at(-1))).toEqual([image]);
  await owner.call(
    'words.say',
    { text: 'stop', attachments: [upload('log.png', 'no picture')] },
    { channel: 'web' },
  );
  const { runs } = await owner.settled(1);
  const log = ['file', 'log.png', 'no picture'];
  expect(filesSent(model.requests.at(-1))).toEqual([log]);
  const [{ hash }] = runs[0].turns[0].messages[0].attachments;
  expect(await owner.call('changes.read', { task: 1, hash })).toBe(png.toString('base64'));

  await owner.call('run.follow', { task: 1, relation: 'handoff' });
  await owner.settled(1);
  expect(filesSent(model.requests.at(-1))).toEqual([image, log]);
  const copy = model.requests.at(-1).parts.at(-1).path;

  const file = path.join(root, 'shop.json');
  await owner.devam('export', '--output', file);
  await owner.call('task.delete', { task: await owner.begin('another task', { start: false }) });
  expect(fs.existsSync(copy)).toBe(true);
  await owner.call('task.delete', { task: 1 });
  expect(fs.existsSync(copy)).toBe(false);
  await owner.devam('restore', file);
  model.forget();
  await owner.turn(1, 'carry on');
  await until(() => model.prompts().at(-1).includes('carry on'));
  expect(filesSent(model.requests.at(-1))).toEqual([image, log]);
});

test('an attachment that cannot be sent is refused before anything starts', async () => {
  const owner = await openOwner();
  const small = upload('a.txt', 'a');
  for (const [attachments, reason, agent = 'claude'] of [
    [[upload('big.bin', Buffer.alloc(limits.attachments.fileBytes + 1))], 'big.bin is 8.1 MiB'],
    [[upload('empty.txt', '')], 'empty.txt is empty'],
    [Array(11).fill(small), 'can have 10 attachments'],
    [[small], 'takes no attachments', 'shell'],
  ])
    await expect(owner.begin('look', { agent, attachments })).rejects.toThrow(reason);
  expect(await owner.call('task.list', { part: 'all' })).toEqual([]);
});

test("the agent's commands are listed and run as commands, and any other slash is text", async () => {
  const owner = await begun();
  const { model } = owner;
  expect((await owner.call('completion.commands', { task: 1 })).map(({ name }) => name)).toEqual([
    'compact',
    'greet',
  ]);
  const sent = async (text) => {
    await owner.devam('say', '--task', 1, text);
    await owner.settled(1);
    return model.requests.at(-1).parts;
  };
  expect(await sent('/greet review it with codex')).toEqual([
    { type: 'command', name: 'greet', args: 'review it with codex' },
  ]);
  expect(await sent('/compact')).toEqual([{ type: 'command', name: 'compact', args: '' }]);
  for (const text of ['/src/cart.ts is wrong', '/login gives 500', '/greet/index.ts has a typo'])
    expect(await sent(text)).toEqual([{ type: 'text', text }]);
  expect(await owner.call('task.brief', { task: 1 })).not.toContain('/compact');
  await expect(
    owner.call('run.continue', { task: 1, text: '/greet x' }, { insideRun: true }),
  ).rejects.toThrow('An agent cannot run /greet');

  // A conversation that has to start again is given its brief before the command.
  await owner.devam('stop', 1);
  model.forget();
  await owner.turn(1, '/greet Ada');
  await until(() => model.prompts().at(-1).startsWith('/greet Ada'));
  expect(model.prompts().at(-2)).toContain('build the cart');
});

test('files are completed by their name first, without ignored ones', async () => {
  const files = {
    '.gitignore': 'cart.log\n',
    'docs/cart/intro.md': '',
    'src/cart.ts': '',
    'src/minicart.ts': '',
    'src/user.ts': '',
  };
  const owner = await openOwner({ files });
  fs.writeFileSync(path.join(owner.repo, 'cart.log'), '');
  const complete = (query) =>
    owner.call('completion.files', { directory: owner.repo, query }, { channel: 'web' });
  expect(await complete('Cart')).toEqual(['src/cart.ts', 'src/minicart.ts', 'docs/cart/intro.md']);
  expect(await complete('susr')).toEqual(['src/user.ts']);
});

test('a message goes into the running turn when asked, and queued ones are edited and moved in place', async () => {
  const owner = await begun();
  const { model } = owner;
  const say = (id, more = {}) => owner.call('run.continue', { id, task: 1, text: id, ...more });
  await say('long', { text: '@HOLD long' });
  await until(() => model.requests.length === 2);
  for (const id of ['one', 'two', 'three', 'four']) await say(id);
  await say('urgent', { now: true });
  await until(() => model.requests.length === 3);
  await owner.call('message.send', { task: 1, message: 'four', now: true });
  await until(() => model.requests.length === 4);
  await owner.call('message.move', { task: 1, message: 'three', before: 'one' });
  await owner.call('message.send', { task: 1, message: 'one', text: 'one, edited' });
  await say('five');
  await owner.restart();

  const order = ['three', 'one, edited', 'two', 'five'];
  expect((await owner.show(1)).runs[0].messages.map(({ text }) => text)).toEqual(order);
  model.release('long');
  const { runs } = await owner.settled(1);
  expect(model.prompts().slice(2)).toEqual(['urgent', 'four', ...order]);
  expect(runs[0].turns[1].messages.map(({ text }) => text)).toEqual(['@HOLD long', 'urgent', 'four']);
});

test("a message that an agent edits is no longer the person's, and no longer a command", async () => {
  const owner = await begun();
  await owner.call('run.continue', { task: 1, text: '@HOLD long' });
  await owner.call('run.continue', { id: 'waiting', task: 1, text: '/compact' });
  await owner.call('message.edit', { task: 1, message: 'waiting', text: '/logout' }, { insideRun: true });
  const { command, fromRun, state } = (await owner.work.projects.task(1)).project.store.get(
    'message',
    'waiting',
  );
  expect({ command, fromRun, state }).toEqual({ command: undefined, fromRun: true, state: 'held' });
});
