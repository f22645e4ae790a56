import type { Choice, Intent, Readings } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { counted, type Translator } from '../../i18n/phrase';
import { hasCode, messageOf } from '../../model/errors';
import { oneLine } from '../../model/text';
import { focusWhenWritten, noteFailure, noteSent } from './focus';
import { plain, type LinkedChat } from './linked-chat';
import { statusPosts } from './posts/status-post';
import { report, reportSent } from './report';
import type { IncomingMessage } from './service';
import type { About, Focus, Outgoing } from './state';

const hourMs = 60 * 60 * 1000;
/** What waited this long for a sleeping laptop may have been overtaken by events. */
export const staleMs = 2 * hourMs;

/** Acts on a message from the person, and returns the replies. */
export async function handleMessage(chat: LinkedChat, incoming: IncomingMessage): Promise<Outgoing[]> {
  const { devam, t } = chat;

  const { id, text, replyTo } = incoming;
  if (text === undefined) return [plain(t`Devam reads text only. Nothing was sent.`)];
  if (/^\/(start|help)(\s|$)/.test(text)) return [plain(helpText(t))];
  if (text.trim() === '/status') return statusPosts(chat);

  const replied = replyTo === undefined ? undefined : chat.storedMessage(replyTo);
  const doubt = doubtAbout(chat, incoming, replied?.about);
  if (replied?.card?.kind === 'held' && !doubt) {
    const { task, message } = replied.card;
    return [
      await reportSent(chat, await devam.call('message.send', { id, task, message, text }), incoming.message),
    ];
  }

  const focus = replied?.about ? null : await focusWhenWritten(chat, incoming);
  try {
    const result = await route(chat, { id, text }, { about: replied?.about, focus, doubt });
    noteFailure(chat, incoming, null);
    if ('warnings' in result) noteSent(chat, incoming, result.task);
    return await report(chat, result, incoming);
  } catch (error) {
    noteFailure(chat, incoming, focus === 'unknown' ? null : focus);
    throw error;
  }
}

interface RouteContext {
  /** What the message replies to. */
  about: About | undefined;
  focus: Focus | null | 'unknown';
  /** A question to put before anything is done. */
  doubt: string | undefined;
}

async function route(
  { devam, t }: LinkedChat,
  { id, text }: { id: string; text: string },
  { about, focus, doubt }: RouteContext,
): Promise<Result> {
  const utterance = about ? { text, task: about.task } : focus === 'unknown' ? { text } : { text, focus };
  const readings = await devam.call('words.read', utterance);
  const choices = about ? [asReply(readings, text, about, t)] : readings.choices;
  const intent = about || readings.question === undefined ? choices[0]?.intent : undefined;
  const ask = (question: string, choices: Choice[]): Result => ({
    action: 'ask',
    summary: `${question}\n“${oneLine(text, 300)}”`,
    choices,
    candidates: [],
  });

  const question =
    doubt ??
    (focus === 'unknown'
      ? t`You have spoken to a task elsewhere since you wrote this. Where should it go?`
      : undefined);
  if (question && intent?.action !== 'recall') return ask(question, choices);
  try {
    return await (about && intent
      ? devam.call('words.act', { id, intent })
      : devam.call('words.say', { id, ...utterance }));
  } catch (error) {
    if (!hasCode(error, 'replaced') || intent?.action !== 'continue') throw error;
    return ask(messageOf(error), [
      sendTo({ ...intent, run: undefined }, t),
      { intent: { ...intent, takeBack: true }, label: t`Go back and send`, detail: t`stops the other agent` },
    ]);
  }
}

function doubtAbout(
  chat: LinkedChat,
  { sentAt, replyTo }: IncomingMessage,
  about: About | undefined,
): string | undefined {
  const { t } = chat;
  const waitedMs = chat.now() - sentAt;
  if (waitedMs > staleMs)
    return t`This waited ${counted(Math.floor(waitedMs / hourMs), 'hour')} for Devam. Do you still want it?`;
  return replyTo !== undefined && !about
    ? t`Devam knows of no run behind the message you replied to. Where should this go?`
    : undefined;
}

/** A reply may ask for something of its task, such as a review. Anything else is words for the run that it answers. */
function asReply(
  { choices: [best], question }: Readings,
  text: string,
  { task, run }: About,
  t: Translator,
): Choice {
  const meant =
    question === undefined && best && 'task' in best.intent && best.intent.task === task ? best : undefined;
  if (meant && (meant.intent.action !== 'continue' || meant.intent.run !== undefined)) return meant;
  return sendTo({ action: 'continue', task, run, instruction: text }, t);
}

function sendTo(intent: Intent & { action: 'continue' }, t: Translator): Choice {
  return {
    intent,
    label: t`Send to #${intent.task}`,
    detail: intent.run ? t`run ${intent.run}` : t`its current run`,
  };
}

export function helpText(t: Translator): string {
  return [
    t`Write as you would at the desk: "make the button green", "review it with codex", "what happened yesterday?"`,
    t`A reply to a message goes to the run that it came from. Only a button approves a command.`,
    t`/status lists what needs you.`,
  ].join('\n');
}
