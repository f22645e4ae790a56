import path from 'node:path';
import { ChatChannel } from '../../channels/chat/chat-channel';
import { ChatState } from '../../channels/chat/state';
import { Client } from '../../contract/client';
import { ChatServiceId, chatTokenVariable, type ChatTokens } from '../../contract/operations/chat';
import { relayChatTokens } from '../../contract/relay-chat-tokens';
import type { Home } from '../../platform/paths';
import { JsonFile } from '../../store/json-file';
import { chatsOf } from '../../work/channels/chat';
import type { Work } from '../../work/core/work';
import { connectInProcess } from '../../work/handlers';

/** Opens a channel for each chat service. Returns the way to close them. */
export function startChat(work: Work): () => Promise<void> {
  const { home, log, environment = process.env } = work.options;
  const format = { version: 1, schema: ChatState, initial: () => ({}) };
  const channels = ChatServiceId.options.map((id) => {
    const channel = new ChatChannel({
      id,
      environment,
      openFile: () => JsonFile.open(path.join(home.root, `${id}.json`), format),
      connect: (name, language) =>
        connectInProcess(work, { channel: id, trusted: true, name, language, listens: true }),
      onChange: () => work.connections.changed(undefined),
      now: () => work.options.now(),
      log,
    });
    chatsOf(work).set(id, channel);
    return channel;
  });
  return async () => {
    await Promise.all(channels.map((channel) => channel.close()));
  };
}

/** For `devam serve`: shares its bots' tokens with a window that owns, and keeps the window's for when it closes. */
export function shareChatTokens(home: Home, environment: NodeJS.ProcessEnv = process.env): () => void {
  const own: ChatTokens = {};
  for (const id of ChatServiceId.options) {
    const token = environment[chatTokenVariable(id)]?.trim();
    if (token) own[id] = token;
  }
  const client = new Client({ home, caller: () => ({ channel: 'cli', trusted: true, listens: true }) });
  relayChatTokens(client, own);
  return () => client.close();
}
