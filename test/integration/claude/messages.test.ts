import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { limits } from '../../../src/model/limits';
import { claude, claudeWorld } from './session';

const lines = (count) =>
  Array.from({ length: count }, (_, at) => `+ line ${at} of a long diff, with 😀 and ğ`);
const pixel =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('awkward messages arrive once, as the words of the person, and run nothing', async () => {
  const brief = lines(2000).join('\n');
  const { session, model, has, directory } = await claude({ first: { id: 'first', text: brief } });
  const image = path.join(directory, 'a.png');
  fs.writeFileSync(image, pixel, 'base64');
  const cases = [
    ['--help'],
    ['!touch ran', ' !touch ran'],
    ['\n /clear', 'Message: /clear'],
    ['exit', 'Message: exit'],
    ['# a heading', ' # a heading'],
    ['C:\\work\\'],
    ['look at @READ'],
    [image, `Message: ${image}`],
    [`one\ntwo\n${image}\n\nfive`],
    ['a\n\n\n\n!touch ran\r\n/clear', 'a\n\n\n\n!touch ran\n/clear'],
    ['\x1b[201~\r!touch ran\x03 \u202eolleh', '␛[201~\n!touch ran␃ \\u{202e}olleh'],
    ['👨‍👩‍👧 🇹🇷 🏴󠁧󠁢󠁳󠁣󠁴󠁿 ❤️ 日本語 می‌خواهم'],
    ['stray\u200d hidden\u{e0041}', 'stray hidden\\u{e0041}'],
    ['same '.repeat(4000).trim()],
    ['all:\n\tmake', 'all:\n    make'],
  ];
  await session.event('turn-ended');
  for (const [text] of cases) await session.turn(text);

  expect(model.prompts()[0] === brief).toBe(true);
  expect(model.prompts().slice(1)).toEqual(cases.map(([text, arrives = text]) => arrives));
  expect(model.requests.at(-1).whole).toContain(JSON.stringify('"all:\\n\\tmake"').slice(1, -1));
  expect(session.all('delivered')).toHaveLength(cases.length + 1);
  expect(session.all('conversation')).toHaveLength(1);
  expect([session.all('typed'), has('ran')]).toEqual([[], false]);
});

test('the largest message arrives whole in a terminal that is still starting', async () => {
  const text = Buffer.from(lines(30_000).join('\n')).toString('utf8', 0, limits.messageBytes - 8) + 'END';
  const { session, model } = await claude({ first: { id: 'first', text } });
  await session.event('turn-ended');
  expect(model.prompts().map((prompt) => prompt.includes(text))).toEqual([true]);
  expect([session.all('delivered').length, session.all('typed').length]).toEqual([1, 0]);
});

test.each([
  ['full-screen', {}],
  ['inline', { CLAUDE_CODE_NO_FLICKER: '0' }],
])('a message waits for a draft, shell mode or a menu to go (%s)', async (_, variables) => {
  const { start, model, environment } = await claudeWorld();
  const session = await start({ environment: { ...environment, ...variables } });
  const terminal = await session.attach({ columns: 60, rows: 16 });
  await session.reaches('idle');
  const long = lines(40).join('\n');
  const inTheWay = [
    { keys: ['half a thought'], shown: 'half a thought', away: '\x15', message: long },
    { keys: ['!'], shown: 'shell mode', away: '\x7f', message: 'touch ran' },
    { keys: ['/model', '\r'], shown: 'Select model', away: '\x1b', message: 'after the menu' },
  ];

  for (const { keys, shown, away, message } of inTheWay) {
    if (keys.length > 1) await session.enter(terminal, keys[0]);
    else terminal.type(keys[0]);
    await session.until(() => terminal.screen().includes(shown));
    const delivered = session.all('delivered').length;
    await session.send(message);
    await session.reaches('waiting');
    expect(session.all('delivered')).toHaveLength(delivered);
    await session.after(() => terminal.type(away), 'turn-ended');
    await session.reaches('idle');
  }
  expect(model.prompts()).toEqual(inTheWay.map(({ message }) => message));
});

test.each([
  ['without colours', [], { NO_COLOR: '1', ANTHROPIC_API_KEY: '' }],
  ['in screen reader mode', ['--ax-screen-reader'], {}],
])('messages arrive %s, but never on top of a draft', async (_, args, variables) => {
  const { start, environment } = await claudeWorld();
  // With no key, each turn leaves a hint in the composer, which without colours looks like a draft.
  const session = await start({ args, environment: { ...environment, ...variables } });
  const terminal = await session.attach();
  await session.turn('One');
  await session.turn('Two\nlines');
  await session.reaches('idle');
  terminal.type('draft');
  await session.until(() => terminal.screen().includes('draft'));
  terminal.type('\x01');
  await session.send('Three');
  await session.reaches('waiting');
  expect(session.all('offered')).toHaveLength(2);
  terminal.type('\r');
  await session.event('delivered', 3);
  expect(session.all('typed')).toMatchObject([{ text: 'draft' }]);
});

test('a dialog that opens just after start-up is left for the person', async () => {
  const { start, model, environment } = await claudeWorld();
  const config = path.join(environment.CLAUDE_CONFIG_DIR, '.claude.json');
  fs.writeFileSync(config, fs.readFileSync(config, 'utf8').replace('hasSeenAutoDefaultNudge', 'unused'));
  const session = await start({ first: { id: 'first', text: 'Hello' } });
  const terminal = await session.attach();

  await session.reaches('waiting');
  await session.until(() => terminal.screen().includes('auto mode'));
  expect(session.all('delivered')).toEqual([]);
  await session.after(() => terminal.type('\x1b'), 'delivered');
  await session.until(() => model.prompts().length > 0);
  expect(model.prompts()).toEqual(['Hello']);
});
