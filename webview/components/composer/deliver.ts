import type { Devam, InputOf } from '../../../src/contract/devam';
import type { Intent } from '../../../src/contract/intent';
import type { Result } from '../../../src/contract/result';
import { t } from '../i18n';
import { codeOf, failureOf } from '../use-request';

export interface Delivery extends Pick<
  InputOf<'words.say'>,
  'id' | 'text' | 'attachments' | 'focus' | 'now'
> {
  /** A new task that the words ask for belongs in this project. */
  project?: string;
  /** The reading that the person chose, when Devam asked. */
  intent?: Intent;
  /** The words go to this run as written, whatever they seem to ask. */
  verbatim?: { task: number; run?: number; interrupt?: boolean };
}

/** Sends a composer's words. If their run has been replaced, the result asks whether to go back to it. */
export async function deliver(
  devam: Devam,
  { project, intent, verbatim, ...words }: Delivery,
): Promise<Result> {
  try {
    if (verbatim && !intent)
      return { action: 'continue', ...(await devam.call('run.continue', { ...words, ...verbatim })) };
    const { projects = [] } = project ? await devam.call('overview.update', { tasks: [] }) : {};
    const request = { ...words, directory: projects.find(({ id }) => id === project)?.root };
    return await (intent
      ? devam.call('words.act', { ...request, intent })
      : devam.call('words.say', request));
  } catch (error) {
    if (codeOf(error) !== 'replaced') throw error;
    const meant: Intent | undefined =
      intent ??
      (verbatim
        ? { action: 'continue', task: verbatim.task, run: verbatim.run, instruction: words.text }
        : (await devam.call('words.read', words)).choices[0]?.intent);
    if (meant?.action !== 'continue') throw error;
    const choice = { intent: { ...meant, takeBack: true }, label: t`Go back and send`, detail: '' };
    return { action: 'ask', summary: failureOf(error), choices: [choice], candidates: [] };
  }
}
