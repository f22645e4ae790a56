import type { Step } from '../../contract/intent';
import type { Recall } from '../../contract/result';
import {
  joined,
  msg,
  Phrase,
  translate,
  translateAll,
  translator,
  type Text,
  type WithPhrases,
} from '../../i18n/phrase';
import { isBusy } from '../../model/session';
import { labelOf } from '../../model/task';
import { addDays, dayOf, instantOf, spanOf } from '../../routing/calendar';
import type { Connection } from '../core/connections';
import type { Work } from '../core/work';
import { overview } from '../tasks/overview';
import { summariseTask } from '../tasks/task-summary';
import { digest, factsOf } from './digest';
import { recallTask } from './recall-task';

/** When "overnight" begins, in minutes of the day before. */
const evening = 17 * 60;

/** Answers "what happened?" from the record alone. With no task and no period it is a stand-up: yesterday and today. */
export async function recall(
  work: Work,
  asked: Extract<Step, { action: 'recall' }>,
  timeZone: string,
): Promise<Recall> {
  const { language } = asked;
  const locale = { t: translator(language), tag: language === 'en' ? 'en-GB' : language, timeZone };
  if (asked.task !== undefined) {
    const context = await work.projects.task(asked.task);
    const facts = factsOf(context, summariseTask(context), { from: 0, before: Number.MAX_SAFE_INTEGER });
    const { heading, sections } = await recallTask(context, locale, facts);
    return translateAll<Recall>(answerOf(heading, sections), language);
  }

  const today = dayOf(work.options.now(), timeZone);
  const { from = addDays(today, -1), overnight } = asked;
  const to = overnight ? today : (asked.to ?? today);
  const span = {
    ...spanOf(from, to, timeZone),
    ...(overnight && { from: instantOf(from, timeZone, evening) }),
  };
  const format = new Intl.DateTimeFormat(locale.tag, { timeZone: 'UTC', dateStyle: 'full' });
  const heading = format.formatRange(Date.parse(from), Date.parse(to));
  return translateAll<Recall>(answerOf(heading, await digest(work, span)), language);
}

/** What needs the person and what is at work just now, in every project. */
export async function statusNow(work: Work, connection: Connection): Promise<WithPhrases<Recall>> {
  const { needsYou, live } = await overview(work, {}, connection);
  const itemOf = ({ number, title, project }: (typeof live)[number], detail: Text) => {
    return {
      task: number,
      text: joined([labelOf({ number, title: String(title) }), project.name, detail], ' · '),
    };
  };
  const working = live.flatMap((task) => {
    const agents = task.runs
      .filter(({ standing }) => isBusy(standing) || standing === 'running')
      .map(({ agentName }) => agentName);
    return agents.length > 0 ? itemOf(task, joined(agents, ', ')) : [];
  });
  const sections = [
    { heading: msg`Needs you`, items: needsYou.map((task) => itemOf(task, task.need?.text ?? '')) },
    { heading: msg`Working`, items: working },
  ].filter(({ items }) => items.length > 0);
  const heading = sections.length > 0 ? msg`Right now` : msg`Nothing needs you, and no agent is working.`;
  return answerOf(heading, sections);
}

/** The sections that hold anything, and the same as one text. */
export function answerOf(heading: Text, all: WithPhrases<Recall['sections']>): WithPhrases<Recall> {
  const sections = all.filter(({ items }) => items.length > 0);
  const bullet = (text: Text) =>
    new Phrase((language) => `- ${translate(text, language).replaceAll('\n', '\n  ')}`);
  const lists = sections.map((section) =>
    joined([section.heading, ...section.items.map(({ text }) => bullet(text))], '\n'),
  );
  return { heading, sections, text: joined([heading, ...lists], '\n\n') };
}
