import type { Devam, OutputOf } from '../../src/contract/devam';
import { nextOverview } from '../../src/contract/overview';
import type { ApprovalSummary, Overview, TaskSummary } from '../../src/contract/summaries';
import { useQuery, type Since } from '../components/use-query';

/** All that the web page shows of tasks other than the one on its screen. */
export interface Home {
  overview: Overview;
  approvals: ApprovalSummary[];
  /** The newest of the tasks at hand. */
  current: TaskSummary[];
  /** The backlog, and the schedules. */
  waiting: TaskSummary[];
  limits: OutputOf<'usage.limits'>;
}

export const listedAtFirst = 25;

export const useHome = () => useQuery(readHome, 'everything');

/** After a change to some tasks it reads those tasks, and a list again only if they enter it, leave it or move in it. */
async function readHome(devam: Devam, since?: Since<Home>): Promise<Home> {
  const { overview, tasks: fresh = [] } = await nextOverview(devam, since?.value.overview, since?.tasks);
  const { value: old, tasks: changed = [] } = since ?? {};
  const counts = ({ projects }: Overview) =>
    projects.map(({ current, history }) => `${current}/${history}`).join();

  const asks = (task: TaskSummary) => task.need?.kind === 'approval';
  const hasWindows = (task: TaskSummary) => task.runs.some(({ gauges }) => gauges?.windows?.length);
  const [approvals, current, waiting, limits] = await Promise.all([
    old && !fresh.some(asks) && !old.approvals.some(({ task }) => changed.includes(task))
      ? old.approvals
      : devam.call('approval.list', {}),
    old &&
    counts(old.overview) === counts(overview) &&
    fresh.length === changed.length &&
    !fresh.some((task) => isOpen(task) !== isListed(old.current, task))
      ? old.current.map((task) => fresh.find(({ number }) => number === task.number) ?? task)
      : devam.call('task.list', { part: 'current', limit: listedAtFirst }),
    old && !fresh.some((task) => task.waiting) && !old.waiting.some(({ number }) => changed.includes(number))
      ? old.waiting
      : Promise.all([devam.call('backlog.list', {}), devam.call('schedule.list', {})]).then((lists) =>
          lists.flat(),
        ),
    old && !fresh.some(hasWindows) ? old.limits : devam.call('usage.limits', {}),
  ]);
  return { overview, approvals, current, waiting, limits };
}

const isOpen = ({ status }: TaskSummary) => status === 'open';

/** A task that is older than all of a full list lies past its end, where its place does not matter. */
function isListed(list: TaskSummary[], task: TaskSummary): boolean {
  const isPastEnd = list.length === listedAtFirst && list.every(({ number }) => number > task.number);
  return isPastEnd ? isOpen(task) : list.some(({ number }) => number === task.number);
}
