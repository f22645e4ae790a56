import * as z from 'zod';
import { isOperation } from '../../contract/operations/all';
import { Sent } from '../../contract/result';
import { staleMs } from './handle-message';
import { plain, settledData, type LinkedChat } from './linked-chat';
import { answerFrom, approvalButtons, outcomeOf, pick } from './posts/approval-post';
import { findingButtons } from './posts/findings-post';
import { changesData, changesPost } from './posts/result-post';
import { report, reportSent } from './report';
import type { Tap } from './service';
import { settleApproval } from './settle-cards';
import type { CardOf, Outgoing, StoredMessage } from './state';

/** Acts on a button, and returns the replies. */
export async function handleTap(chat: LinkedChat, tap: Tap): Promise<Outgoing[]> {
  const { t } = chat;

  const isFresh = await chat.acknowledge(tap);
  const known = chat.storedMessage(tap.message);
  if (tap.data === settledData) return [];
  if (tap.data === changesData && known?.about) return [await changesPost(chat, known.about)];
  if (known?.outcome)
    return [plain(t`Too late. ${known.outcome}. Your answer was not applied.`, known.about)];
  if (!known?.card) return [plain(t`That button has expired. Nothing was done.`)];
  // A tap has no timestamp. One that the app stopped waiting for may be as old as its message.
  if (!isFresh && chat.now() - known.at > staleMs)
    return [
      plain(
        t`A tap of yours waited while Devam was away, and nothing was done. Tap again if you still want it.`,
      ),
    ];

  switch (known.card.kind) {
    case 'choices':
      return choose(chat, tap, known.card);
    case 'approval':
      return answer(chat, tap, { ...known, card: known.card });
    case 'findings':
      return sortFindings(chat, tap, known.card);
    case 'held':
      return settleHeld(chat, tap, known.card);
    case 'actions':
      return runAction(chat, tap, known.card);
    case 'rule':
      await chat.devam.call('rule.revoke', { rule: known.card.rule });
      await chat.settle(tap.message, t`Revoked`);
      return [];
    case 'waiting':
      return [];
  }
}

async function choose(chat: LinkedChat, tap: Tap, card: CardOf<'choices'>): Promise<Outgoing[]> {
  const { request: id = tap.id, choices, extras } = card;
  const choice = choices[Number(tap.data)];
  const result =
    choice &&
    (await chat.devam.call('words.act', { id, intent: choice.intent, ...(await chat.fetchExtras(extras)) }));
  await chat.settle(tap.message, choice ? `✓ ${choice.label}` : chat.t`Nothing was done`);
  return result ? report(chat, result, { id, message: tap.message }) : [];
}

async function runAction(
  chat: LinkedChat,
  tap: Tap,
  { actions, lasting, whileWaiting }: CardOf<'actions'>,
): Promise<Outgoing[]> {
  const action = actions[Number(tap.data)];
  const { about } = chat.storedMessage(tap.message) ?? {};
  const task =
    whileWaiting && about ? await chat.devam.call('task.summary', { task: about.task }) : undefined;
  if (!action || !isOperation(action.name) || task?.waiting?.state !== whileWaiting) {
    await chat.settle(tap.message, chat.t`No longer offered`);
    return [plain(chat.t`That button has expired. Nothing was done.`)];
  }
  const output = await chat.devam.call(action.name, { id: tap.id, ...action.input });
  if (!lasting) await chat.settle(tap.message, `✓ ${action.label}`);
  const sent = Sent.safeParse(output).data;
  if (sent) return [await reportSent(chat, sent, tap.message)];
  const told = Told.safeParse(output).data;
  return told ? [plain([told.summary, ...told.warnings].join('\n'), about)] : [];
}

/** An operation's own account of what it did. */
const Told = z.object({ summary: z.string(), warnings: z.array(z.string()).default([]) });

async function answer(
  chat: LinkedChat,
  { message, data }: Tap,
  known: StoredMessage & { card: CardOf<'approval'> },
): Promise<Outgoing[]> {
  const asked = (await chat.devam.call('approval.list', {})).find(({ id }) => id === known.card.approval);
  if (!asked) {
    const outcome = await settleApproval(chat, message, known.card);
    return [plain(chat.t`Too late. ${outcome}. Your answer was not applied.`, known.about)];
  }
  const picked = pick(asked.ask, known.card.picked, data);
  const answer = answerFrom(asked.ask, picked, data);
  if (!answer) {
    chat.storeMessage({ ...known, card: { ...known.card, picked } });
    await chat.setButtons(message, approvalButtons(asked, picked, chat.t));
    return [];
  }
  const outcome = await chat.devam.call('approval.answer', { approval: asked.id, answer });
  if (outcome.state !== 'resolved')
    return [plain(chat.t`Sent. The agent has not taken it yet.`, known.about)];
  await chat.settle(message, outcomeOf(outcome, chat));
  return [];
}

async function settleHeld(
  chat: LinkedChat,
  tap: Tap,
  { task, message }: CardOf<'held'>,
): Promise<Outgoing[]> {
  if (tap.data === 'first') {
    const { runs } = await chat.devam.call('task.show', { task, turns: { limit: 0 } });
    const queue = runs.find(({ messages }) => messages.some(({ id }) => id === message))?.messages;
    const before = queue?.find(({ state }) => state === 'queued')?.id;
    await chat.devam.call('message.move', { task, message, before });
    return [plain(chat.t`It goes next.`)];
  }
  if (tap.data === 'drop') {
    await chat.devam.call('message.cancel', { task, message });
    await chat.settle(tap.message, chat.t`Dropped`);
    return [];
  }
  const sent = await chat.devam.call('message.send', {
    id: tap.id,
    task,
    message,
    now: tap.data === 'now' || undefined,
  });
  await chat.settle(tap.message, chat.t`Sent`);
  return [await reportSent(chat, sent, tap.message)];
}

async function sortFindings(
  chat: LinkedChat,
  tap: Tap,
  { task, findings: shown }: CardOf<'findings'>,
): Promise<Outgoing[]> {
  const { devam, t } = chat;
  const showTicks = async () =>
    chat.setButtons(tap.message, findingButtons(shown, await devam.call('findings.list', { task }), t));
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
