import path from 'node:path';
import { ChatChannel } from '../../channels/chat/chat-channel';
import { Memory } from '../../channels/chat/memory';
import { Telegram } from '../../channels/telegram/telegram';
import { JsonFile } from '../../store/json-file';
import { visit } from '../../work/callers/visit';
import { chatsOf } from '../../work/chat/handlers';
import type { Work } from '../../work/work';

export function startChat(work: Work): () => Promise<void> {
  const { home, log } = work.setting;
  const { DEVAM_TELEGRAM_TOKEN, DEVAM_TELEGRAM_API } = process.env;
  const format = { version: 1, schema: Memory, initial: () => ({}) };
  const telegram = new ChatChannel({
    serviceName: 'Telegram',
    serviceFor: (token) => new Telegram(token, DEVAM_TELEGRAM_API || undefined),
    standingToken: DEVAM_TELEGRAM_TOKEN || undefined,
    tokenAdvice: 'Set Telegram up in VS Code, or start `devam serve` with DEVAM_TELEGRAM_TOKEN.',
    openFile: () => JsonFile.open(path.join(home.root, 'telegram.json'), format),
    visit: (name, language) =>
      visit(work, { channel: 'telegram', trusted: true, name, language, listens: true }),
    onChange: () => work.audience.changed(undefined),
    now: () => work.setting.now(),
    log,
  });
  chatsOf(work).telegram = telegram;
  return () => telegram.close();
}
