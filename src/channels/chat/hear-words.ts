import type { Choice, Intent, Readings } from '../../contract/intent';
import { plural } from '../../model/text';
import { plain, type LinkedChat, type Outgoing } from './linked-chat';
import type { About } from './memory';
import { choicesPost } from './posts/choices-post';
import { help, statusPosts } from './posts/status-post';
import { report } from './report';
import type { Said } from './service';

const hourMs = 60 * 60 * 1000;
/** What waited this long for a sleeping laptop may have been overtaken by events. */
export const staleMs = 2 * hourMs;

/** Acts on a message from the person, and returns the replies. */
export async function hearWords(chat: LinkedChat, said: Said): Promise<Outgoing[]> {
  const { devam } = chat;
  const { id, text, replyTo } = said;
  if (text === undefined) return [plain('Devam reads text only. Nothing was sent.')];
  if (/^\/(start|help)(\s|$)/.test(text)) return [plain(help)];
  if (text.trim() === '/status') return statusPosts(devam);

  const about = replyTo === undefined ? undefined : chat.recall(replyTo)?.about;
  const doubt = doubtAbout(said, about, chat.now());
  if (!about && !doubt) return report(chat, await devam.call('words.say', { id, text }), said);

  const readings = await devam.call('words.read', { text, task: about?.task });
  const choices = about ? [asReply(readings, text, about)] : readings.choices;
  const intent = about || readings.question === undefined ? choices[0]?.intent : undefined;
  if (intent && (!doubt || intent.action === 'recall'))
    return report(chat, await devam.call('words.act', { id, intent }), said);
  return [choicesPost({ request: id, question: doubt ?? readings.why, quoted: text, choices })];
}

function doubtAbout({ sentAt, replyTo }: Said, about: About | undefined, now: number): string | undefined {
  if (now - sentAt > staleMs)
    return `This waited ${plural(Math.floor((now - sentAt) / hourMs), 'hour')} for Devam. Do you still want it?`;
  if (replyTo !== undefined && !about)
    return 'Devam knows of no run behind the message you replied to. Where should this go?';
  return undefined;
}

/** A reply may ask for something of its task, such as a review. Anything else is words for the run that it answers. */
function asReply({ choices: [best], question }: Readings, text: string, { task, run }: About): Choice {
  const meant =
    question === undefined && best && 'task' in best.intent && best.intent.task === task ? best : undefined;
  if (meant && (meant.intent.action !== 'continue' || meant.intent.run !== undefined)) return meant;
  const intent: Intent = { action: 'continue', task, run, instruction: text };
  return { intent, label: `Send to #${task}`, detail: run ? `run ${run}` : 'its current run' };
}
