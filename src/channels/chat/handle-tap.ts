import { staleMs } from './handle-message';
import { plain, settledData, type LinkedChat } from './linked-chat';
import type { CardOf, Outgoing, StoredMessage } from './memory';
import { approvalPhrases } from './phrases/approval-phrases';
import { replyPhrases } from './phrases/reply-phrases';
import { answerFrom, approvalButtons, outcomeOf, pick } from './posts/approval-post';
import { findingButtons } from './posts/findings-post';
import { changesData, changesPost } from './posts/result-post';
import { report, reportSent } from './report';
import type { Tap } from './service';
import { settleApproval } from './settle-cards';

/** Acts on a button, and returns the replies. */
export async function handleTap(chat: LinkedChat, tap: Tap): Promise<Outgoing[]> {
  const say = replyPhrases[chat.language];
  const prompt = await chat.acknowledge(tap);
  const known = chat.recall(tap.message);
  if (tap.data === settledData) return [];
  if (tap.data === changesData && known?.about) return [await changesPost(chat, known.about)];
  if (known?.outcome) return [plain(approvalPhrases[chat.language].expired(known.outcome), known.about)];
  if (!known?.card) return [plain(say.buttonExpired)];
  // A tap bears no time. One that the app gave up on may be as old as its message.
  if (!prompt && chat.now() - known.at > staleMs) return [plain(say.tapWaited)];

  switch (known.card.kind) {
    case 'choices':
      return choose(chat, tap, known.card);
    case 'approval':
      return answer(chat, tap, { ...known, card: known.card });
    case 'findings':
      return sortFindings(chat, tap, known.card);
    case 'held':
      return settleHeld(chat, tap, known.card);
    case 'waiting':
      return [];
  }
}

async function choose(
  chat: LinkedChat,
  { message, data }: Tap,
  card: CardOf<'choices'>,
): Promise<Outgoing[]> {
  const choice = card.choices[Number(data)];
  const result = choice && (await chat.devam.call('words.act', { id: card.request, intent: choice.intent }));
  await chat.settle(message, choice ? `✓ ${choice.label}` : replyPhrases[chat.language].nothingDone);
  return result ? report(chat, result, { id: card.request, message }) : [];
}

async function answer(
  chat: LinkedChat,
  { message, data }: Tap,
  known: StoredMessage & { card: CardOf<'approval'> },
): Promise<Outgoing[]> {
  const say = approvalPhrases[chat.language];
  const asked = (await chat.devam.call('approval.list', {})).find(({ id }) => id === known.card.approval);
  if (!asked) {
    const outcome = await settleApproval(chat, message, known.card);
    return [plain(say.expired(outcome), known.about)];
  }
  const picked = pick(asked.ask, known.card.picked, data);
  const answer = answerFrom(asked.ask, picked, data);
  if (!answer) {
    chat.note({ ...known, card: { ...known.card, picked } });
    await chat.setButtons(message, approvalButtons(asked, picked, chat.language));
    return [];
  }
  const outcome = await chat.devam.call('approval.answer', { approval: asked.id, answer });
  if (outcome.state !== 'resolved') return [plain(say.notTaken, known.about)];
  await chat.settle(message, outcomeOf(outcome, chat.language));
  return [];
}

async function settleHeld(
  chat: LinkedChat,
  tap: Tap,
  { task, message }: CardOf<'held'>,
): Promise<Outgoing[]> {
  const say = replyPhrases[chat.language].held;
  if (tap.data !== 'send') {
    await chat.devam.call('message.cancel', { task, message });
    await chat.settle(tap.message, say.dropped);
    return [];
  }
  const sent = await chat.devam.call('message.send', { id: tap.id, task, message });
  await chat.settle(tap.message, say.sent);
  return [await reportSent(chat, sent, tap.message)];
}

async function sortFindings(
  chat: LinkedChat,
  tap: Tap,
  { task, findings: shown }: CardOf<'findings'>,
): Promise<Outgoing[]> {
  const { devam, language } = chat;
  const showTicks = async () =>
    chat.setButtons(
      tap.message,
      findingButtons(shown, await devam.call('findings.list', { task }), language),
    );
  const all = await devam.call('findings.list', { task });
  const open = all.filter(({ id, state }) => state === 'open' && shown.includes(id));
  if (tap.data === 'all' || tap.data === 'ticked') {
    const findings = open.filter(({ ticked }) => ticked || tap.data === 'all').map(({ id }) => id);
    const sent = await devam.call('findings.send', { id: tap.id, task, findings });
    await showTicks();
    return [await reportSent(chat, sent, tap.message)];
  }
  const finding = open.find(({ id }) => id === shown[Number(tap.data)]);
  if (finding) await devam.call('findings.mark', { task, findings: [finding.id], ticked: !finding.ticked });
  await showTicks();
  return [];
}
