import type { Choice, Intent, Readings } from '../../contract/intent';
import type { Result } from '../../contract/result';
import { counted, type Translator } from '../../i18n/phrase';
import { hasCode, messageOf } from '../../model/errors';
import { oneLine } from '../../model/text';
import { focusWhenWritten, noteFailure, noteSent } from './focus';
import { plain, type LinkedChat } from './linked-chat';
import { listings } from './posts/listings';
import { report, reportSent } from './report';
import type { IncomingMessage } from './service';
import type { About, Extras, Focus, Outgoing } from './state';

const hourMs = 60 * 60 * 1000;
/** What waited this long for a sleeping laptop may have been overtaken by events. */
export const staleMs = 2 * hourMs;

/** Acts on a message from the person, and returns the replies. */
export async function handleMessage(chat: LinkedChat, incoming: IncomingMessage): Promise<Outgoing[]> {
  const { devam, t } = chat;

  const { id, files, replyTo } = incoming;
  const written = incoming.text ?? files?.map(({ name }) => name).join(', ');
  if (written === undefined) return [plain(t`Devam reads text, photos and files. Nothing was sent.`)];
  if (/^\/(help|start( \S+)?)\s*$/.test(written)) return [plain(helpText(t))];
  const replied = replyTo === undefined ? undefined : chat.storedMessage(replyTo);
  const [, command = '', words = ''] = /^(\S+)\s*(.*)/s.exec(written.trim()) ?? [];
  const listing = listings.get(command);
  if (listing) return listing(chat, { about: replied?.about, words });
  const text = written.replace(/^\/now(\s+|$)/, '');
  const extras = { files, now: text !== written || undefined };

  const doubt = doubtAbout(chat, incoming, replied?.about);
  if (replied?.card?.kind === 'held' && !doubt && !files) {
    const { task, message } = replied.card;
    return [
      await reportSent(
        chat,
        await devam.call('message.send', { id, task, message, text, now: extras.now }),
        incoming.message,
      ),
    ];
  }

  const focus = replied?.about ? null : await focusWhenWritten(chat, incoming);
  try {
    const result = await route(chat, { ...incoming, text, extras }, { about: replied?.about, focus, doubt });
    noteFailure(chat, incoming, null);
    if ('warnings' in result) noteSent(chat, incoming, result.task);
    return await report(chat, result, { ...incoming, extras });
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
  chat: LinkedChat,
  { id, message, text, extras }: { id: string; message: string; text: string; extras: Extras },
  { about, focus, doubt }: RouteContext,
): Promise<Result> {
  const { devam, t } = chat;
  const along = await chat.fetchExtras(extras);
  const utterance = about ? { text, task: about.task } : focus === 'unknown' ? { text } : { text, focus };
  const readings = await devam.call('words.read', utterance);
  const isOnlyMessage = Boolean(extras.files ?? extras.now);
  const choices = about ? [asReply(isOnlyMessage ? undefined : readings, text, about, t)] : readings.choices;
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
  // Other replies that raise a question are for the agent. This one would end its work.
  const best = readings.choices[0]?.intent;
  if (readings.question && !isOnlyMessage && best?.action === 'done' && best.task === about?.task)
    return ask(readings.question, readings.choices);
  if (intent?.action === 'check') {
    // It may take many minutes, and approvals must get through meanwhile.
    const checked = devam.call('words.act', { id, intent });
    chat.replyLater(checked.then((result) => report(chat, result, { id, message })));
    return {
      action: 'check',
      task: intent.task,
      summary: t`Running the check of #${intent.task}.`,
      warnings: [],
    };
  }
  try {
    return await (about && intent
      ? devam.call('words.act', { id, intent, ...along })
      : devam.call('words.say', { id, ...utterance, ...along }));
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
function asReply(readings: Readings | undefined, text: string, { task, run }: About, t: Translator): Choice {
  const [best, question] = [readings?.choices[0], readings?.question];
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
    t`Send a photo or a file with your words as its caption. Start with /now to speak into a running turn.`,
    t`/status lists what needs you, /queue the messages that wait, and /rules what is always allowed.`,
    t`/backlog and /schedules list what has yet to start, and /show how a task stands.`,
    t`For a task: /options sets its model, effort and mode, /commands lists its agent's commands, and /files NAME finds a file to name with @.`,
  ].join('\n');
}
