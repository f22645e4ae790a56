import fc from 'fast-check';
import { expect, test } from 'vitest';
import { issueCode, redeemCode } from '../../../src/channels/chat/bot';
import { LinkedChat, split } from '../../../src/channels/chat/linked-chat';
import { approvalPost, outcomeOf } from '../../../src/channels/chat/posts/approval-post';
import { telegram as definition } from '../../../src/channels/telegram/telegram';
import { describeAsk } from '../../../src/work/core/describe-ask';
import { translator } from '../../../src/i18n/phrase';
import { startTelegram } from '../../support/telegram';

const approval = (ask) => {
  const names = { title: 'Checkout', project: 'shop', agentName: 'Codex', directory: '/shop' };
  return { id: 'a'.repeat(80), task: 1, run: 1, state: 'pending', ask, command: describeAsk(ask), ...names };
};
const running = (command) => approval({ kind: 'command', command, directory: '/shop' });
const labels = ({ buttons }) => buttons.flat().map(({ label }) => label);

function memoryFile() {
  let memory = {};
  return { get: () => memory, set: (next) => (memory = next) };
}

async function linkedChat() {
  const telegram = await startTelegram();
  const link = { chat: '1001', handled: [], messages: [], awaited: [], told: [] };
  const service = definition.connect(telegram.token, { DEVAM_TELEGRAM_API: `${telegram.url}/` });
  const log = { warn: () => undefined };
  const around = { service, file: memoryFile(), log, now: Date.now, signal: new AbortController().signal };
  return { telegram, phone: telegram.chat(), chat: new LinkedChat(undefined, link, around) };
}

test('splitting loses nothing, keeps within the length, and cuts no character in two', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '😀'), maxLength: 120, size: 'max' });
  const spans = fc.array(fc.record({ text, style: fc.constantFrom('bold', 'code') }));
  const property = fc.property(spans, fc.integer({ min: 10, max: 60 }), (given, length) => {
    const parts = split(given, length);
    const textOf = (some) => some.map((span) => span.text).join('');
    for (const part of parts)
      expect([textOf(part).length <= length, textOf(part).isWellFormed()]).toEqual([true, true]);
    expect(textOf(parts.flat().filter(({ style }) => style))).toBe(textOf(given));
  });
  fc.assert(property, { seed: 1 });
});

test('a long command is shown whole, and only its last part has buttons', async () => {
  const { telegram, phone, chat } = await linkedChat();
  const asked = running(`echo ${'😀 `x` <i> '.repeat(900)}\u202e; rm -rf build`);
  await chat.post(approvalPost(asked, translator('en')));
  expect(phone.received().map(({ buttons }) => buttons.length)).toEqual([0, 0, 2]);
  expect(
    phone
      .received()
      .flatMap(({ code }) => code)
      .join(''),
  ).toBe(`${asked.command}/shop`);
  expect(phone.received().at(-1).text).toContain('\\u{202e}; rm -rf build');
  expect(telegram.violations).toEqual([]);
});

test('a command of which a part was not taken gets no buttons', async () => {
  const { telegram, phone, chat } = await linkedChat();
  telegram.hinder('sendMessage', 400, 'Bad Request');
  await chat.post(approvalPost(running('x'.repeat(5000)), translator('en')));
  expect(phone.received()).toEqual([]);
});

test('each kind of request offers only the answers that a chat can give', () => {
  const question = (options) =>
    approval({ kind: 'questions', questions: [{ text: 'Which?', options, multiple: false }] });
  const offered = (asked) => labels(approvalPost(asked, translator('en')));
  expect(offered(running('x'.repeat(40_000)))).toEqual(['Deny']);
  expect(offered(approval({ kind: 'plan', plan: 'Paint it.' }))).toEqual(['Go ahead', 'Deny']);
  expect(offered(approval({ kind: 'terminal', description: 'Log in' }))).toEqual([]);
  expect(offered(question([{ label: 'Red' }, { label: 'Green' }]))).toEqual(['Red', 'Green', 'Decline']);
  expect(offered(question([]))).toEqual(['Decline']);
});

test('a link code is kept hashed, and expires', () => {
  const file = memoryFile();
  const { code, expiresAt } = issueCode(file, 0);
  const redeem = (now) =>
    redeemCode(file, { id: '1', chat: '1', sender: 'me', text: code }, { bot: 'bot', now });
  expect(JSON.stringify(file.get())).not.toContain(code);
  expect([redeem(expiresAt + 1), redeem(expiresAt), redeem(expiresAt)]).toEqual([false, true, false]);
});

test('an answer was given "here" only in the chat that gave it', () => {
  const allowed = { state: 'resolved', answered: { channel: 'telegram', answer: { decision: 'allow' } } };
  expect(
    ['telegram', 'another'].map((serviceId) => outcomeOf(allowed, { t: translator('en'), serviceId })),
  ).toEqual(['Allowed here', 'Allowed in the Telegram chat']);
});
