import type { ChatSetUp, chatOperations } from '../../contract/operations/chat';
import { DevamError } from '../../model/errors';
import { perWork } from '../per-work';
import type { Table, Work } from '../work';

export const chatHandlers: Table<typeof chatOperations> = {
  'telegram.status': (work) => telegram(work).status(),
  'telegram.token': (work, { token }) => telegram(work).useToken(token ?? undefined),
  'telegram.link': (work) => telegram(work).link(),
  'telegram.unlink': (work) => telegram(work).unlink(),
};

/** A channel is a caller, so the owner's start-up makes it and leaves it here. */
export const chatsOf = perWork((): { telegram?: ChatSetUp } => ({}));

function telegram(work: Work): ChatSetUp {
  const { telegram } = chatsOf(work);
  if (!telegram) throw new DevamError('unreachable', 'Telegram is not running in this Devam.');
  return telegram;
}
