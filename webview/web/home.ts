import type { Devam, OutputOf } from '../../src/contract/devam';
import { nextOverview } from '../../src/contract/overview';
import type { ApprovalSummary, Overview, TaskSummary } from '../../src/contract/summaries';
import { readWaiting } from '../components/backlog';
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

/** After a change to some tasks it reads those tasks, and a list again only if the change bears on that list. */
async function readHome(devam: Devam, since?: Since<Home>): Promise<Home> {
  const { overview, tasks: fresh = [] } = await nextOverview(devam, since?.value.overview, since?.tasks);
  const kept = since ? stillTrue(since, overview, fresh) : {};
  const [approvals, current, waiting, limits] = await Promise.all([
    kept.approvals ?? devam.call('approval.list', {}),
    kept.current ?? devam.call('task.list', { part: 'current', limit: listedAtFirst }),
    kept.waiting ?? readWaiting(devam),
    kept.limits ?? devam.call('usage.limits', {}),
  ]);
  return { overview, approvals, current, waiting, limits };
}

/** The lists that need not be read again, given the `fresh` summaries of the tasks that changed and still exist. */
function stillTrue(
  { value: old, tasks: changed }: Since<Home>,
  overview: Overview,
  fresh: TaskSummary[],
): Partial<Home> {
  const asks =
    fresh.some(({ need }) => need?.kind === 'approval') ||
    old.approvals.some(({ task }) => changed.includes(task));
  const waits =
    fresh.some(({ waiting }) => waiting) || old.waiting.some(({ number }) => changed.includes(number));
  const reportsUsage = fresh.some(({ runs }) => runs.some(({ gauges }) => gauges?.windows?.length));
  const entersOrLeaves =
    countsOf(old.overview) !== countsOf(overview) ||
    fresh.length < changed.length ||
    fresh.some((task) => isOpen(task) !== isListed(old.current, task));
  const patched = old.current.map((task) => fresh.find(({ number }) => number === task.number) ?? task);
  return {
    approvals: asks ? undefined : old.approvals,
    current: entersOrLeaves ? undefined : patched,
    waiting: waits ? undefined : old.waiting,
    limits: reportsUsage ? undefined : old.limits,
  };
}

const countsOf = ({ projects }: Overview) =>
  projects.map(({ current, history }) => `${current}/${history}`).join();

const isOpen = ({ status }: TaskSummary) => status === 'open';

/** A task that is older than all of a full list lies past its end, where its place does not matter. */
function isListed(list: TaskSummary[], task: TaskSummary): boolean {
  const isPastEnd = list.length === listedAtFirst && list.every(({ number }) => number > task.number);
  return isPastEnd ? isOpen(task) : list.some(({ number }) => number === task.number);
}
