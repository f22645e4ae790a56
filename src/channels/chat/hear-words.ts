import type { Choice, Intent, Readings } from '../../contract/intent';
import type { Language } from '../../contract/language';
import type { Result } from '../../contract/result';
import { focusWhenWritten, noteFailure, noteSent } from './focus';
import { plain, type LinkedChat, type Outgoing } from './linked-chat';
import type { About } from './memory';
import { replyPhrases } from './phrases/reply-phrases';
import { choicesPost } from './posts/choices-post';
import { statusPosts } from './posts/status-post';
import { report } from './report';
import type { Said } from './service';

const hourMs = 60 * 60 * 1000;
/** What waited this long for a sleeping laptop may have been overtaken by events. */
export const staleMs = 2 * hourMs;

/** Acts on a message from the person, and returns the replies. */
export async function hearWords(chat: LinkedChat, said: Said): Promise<Outgoing[]> {
  const { devam, language } = chat;
  const say = replyPhrases[language];
  const { id, text, replyTo } = said;
  if (text === undefined) return [plain(say.textOnly)];
  if (/^\/(start|help)(\s|$)/.test(text)) return [plain(say.help)];
  if (text.trim() === '/status') return statusPosts(chat);

  const about = replyTo === undefined ? undefined : chat.recall(replyTo)?.about;
  const written = about ? null : await focusWhenWritten(chat, said);
  const focus = written === 'unknown' ? null : written;
  const doubt = doubtAbout(chat, said, about) ?? (written === 'unknown' ? say.focusMoved : undefined);
  const reported = async (acting: Promise<Result>) => {
    const result = await acting.catch((error: unknown) => {
      noteFailure(chat, said, focus);
      throw error;
    });
    noteFailure(chat, said, null);
    if ('warnings' in result) noteSent(chat, said, result.task);
    return report(chat, result, said);
  };
  if (!about && !doubt) return reported(devam.call('words.say', { id, text, focus }));

  const place = about ? { task: about.task } : written === 'unknown' ? {} : { focus };
  const readings = await devam.call('words.read', { text, ...place });
  const choices = about ? [asReply(readings, text, about, language)] : readings.choices;
  const intent = about || readings.question === undefined ? choices[0]?.intent : undefined;
  if (intent && (!doubt || intent.action === 'recall'))
    return reported(devam.call('words.act', { id, intent }));
  return [choicesPost({ request: id, question: doubt ?? readings.why, quoted: text, choices }, language)];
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
