import type { InputOf, OperationName } from '../../contract/devam';
import type { Intent } from '../../contract/intent';
import { wordOperations } from '../../contract/operations/words';
import { parse } from '../../model/errors';
import type { Services } from '../services';
import { confirmDeletingSchedule } from './backlog';
import { carryOut } from './carry-out';
import { request } from './request';
import { saveFirst } from './revert';
import { directoryOf, folderOf } from './target';

const startsAgent: OperationName[] = [
  'run.continue',
  'run.follow',
  'message.send',
  'findings.send',
  'findings.recheck',
  'backlog.work',
];

/** Makes a call for a task's page, with the questions and log-ins of the matching command. The page shows the result. */
export async function callForPage(
  services: Services,
  name: OperationName,
  input: Record<string, unknown>,
): Promise<unknown> {
  const { devam } = services;
  if (name === 'words.say')
    return say(services, here(services, parse(wordOperations[name].input, input, name)));
  if (name === 'words.act') {
    const words = here(services, parse(wordOperations[name].input, input, name));
    return carryOut(services, words, (intent) =>
      inPlace(services, () => devam.call(name, { ...words, intent })),
    );
  }
  const summary = () => devam.call('task.summary', { task: Number(input.task) });
  if (name === 'check.run') await saveFirst(directoryOf(services, await summary()));
  if (name === 'schedule.delete') await confirmDeletingSchedule(await summary());
  const call = () => devam.call(name, input);
  return startsAgent.includes(name) ? inPlace(services, call) : call();
}

async function say(services: Services, words: InputOf<'words.say'>) {
  const { devam } = services;
  const { id, text, task, focus, directory, attachments, now } = words;
  const { question, choices } = await devam.call('words.read', { text, task, focus, directory });
  // Files and "send now" make any words a message.
  const read = (question ?? attachments ?? now) ? undefined : choices[0]?.intent;
  // Saying the words, unlike choosing their reading, keeps why they went where they did.
  const send = (intent?: Intent) =>
    inPlace(services, () =>
      intent && intent !== read
        ? devam.call('words.act', { id, intent, directory })
        : devam.call('words.say', words),
    );
  return read ? carryOut(services, { intent: read, directory }, send) : send();
}

/** The page knows only its project's root. This window may have another of its checkouts open. */
function here<Words extends { directory?: string }>(services: Services, words: Words) {
  const project = services.overview.current?.projects.find(({ root }) => root === words.directory);
  return { ...words, directory: folderOf(services, project?.id) ?? words.directory };
}

/** The person stays on the page, which says when an agent waits in its terminal. */
function inPlace<T>(services: Services, call: () => Promise<T>): Promise<T> {
  return request(services, call, () => undefined);
}
