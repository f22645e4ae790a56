import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { attachTerminal, terminalRoute } from '../../../src/contract/terminal';
import { connectToSocket } from '../../../src/platform/sockets';
import { script } from './processes';

test('resizing, a long paste and Ctrl-C reach the agent as in a plain terminal', async () => {
  const session = await script(`
    trap 'stty size' WINCH; trap 'echo interrupted' INT
    stty raw -echo; printf 'paste\\r\\n'; head -c 200000 > pasted; stty sane; echo pasted
    while true; do sleep 0.05; done`);
  const terminal = await session.attach();
  await session.until(() => terminal.screen().includes('paste'));
  const text = 'ğ🙂\r\x1b[A'.repeat(20_000);
  terminal.type(text);
  await session.until(() => terminal.screen().includes('pasted'));
  expect(fs.readFileSync(path.join(session.directory, 'pasted'), 'utf8')).toBe(text);

  terminal.resize({ columns: 91, rows: 17 });
  await session.until(() => terminal.screen().includes('17 91'));
  await session.keeper.interrupt();
  await session.until(() => terminal.screen().includes('interrupted'));
});

test('every attached terminal gets the last output before an exit', async () => {
  const session = await script('read go; seq 20000; echo last words');
  const terminals = [await session.attach(), await session.attach()];
  terminals[0].type('\r');
  for (const terminal of terminals) {
    expect(await terminal.closed).toBe('ended');
    expect(terminal.output().slice(-19)).toBe('20000\r\nlast words\r\n');
  }
});

test('a query gets one answer, whether no terminal is attached or two are', async () => {
  const ask = (file) => `printf '\\033[5;7H\\033[6n'; IFS= read -rd . heard; printf %s "$heard" > ${file}`;
  const session = await script(`stty raw -echo; printf '\\033[5;7H\\033[6n'; read -rd R heard
    printf "alone \${heard#??}"; read -rd .; ${ask('together')}`);
  await session.event('activity');
  await session.keeper.checkpoint();
  const first = await session.attach();
  await session.until(() => first.screen().includes('alone 5;7'));
  const second = await session.attach({ columns: 80, rows: 24 });
  await session.until(() => second.screen().includes('alone'));

  const answered = [first, second].map(({ xterm }) => new Promise((resolve) => xterm.onData(resolve)));
  second.type('.');
  await Promise.all(answered);
  second.type('.');
  await session.event('ended');
  expect(fs.readFileSync(path.join(session.directory, 'together'), 'utf8')).toBe('\x1b[5;7R');
});

test('a terminal with the wrong token or a senseless frame is turned away, and the session goes on', async () => {
  const session = await script('cat');
  const address = await session.keeper.terminal();
  await expect(connectToSocket({ ...address, token: 'wrong' }, terminalRoute)).rejects.toThrow('401');
  for (const frame of ['{', '{"columns": 0, "rows": 1e9}', Buffer.from('keys before a size')]) {
    const socket = await connectToSocket(address, terminalRoute);
    socket.resume();
    socket.send(frame);
    expect((await once(socket, 'close'))[0]).toBe(1007);
  }
  const terminal = await session.attach();
  terminal.type('fine\r');
  await session.until(() => terminal.screen() === 'fine\nfine');
});

test('a terminal that is busy drawing is given nothing, then all that it missed at once, or else the screen afresh', async () => {
  const session = await script(`
    read go; for n in $(seq 50); do echo frame $n; sleep 0.002; done; echo $$ > few
    read go; yes ${'x'.repeat(99)} | head -c 4000000; echo finished; echo $$ > many; exec sleep 600`);
  const draws = [];
  let drawing = Promise.resolve();
  const terminal = await attachTerminal(
    await session.keeper.terminal(),
    { columns: 120, rows: 36 },
    (data) => {
      draws.push(data);
      return drawing;
    },
  );
  await session.until(() => draws.length > 0);

  async function whileBusy(file, lastWords) {
    let finish;
    drawing = new Promise((resolve) => (finish = resolve));
    draws.length = 0;
    terminal.write('\r');
    await session.processIn(file);
    await session.until(() => draws.length > 0);
    expect(draws).toHaveLength(1);
    finish();
    await session.until(() => draws.join('').includes(lastWords));
    return draws.join('');
  }
  expect((await whileBusy('few', 'frame 50')).match(/frame/g)).toHaveLength(50);
  const flood = await whileBusy('many', 'finished');
  expect([flood.includes('\x1bc'), flood.length < 2_000_000]).toEqual([true, true]);
});
