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
  const brief = lines(200).join('\n');
  const { session, model, has, directory } = await claude({ first: { id: 'first', text: brief } });
  const image = path.join(directory, 'a.png');
  fs.writeFileSync(image, pixel, 'base64');
  const inside = [
    ['a\n\n\n\n!touch ran\r\n/clear', 'a\n\n\n\n!touch ran\n/clear'],
    ['\x1b[201~\r!touch ran\x03 \u202eolleh', '␛[201~\n!touch ran␃ \\u{202e}olleh'],
    ['👨‍👩‍👧 🇹🇷 🏴󠁧󠁢󠁳󠁣󠁴󠁿 ❤️ 日本語 می‌خواهم'],
    ['stray\u200d hidden\u{e0041}', 'stray hidden\\u{e0041}'],
    ['same '.repeat(4000).trim()],
  ];
  const cases = [
    ['--help'],
    ['!touch ran', ' !touch ran'],
    ['\n /clear', 'Message: /clear'],
    ['exit', 'Message: exit'],
    ['# a heading', ' # a heading'],
    ['C:\\work\\'],
    ['look at @READ'],
    ['/tmp/x is broken'],
    [`${image}\n\nthree`, `@${image}\n\nthree`],
    [`${directory}/absent.png`],
    [inside.map(([text]) => text).join('\n'), inside.map(([text, arrives = text]) => arrives).join('\n')],
    ['all:\n\tmake', 'all:\n    make'],
  ];
  await session.event('turn-ended');
  for (const [text] of cases) await session.turn(text);

  expect(model.prompts()[0] === brief).toBe(true);
  expect(model.prompts().slice(1)).toEqual(cases.map(([text, arrives = text]) => arrives));
  expect(model.requests.at(-1).whole).toContain('all:\\n\\tmake');
  expect(model.requests.at(-1).whole).toContain('"media_type":"image/png"');
  expect(session.all('delivered')).toHaveLength(cases.length + 1);
  expect(session.all('conversation')).toHaveLength(1);

  const largest = Buffer.from(lines(30_000).join('\n')).toString('utf8', 0, limits.messageBytes - 8) + 'END';
  await session.turn(largest);
  expect(model.prompts().at(-1).includes(largest)).toBe(true);
  expect([session.all('typed'), has('ran')]).toEqual([[], false]);
});

test.each([
  ['full-screen', {}],
  ['inline', { CLAUDE_CODE_NO_FLICKER: '0' }],
])('messages arrive at any size of terminal, but never on top of a draft (%s)', async (_, variables) => {
  const { start, model, environment } = await claudeWorld();
  const session = await start({ environment: { ...environment, ...variables } });
  const terminal = await session.attach({ columns: 100, rows: 11 });
  const message = `same\nsame\n\n${'a long line '.repeat(100)}\n${lines(20).join('\n')}`;
  for (const [columns, rows] of [
    [100, 11],
    [20, 6],
    [8, 2],
  ]) {
    terminal.resize({ columns, rows });
    await session.turn(message);
  }
  await session.reaches('idle');

  // The second line is empty and the first is off the screen, so this looks like no draft at all.
  terminal.type('draft\n');
  await session.send('held back');
  await session.until(() => /There is unsent text/.test(session.all('activity').at(-1).waitingFor));
  await session.after(() => terminal.type('\x03'), 'turn-ended');
  expect(model.prompts()).toEqual([message, message, message, 'held back']);
  expect(session.all('delivered')).toHaveLength(4);
});

test("messages and interrupts use the person's own keys, as they are now", async () => {
  const { session, model, environment } = await claude();
  const bind = (bindings) =>
    fs.writeFileSync(
      path.join(environment.CLAUDE_CONFIG_DIR, 'keybindings.json'),
      JSON.stringify({ bindings: [{ context: 'Chat', bindings }] }),
    );
  bind({
    enter: 'chat:newline',
    'ctrl+s': 'chat:submit',
    'ctrl+j': null,
    escape: null,
    'ctrl+q': 'chat:cancel',
  });
  await session.send('one\n@HOLD never');
  await session.until(() => model.requests.length === 1);
  await session.after(() => session.keeper.interrupt(), 'turn-ended');
  await session.turn('two');
  expect(model.prompts()).toEqual(['one\n@HOLD never', 'two']);
});

test("a prompt that a hook of the person's blocks is refused with its reason, and the next arrives alone", async () => {
  const command = `case "$(cat)" in
    *secret*) echo "No secrets" >&2; exit 2;;
    *halt*) echo '{"continue":false,"stopReason":"Not today"}';;
  esac`;
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] };
  const { session, model } = await claude({ settings: { hooks } });
  const terminal = await session.attach();
  await session.keeper.tell({ text: 'A review found a typo.', until: 7 });
  for (const [text, reason] of [
    ['a secret\nof two lines', 'No secrets'],
    ['halt', 'Not today'],
  ]) {
    const held = await session.after(() => session.send(text), 'held');
    expect(held.because).toBe(`A hook of yours blocked it: ${reason}`);
    await session.reaches('idle');
  }
  await session.turn('fine');
  expect([model.prompts(), session.all('delivered').length]).toEqual([['fine'], 1]);
  expect(model.requests[0].whole).toContain('A review found a typo.');

  await session.reaches('idle');
  await session.after(() => session.enter(terminal, 'my own secret'), 'turn-ended');
  expect(session.all('typed')).toEqual([]);
});

test('a message waits for shell mode or a menu to go', async () => {
  const { session, model } = await claude();
  const terminal = await session.attach({ columns: 60, rows: 16 });
  await session.reaches('idle');
  const inTheWay = [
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
  const three = await session.send('Three');
  await session.reaches('waiting');
  expect(session.all('offered')).toHaveLength(2);
  await session.keeper.cancel(three);
  await session.after(() => terminal.type('\r'), 'turn-ended');
  await session.turn('Four');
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
