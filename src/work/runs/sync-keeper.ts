import type { OutgoingMessage } from '../../keeper/operations';
import { inQueueOrder, parseCommand, type Message, type MessagePart } from '../../model/message';
import { definitionOf } from '../../agents/registry';
import { partOf } from '../core/attachments';
import type { OpenProject } from '../core/projects';
import { paragraphs } from '../core/prose';
import type { Work } from '../core/work';
import { briefMark } from '../memory/preambles';
import { tellKeeper } from './tell-keeper';

/** Gives a run's keeper what the record holds for it: the news and the reminder, then the queue. Doing it twice is harmless. */
export async function syncKeeper(work: Work, project: OpenProject, runId: string): Promise<void> {
  const launch = project.store.first('launch', { runId });
  if (!launch) return;
  await tellKeeper(work, project, launch);
  const keeper = await work.keepers.of(launch.id);
  for (const message of queueOf(project, runId)) await keeper.send(await outgoingOf(project, message));
}

/** The messages of a run that no keeper has begun to deliver, in the order in which they will go. */
export function queueOf({ store }: OpenProject, runId: string): Message[] {
  return store
    .find('message', { runId, state: 'queued' })
    .filter(({ offeredAt }) => offeredAt === undefined)
    .sort(inQueueOrder);
}

/** More would crowd the brief out of a new conversation. Earlier ones are named by their paths. */
const mostCarriedOver = 8;

/** A message as its agent is to get it. One that holds a brief brings along what was attached earlier in the task. */
export async function outgoingOf(project: OpenProject, message: Message): Promise<OutgoingMessage> {
  const { id, preamble, text, now, position = message.sentAt, attachments = [] } = message;
  const command = message.command && parseCommand(message.text);
  if (command) return { id, text: '', position, attached: [{ type: 'command', ...command }] };
  // A copy that was lost while the message waited must not block the queue, and the agent must know of it.
  const own = await Promise.all(
    attachments.map((attachment) =>
      partOf(project, attachment).catch((): MessagePart => ({
        type: 'text',
        text: `(I attached ${attachment.name}, but Devam could not read it. Ask me for it.)`,
      })),
    ),
  );
  const earlier = message.preamble?.includes(briefMark) ? await earlierAttachments(project, message) : [];
  const words = preamble ? { text: paragraphs(preamble, text), words: text } : { text };
  const attached = [...own, ...earlier];
  return { id, ...words, now, position, attached: attached.length > 0 ? attached : undefined };
}

async function earlierAttachments(project: OpenProject, { taskId, runId }: Message): Promise<MessagePart[]> {
  const { store, contents } = project;
  const sent = store
    .pick('message', ['attachments', 'amendment'], { taskId, state: ['delivered', 'unconfirmed'] })
    .flatMap(({ attachments = [], amendment }) => (amendment?.forgotten ? [] : attachments))
    .filter(({ hash }) => contents.has(hash));
  const distinct = [...new Map(sent.map((attachment) => [attachment.hash, attachment])).values()];
  const parts = await Promise.all(distinct.map((attachment) => partOf(project, attachment)));
  if (parts.length === 0) return [];

  const takes = definitionOf(store.get('run', runId)?.agent ?? '', project.entry().settings).parts;
  const carried = parts.filter(({ type }) => takes.includes(type)).slice(-mostCarriedOver);
  const named = parts.filter((part) => !carried.includes(part)).map(({ path }) => `- ${path}`);
  return [
    { type: 'text', text: ['\nI attached these earlier in this task:', ...named].join('\n') },
    ...carried,
  ];
}

/** Lets a task's live agents, or with no task all of the project's, know of something that just happened. */
export function spreadNews(work: Work, project: OpenProject, taskId?: string): Promise<unknown> {
  const launches = project.store.find('launch', { taskId });
  // One that has just ended is told when it is resumed.
  return Promise.allSettled(launches.map(({ runId }) => syncKeeper(work, project, runId)));
}
