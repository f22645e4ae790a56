import type { Choice } from '../../contract/intent';
import type { Result, Sent } from '../../contract/result';
import type { Translator } from '../../i18n/phrase';
import { dotted, visible } from '../../model/text';
import { plain, withOffers, type LinkedChat } from './linked-chat';
import { findingsPost } from './posts/findings-post';
import { changesPost } from './posts/result-post';
import type { Extras, Outgoing } from './state';

/** The replies that tell what came of a request. `message` is the chat message that made it. */
export async function report(chat: LinkedChat, result: Result, request: Request): Promise<Outgoing[]> {
  const posts = await postsOn(chat, result, request);
  return posts.map((post) => (post.buttons?.length ? post : withOffers(post, result.offers)));
}

interface Request {
  id: string;
  message: string;
  extras?: Extras;
}

async function postsOn(chat: LinkedChat, result: Result, request: Request): Promise<Outgoing[]> {
  const { devam, t } = chat;
  if ('recall' in result)
    return [plain(result.recall.text, result.task === undefined ? undefined : { task: result.task })];
  switch (result.action) {
    case 'ask':
      return [
        choicesPost(
          { request: request.id, question: result.summary, choices: result.choices, extras: request.extras },
          t,
        ),
      ];
    case 'diff':
      return [await changesPost(chat, { task: result.task })];
    case 'findings':
      return [findingsPost(await devam.call('task.show', { task: result.task, turns: { limit: 0 } }), t)];
    case 'remember': {
      const { summary, line, task } = result;
      return [plain(`${summary}\n${line.text}`, task === undefined ? undefined : { task })];
    }
    case 'stop':
    case 'done':
      return [plain(result.summary, { task: result.task })];
    case 'undo':
      return [
        plain([result.summary, ...result.warnings, result.text ?? ''].join('\n').trim(), {
          task: result.task,
        }),
      ];
    default:
      return [await reportSent(chat, result, request.message)];
  }
}

/** Says which task and run took a message, and has its result brought to this chat. */
export async function reportSent(chat: LinkedChat, sent: Sent, chatMessage: string): Promise<Outgoing> {
  const { task, run, message, summary, warnings } = sent;
  const about = { task, run };
  chat.storeMessage({ at: chat.now(), ...chat.storedMessage(chatMessage), id: chatMessage, about });
  if (run && message && message.state !== 'noted') {
    const others = chat.link.awaited.filter((each) => each.message !== message.id);
    chat.save({ awaited: [...others, { task, run, message: message.id }] });
  }
  const approvals = message?.state === 'queued' ? await chat.devam.call('approval.list', {}) : [];
  const held = approvals.some((approval) => approval.task === task && approval.run === run)
    ? [chat.t`It waits for an approval first. A message never answers one: use its buttons.`]
    : [];
  return plain([summary, ...warnings, ...held].join('\n'), about);
}

interface ChoicesQuestion {
  /** The id under which the chosen reading is acted on. */
  request: string;
  question: string;
  choices: Choice[];
  extras?: Extras;
}

/** A button shows only the start of its label, so the text has each choice in full. */
function choicesPost({ request, question, choices, extras }: ChoicesQuestion, t: Translator): Outgoing {
  if (choices.length === 0) return plain(question);
  const lines = choices.map(
    ({ label, detail, project }, at) => `${at + 1}. ${label} (${dotted(project, detail)})`,
  );
  return {
    spans: [{ text: visible(question), style: 'bold' }, { text: visible(['', ...lines].join('\n')) }],
    buttons: [
      ...choices.map(({ label }, at) => [{ label: `${at + 1}. ${label}`, data: String(at) }]),
      [{ label: t`Do nothing`, data: 'nothing' }],
    ],
    card: { kind: 'choices', request, choices, extras },
  };
}
