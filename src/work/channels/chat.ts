import type { chatOperations, ChatServiceId, ChatSetUp, ChatTokens } from '../../contract/operations/chat';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { perWork, type HandlerTable, type Work } from '../core/work';

export const chatHandlers: HandlerTable<typeof chatOperations> = {
  'chat.status': (work, { service }) => chatOf(work, service).status(),
  'chat.tokenHelp': (work, { service }) => chatOf(work, service).tokenHelp,
  'chat.token': (work, { service, token }) => chatOf(work, service).useToken(token ?? undefined),
  'chat.relay': (work, { tokens }) => relay(work, tokens),
  'chat.link': (work, { service }) => chatOf(work, service).link(),
  'chat.unlink': (work, { service }) => chatOf(work, service).unlink(),
};

/** A channel is a caller, so the owner's start-up makes it and leaves it here. */
export const chatsOf = perWork(() => new Map<ChatServiceId, ChatSetUp>());

function chatOf(work: Work, service: ChatServiceId): ChatSetUp {
  const chat = chatsOf(work).get(service);
  if (!chat) throw new DevamError('unreachable', msg`Chat services are not running in this Devam.`);
  return chat;
}

function relay(work: Work, offered: ChatTokens): ChatTokens {
  const inUse: ChatTokens = {};
  for (const [service, chat] of chatsOf(work)) {
    if (offered[service]) chat.inheritToken(offered[service]);
    if (chat.token) inUse[service] = chat.token;
  }
  return inUse;
}
