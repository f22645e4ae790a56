import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { LongLine } from '../../../src/agents/history/json-lines-file';
import { PastSession } from '../../../src/agents/history/past-session';
import { histories } from '../../../src/work/import/transcripts';
import { exchange, fixture, lines } from '../../support/history/past';
import { scratch } from '../../support/scratch';

async function read(agent, text) {
  const file = path.join(scratch(), 'transcript.jsonl');
  fs.writeFileSync(file, text);
  const past = new PastSession(
    histories.find((each) => each.agent === agent),
    { providerId: 'id', file },
    0,
  );
  await past.records.read();
  return Object.assign(past, { file });
}

const told = ({ turns }) =>
  turns.map(({ prompts, state, answer }) => [prompts.map(({ text }) => text).join(' + '), state, answer]);
const noFlaws = { 'damaged-line': 0, 'unfinished-line': 0, 'long-line': 0 };

describe.each([
  ['claude', 'cart'],
  ['codex', 'price'],
])('a transcript of %s', (agent, thing) => {
  const text = fixture(agent);
  const turns = [
    [`Add a ${thing}`, 'completed', `Added the ${thing}.`],
    ['Rename it', 'failed', undefined],
  ];

  test('gives its prompts, answers, failures, files and usage', async () => {
    const past = await read(agent, text);
    const [first, second] = past.turns;
    expect(told(past)).toEqual(turns);
    expect(past).toMatchObject({ directory: '/shop', origin: 'person', records: { flaws: noFlaws } });
    expect([...first.touched]).toEqual([`/shop/${thing}.js`]);
    expect([...first.requests.values()]).toMatchObject(Array(2).fill({ input: 100, cached: 10, output: 20 }));
    expect(first.endedAt).toBeGreaterThan(first.startedAt);
    expect(second.failure.message).toContain('Scripted failure.');
  });

  test.each([
    ['CRLF and a byte order mark', `\ufeff${text.replaceAll('\n', '\r\n')}`, {}],
    ['no last line feed', text.trimEnd(), {}],
    [
      'blank lines and unknown records',
      text.replaceAll('\n', '\n\n{"type":"new"}\nnull\n[1]\n{"type":"user"}\n'),
      {},
    ],
    ['a damaged line', text.replace('\n', '\n{"type":"user","mess\n'), { 'damaged-line': 1 }],
    ['a half-written last line', `${text}{"type":"user","mess`, { 'unfinished-line': 1 }],
  ])('reads the same with %s', async (_name, variant, flaws) => {
    const past = await read(agent, variant);
    expect(told(past)).toEqual(turns);
    expect(past.records.flaws).toEqual({ ...noFlaws, ...flaws });
  });

  test('reads the same however its writing is cut into pieces', async () => {
    const bytes = Buffer.from(text.replace(`Add a ${thing}"}`, `Add a ${thing}","é":"😀"}`));
    const past = await read(agent, '');
    for (let start = 0; start < bytes.length; start += 97) {
      fs.appendFileSync(past.file, bytes.subarray(start, start + 97));
      await past.records.read();
    }
    expect(past.turns).toEqual((await read(agent, text)).turns);
    expect(past.records.flaws).toEqual(noFlaws);
  });
});

test('a line separator inside a prompt stays in it', async () => {
  const past = await read('claude', exchange('/shop', 'one\u2028two', 'Seen.'));
  expect(told(past)).toEqual([['one\u2028two', 'completed', 'Seen.']]);
});

test('a 50 MB line gives up its image and keeps its words', async () => {
  const image = { type: 'image', source: { data: 'A'.repeat(50e6) } };
  const past = await read(
    'claude',
    exchange('/shop', [image, { type: 'text', text: 'What is this?' }], 'A cart.'),
  );
  expect(told(past)).toEqual([['What is this?', 'completed', 'A cart.']]);
  expect(past.records.flaws).toEqual({ ...noFlaws, 'long-line': 1 });
});

test('a string is never cut inside a character or an escape', () => {
  const unit = fc.constantFrom('a', '"', '\\', '\u0001', 'é', '😀', '\n');
  const property = fc.property(fc.string({ unit, minLength: 1, maxLength: 5 }), (piece) => {
    const whole = piece.repeat(Math.ceil(300_000 / piece.length));
    const line = new LongLine();
    line.add(Buffer.from(JSON.stringify({ whole, next: 'kept' })));
    const read = JSON.parse(line.text());
    return read.next === 'kept' && read.whole.length < whole.length && whole.startsWith(read.whole);
  });
  fc.assert(property, { seed: 7, numRuns: 25 });
});

test("Claude Code's own rows are not prompts, and a slash command is one when it is answered", async () => {
  const user = (content, more = {}) => ({ type: 'user', cwd: '/shop', message: { content }, ...more });
  const call = { type: 'tool_use', id: 'call', name: 'Edit', input: { file_path: 'refused.js' } };
  const past = await read(
    'claude',
    lines(
      user('<command-name>/model</command-name>'),
      user('<local-command-stdout>Set</local-command-stdout>'),
    ) +
      exchange('/shop', '<command-name>/fix</command-name>\n<command-args>12</command-args>', 'Started.') +
      exchange('/shop', '<task-notification>done</task-notification>', 'Fixed.') +
      lines(
        user([
          { type: 'text', text: '<ide_opened_file>a.js</ide_opened_file>' },
          { type: 'text', text: 'Edit it' },
        ]),
        { type: 'assistant', message: { content: [call] } },
        { type: 'attachment', attachment: { type: 'queued_command', prompt: 'and test it' } },
        user([{ type: 'tool_result', tool_use_id: 'call', is_error: true }]),
        user('[Request interrupted by user for tool use]'),
        { type: 'custom-title', customTitle: 'Mine' },
        { type: 'ai-title', aiTitle: 'Theirs' },
      ),
  );
  expect(told(past)).toEqual([
    ['/fix 12', 'completed', 'Fixed.'],
    ['Edit it + and test it', 'interrupted', undefined],
  ]);
  expect(past.turns[1].touched.size).toBe(0);
  expect(past.title).toMatchObject({ title: 'Mine', by: 'person' });
});

test("an older Codex's rollout, which marks no turns, is read too", async () => {
  const event = (type, fields) => ({ type: 'event_msg', payload: { type, ...fields } });
  const tokens = { input_tokens: 5, cached_input_tokens: 1, output_tokens: 2 };
  const count = event('token_count', { info: { total_token_usage: tokens, last_token_usage: tokens } });
  const past = await read(
    'codex',
    lines(
      { type: 'session_meta', payload: { cwd: '/shop', source: 'cli' } },
      event('user_message', { message: 'Move it' }),
      event('patch_apply_end', { success: true, changes: { '/shop/a': { move_path: '/shop/b' } } }),
      event('agent_message', { message: 'Moved.' }),
      count,
      event('user_message', { message: 'Again' }),
      count,
      event('turn_aborted', {}),
    ),
  );
  expect(told(past)).toEqual([
    ['Move it', 'completed', 'Moved.'],
    ['Again', 'interrupted', undefined],
  ]);
  expect([...past.turns[0].touched]).toEqual(['/shop/a', '/shop/b']);
  expect(past.turns.map(({ requests }) => requests.size)).toEqual([1, 0]);
});

test('an older Codex lists the files of each patch that applied, however it was called', async () => {
  const row = (type, payload) => ({ timestamp: '2025-10-20T10:00:00.000Z', type, payload });
  const patch = (...headers) =>
    [
      '*** Begin Patch',
      ...headers.map((header) => `*** ${header}`),
      '+*** Add File: quoted',
      '*** End Patch',
    ].join('\n');
  const success = JSON.stringify({
    output: 'Success. Updated the following files:\n',
    metadata: { exit_code: 0 },
  });
  const called = (type, fields, output = success) => [
    row('response_item', { type, call_id: 'call', ...fields }),
    row('response_item', { type: `${type}_output`, call_id: 'call', output }),
  ];
  const tool = (name, input, output) =>
    called('function_call', { name, arguments: JSON.stringify(input) }, output);
  const past = await read(
    'codex',
    lines(
      row('session_meta', { cwd: '/shop', source: 'cli' }),
      row('event_msg', { type: 'user_message', message: 'Edit them' }),
      ...called('custom_tool_call', { name: 'apply_patch', input: patch('Update File: a', 'Move to: b') }),
      ...tool('apply_patch', { input: patch('Delete File: /shop/c') }),
      ...tool('shell', { command: ['apply_patch', patch('Add File: d')], workdir: '/shop/src' }),
      ...tool('shell_command', {
        command: `cd "my lib" && apply_patch <<'EOF'\n${patch('Add File: e')}\nEOF`,
      }),
      ...tool('apply_patch', { input: patch('Add File: refused') }, 'patch rejected by user'),
      ...tool('shell', { command: ['cat', 'old.log'] }),
    ),
  );
  expect([...past.turns[0].touched]).toEqual([
    '/shop/a',
    '/shop/b',
    '/shop/c',
    '/shop/src/d',
    '/shop/my lib/e',
  ]);
});

test("a summary is a session's title only if it ends at one of that session's rows", async () => {
  const conversation = exchange('/shop', 'Add a cart', 'Added.');
  const own = { type: 'summary', summary: 'Own', leafUuid: JSON.parse(conversation.split('\n')[1]).uuid };
  const foreign = { type: 'summary', summary: 'Foreign', leafUuid: 'elsewhere' };
  const titleOf = async (text) => (await read('claude', text)).title?.title;
  expect(await titleOf(lines(foreign) + conversation)).toBeUndefined();
  expect(await titleOf(lines(own, foreign) + conversation)).toBe('Own');
  expect(await titleOf(conversation + lines(own, foreign))).toBe('Own');
});
