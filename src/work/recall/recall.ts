import type { Intent } from '../../contract/intent';
import type { Recall } from '../../contract/result';
import { addDays, dayOf } from '../../routing/calendar';
import type { Work } from '../work';
import { phrasebooks } from './phrasebook';
import { recallPeriod } from './recall-period';
import { recallTask } from './recall-task';

/** Answers "what happened?" from the record alone. With no task and no period it is a stand-up: yesterday and today. */
export async function recall(
  work: Work,
  asked: Extract<Intent, { action: 'recall' }>,
  timeZone: string,
): Promise<Recall> {
  const voice = { words: phrasebooks[asked.language], timeZone };
  const today = dayOf(work.setting.now(), timeZone);
  const { heading, sections } =
    asked.task === undefined
      ? await recallPeriod(work, { from: asked.from ?? addDays(today, -1), to: asked.to ?? today }, voice)
      : await recallTask(await work.projects.task(asked.task), voice);

  const told = sections.filter(({ items }) => items.length > 0);
  const lists = told.map(({ heading, items }) =>
    [heading, ...items.map(({ text }) => `- ${text.replaceAll('\n', '\n  ')}`)].filter(Boolean).join('\n'),
  );
  return { heading, sections: told, text: [heading, ...lists].join('\n\n') };
}
