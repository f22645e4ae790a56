import { expect, onTestFinished, test } from 'vitest';
import { ChatChannel } from '../../../src/channels/chat/chat-channel';
import { startTelegram } from '../../support/telegram';

const nothingWaits = {
  overview: { needsYou: [], live: [] },
  'approval.list': [],
  'backlog.list': [],
  'usage.limits': [],
  'words.pending': [],
};

test("the bot speaks the language of the person's app, calls Devam in it, and keeps it while the app is silent", async () => {
  const telegram = await startTelegram();
  const visits = new Set();
  let memory = {};
  const channel = new ChatChannel({
    id: 'telegram',
    environment: telegram.environment,
    openFile: () => ({ get: () => memory, set: (next) => (memory = next) }),
    connect(_name, language) {
      visits.add(language);
      const call = (name) => Promise.resolve(nothingWaits[name]);
      return { call, onEvent: () => undefined, close: () => visits.delete(language) };
    },
    onChange: () => undefined,
    now: Date.now,
    log: { warn: () => undefined },
  });
  onTestFinished(() => channel.close());
  const phone = telegram.chat();

  telegram.chat({ language: 'tr-TR' }).say((await channel.link()).code);
  await phone.next("Bu sohbet Devam'a bağlandı.");
  phone.say('/status');
  await phone.next('Sizi bekleyen bir şey yok.');
  expect([memory.link.language, ...visits]).toEqual(['tr', 'tr']);

  telegram.chat({ language: 'xx' }).say('/status');
  await phone.next('Nothing needs you.');
  expect([memory.link.language, ...visits]).toEqual(['en', 'en']);
});
