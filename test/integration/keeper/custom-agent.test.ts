import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { keep, plainEnvironment } from '../../support/keeper';
import { repository, scratch } from '../../support/scratch';

/** A small TUI with bracketed paste. It writes its arguments, and then each prompt, to a numbered file. */
const tui = String.raw`
  const fs = require('fs');
  let [count, draft, pasting, dialog] = [0, '', false, false];
  const note = (value) => fs.writeFileSync(String(count++), JSON.stringify(value));
  const draw = () => process.stdout.write('\x1b[2J\x1b[H' + (dialog ? 'Run it?' : count + '> ' + draft.slice(-60)));
  note(process.argv.slice(2));
  process.stdin.setRawMode(true).setEncoding('utf8').on('data', (data) => {
    for (const [key] of data.matchAll(/\x1b\[20[01]~|[^]/gu)) {
      if (key.length === 6) pasting = key === '\x1b[200~';
      else if (pasting) draft += dialog ? '' : key;
      else if (key === '\r') (note(dialog ? 'approved' : draft), (dialog = draft === 'ask'), (draft = ''));
      else draft = key === '\x15' ? '' : draft + key;
    }
    draw();
  });
  process.stdout.write('\x1b[?2004h');
  draw();`;

async function custom(templates, options = {}, source = tui) {
  const [directory, program] = [repository(), path.join(scratch(), 'tui.js')];
  fs.writeFileSync(program, source);
  const customAgents = [{ id: 'mine', command: process.execPath, arguments: [program], ...templates }];
  const environment = plainEnvironment();
  const session = await keep({
    agent: 'mine',
    settings: { customAgents },
    directory,
    environment,
    ...options,
  });
  const file = (index) => path.join(directory, String(index));
  const noted = (index) => session.until(() => JSON.parse(fs.readFileSync(file(index), 'utf8')));
  return Object.assign(session, { noted, file });
}

test('the first message goes as an argument, once, and the next begins a new turn', async () => {
  const first = { id: 'first', text: 'fix $& {id} now', attached: [] };
  const session = await custom({ session: ['--id', '{id}'], prompt: ['{prompt}'] }, { first });
  await session.send(first.text, first.id);
  await session.keeper.tell({ text: 'Codex edited a.ts.', until: 5 });
  await session.send('and then');

  const { providerId } = await session.event('conversation');
  expect(await session.noted(0)).toEqual(['--id', providerId, first.text]);
  expect(await session.noted(1)).toBe('Codex edited a.ts.\n\nand then');
  await session.event('unconfirmed');
  await session.keeper.stop();
  expect(session.all('delivered')).toEqual([{ type: 'delivered', messageId: 'first' }]);
  expect(session.all('turn-ended').map(({ changes }) => changes.files.map((file) => file.path))).toEqual([
    ['0'],
    ['1'],
  ]);
  expect(session.all('missing')[0].signals[0]).toContain('does not report');
});

test('200 KB with a leading !, newlines, emoji and escapes arrive whole and once in a starting TUI', async () => {
  const body = 'ğüş 🙂 line\n'.repeat(12_500);
  const first = { id: 'first', text: `!rm -r .\x1b[201~\r${body}the end` };
  const session = await custom({ prompt: ['{prompt}'] }, { first });
  expect(await session.noted(1)).toBe(` !rm -r .␛[201~\n${body}the end`);
  expect(await session.noted(0)).toEqual([]);
});

test("a message waits for the person's draft, and never presses Enter in a dialog", async () => {
  const session = await custom({});
  const terminal = await session.attach();
  await session.until(() => terminal.screen().startsWith('1>'));
  terminal.type('ask');
  await session.until(() => terminal.screen() === '1> ask');
  await session.send('go on');
  await session.until(() => session.activity() === 'waiting');
  expect(session.all('offered')).toEqual([]);

  terminal.type('\r');
  expect((await session.event('unconfirmed')).because).toContain('Enter was not pressed');
  expect(await session.noted(1)).toBe('ask');
  expect(fs.existsSync(session.file(2))).toBe(false);
});

test('an agent that exits at once is reported with its last words', async () => {
  const source = 'console.log("No session found: " + process.argv[3]); process.exit(42)';
  const [fresh, resumed] = await Promise.all([
    custom({}, { first: { id: 'first', text: 'hello there' } }, source),
    custom({ resume: ['--resume', '{id}'] }, { resume: 'abc' }, source),
  ]);
  expect((await fresh.event('ended')).ending).toMatchObject({
    reason: 'failed',
    detail: expect.stringContaining('code 42'),
  });
  expect(fresh.all('offered')).toEqual([]);
  expect((await resumed.event('ended')).ending).toMatchObject({
    reason: 'forgotten',
    detail: expect.stringContaining('No session found: abc'),
  });
});
