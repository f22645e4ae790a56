import type { Choice, Intent, Readings } from '../../contract/intent';
import type { Result } from '../../contract/result';
import type { Language } from '../../i18n/languages';
import { hasCode, messageOf } from '../../model/errors';
import { oneLine } from '../../model/text';
import { focusWhenWritten, noteFailure, noteSent } from './focus';
import { plain, type LinkedChat } from './linked-chat';
import type { About, Focus, Outgoing } from './memory';
import { replyPhrases } from './phrases/reply-phrases';
import { statusPosts } from './posts/status-post';
import { report, reportSent } from './report';
import type { Said } from './service';

const hourMs = 60 * 60 * 1000;
/** What waited this long for a sleeping laptop may have been overtaken by events. */
export const staleMs = 2 * hourMs;

/** Acts on a message from the person, and returns the replies. */
export async function handleMessage(chat: LinkedChat, said: Said): Promise<Outgoing[]> {
  const { devam, language } = chat;
  const say = replyPhrases[language];
  const { id, text, replyTo } = said;
  if (text === undefined) return [plain(say.textOnly)];
  if (/^\/(start|help)(\s|$)/.test(text)) return [plain(say.help)];
  if (text.trim() === '/status') return statusPosts(chat);

  const replied = replyTo === undefined ? undefined : chat.recall(replyTo);
  const doubt = doubtAbout(chat, said, replied?.about);
  if (replied?.card?.kind === 'held' && !doubt) {
    const { task, message } = replied.card;
    return [
      await reportSent(chat, await devam.call('message.send', { id, task, message, text }), said.message),
    ];
  }

  const focus = replied?.about ? null : await focusWhenWritten(chat, said);
  try {
    const result = await route(chat, { id, text }, { about: replied?.about, focus, doubt });
    noteFailure(chat, said, null);
    if ('warnings' in result) noteSent(chat, said, result.task);
    return await report(chat, result, said);
  } catch (error) {
    noteFailure(chat, said, focus === 'unknown' ? null : focus);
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
  { devam, language }: LinkedChat,
  { id, text }: { id: string; text: string },
  { about, focus, doubt }: RouteContext,
): Promise<Result> {
  const say = replyPhrases[language];
  const utterance = about ? { text, task: about.task } : focus === 'unknown' ? { text } : { text, focus };
  const readings = await devam.call('words.read', utterance);
  const choices = about ? [asReply(readings, text, about, language)] : readings.choices;
  const intent = about || readings.question === undefined ? choices[0]?.intent : undefined;
  const ask = (question: string, choices: Choice[]): Result => ({
    action: 'ask',
    summary: `${question}\n“${oneLine(text, 300)}”`,
    choices,
    candidates: [],
  });

  const question = doubt ?? (focus === 'unknown' ? say.focusMoved : undefined);
  if (question && intent?.action !== 'recall') return ask(question, choices);
  try {
    return await (about && intent
      ? devam.call('words.act', { id, intent })
      : devam.call('words.say', { id, ...utterance }));
  } catch (error) {
    if (!hasCode(error, 'replaced') || intent?.action !== 'continue') throw error;
    return ask(messageOf(error), [
      { intent: { ...intent, run: undefined }, ...say.sendTo(intent.task) },
      { intent: { ...intent, takeBack: true }, ...say.takeBack },
    ]);
  }
}

function doubtAbout(
  chat: LinkedChat,
  { sentAt, replyTo }: Said,
  about: About | undefined,
): string | undefined {
  const say = replyPhrases[chat.language];
  const waitedMs = chat.now() - sentAt;
  if (waitedMs > staleMs) return say.waited(Math.floor(waitedMs / hourMs));
  return replyTo !== undefined && !about ? say.unknownReply : undefined;
}

/** A reply may ask for something of its task, such as a review. Anything else is words for the run that it answers. */
function asReply(
  { choices: [best], question }: Readings,
  text: string,
  { task, run }: About,
  language: Language,
): Choice {
  const meant =
    question === undefined && best && 'task' in best.intent && best.intent.task === task ? best : undefined;
  if (meant && (meant.intent.action !== 'continue' || meant.intent.run !== undefined)) return meant;
  const intent: Intent = { action: 'continue', task, run, instruction: text };
  return { intent, ...replyPhrases[language].sendTo(task, run) };
}
