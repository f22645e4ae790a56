import type { Recall } from '../../contract/result';
import { joined, msg, type Text, type WithPhrases } from '../../i18n/phrase';
import { isBusy } from '../../model/session';
import { labelOf } from '../../model/task';
import type { Connection } from '../core/connections';
import type { Work } from '../core/work';
import { overview } from '../tasks/overview';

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
  const texts = sections.map((section) =>
    joined([section.heading, ...section.items.map(({ text }) => text)], '\n- '),
  );
  return { heading, sections, text: joined([heading, ...texts], '\n\n') };
}
