import { useState } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import type { TaskSummary } from '../../src/contract/summaries';
import type { TaskRecord } from '../../src/contract/task-record';
import { isSchedule, waitingActions } from '../../src/contract/unattended';
import { counted } from '../../src/i18n/phrase';
import { groupBy } from '../../src/model/group-by';
import { oneLine, visible } from '../../src/model/text';
import { Disclosure, RequestButton, Section } from './controls';
import { useRequestId } from './drafts';
import { Excerpt } from './excerpt';
import { t } from './i18n';
import { QueryStatus } from './query-status';
import { linkTo } from './route';
import { useSurface } from './surface';
import { useQuery } from './use-query';

/** The tasks that have not started, in their order for each project, and then the schedules. */
export function Backlog({ tasks }: { tasks: TaskSummary[] }) {
  const schedules = tasks.filter(isSchedule);
  const byProject = groupBy(
    tasks.filter((task) => !isSchedule(task)),
    ({ project }) => project.id,
  );
  return (
    <>
      {[...byProject].map(([project, list]) => (
        <ProjectBacklog key={project} project={project} tasks={list} />
      ))}
      {schedules.length > 0 && (
        <Section heading={t`Schedules`}>
          <ul class="plain-list boxed-list">
            {schedules.map((task) => (
              <Row key={task.number} task={task} />
            ))}
          </ul>
        </Section>
      )}
      {tasks.length === 0 && <p class="muted">{t`Nothing is written down or scheduled.`}</p>}
    </>
  );
}

function ProjectBacklog({ project, tasks }: { project: string; tasks: TaskSummary[] }) {
  const { devam } = useSurface();
  const [outcome, setOutcome] = useState('');
  const has = (state: string) => tasks.some(({ waiting }) => waiting?.state === state);
  const call = (name: 'backlog.work' | 'backlog.stop') => async () =>
    setOutcome((await devam.call(name, { project })).summary);
  return (
    <Section heading={t`Backlog of ${tasks[0]?.project.name ?? ''}`}>
      <ol class="plain-list boxed-list">
        {tasks.map((task, at) => (
          <Row key={task.number} task={task} ahead={tasks[at - 1]?.number} />
        ))}
      </ol>
      <div class="row">
        {has('written') && (
          <RequestButton
            look="primary"
            onClick={call('backlog.work')}
          >{t`Work through the backlog`}</RequestButton>
        )}
        {has('queued') && <RequestButton onClick={call('backlog.stop')}>{t`Start no more`}</RequestButton>}
        <span class="muted" role="status">
          {outcome}
        </span>
      </div>
    </Section>
  );
}

function Row({ task, ahead }: { task: TaskSummary; ahead?: number }) {
  const { devam } = useSurface();
  const { number, title, waiting } = task;
  return (
    <li class="row">
      <div class="grow">
        <a class="title" href={linkTo({ view: 'task', task: number })}>
          #{number} {title}
        </a>
        <div class={waiting?.state === 'held' ? 'tone-warning' : 'muted'}>{waiting?.text}</div>
        <Repeats task={task} />
        <ProposedGoal task={task} />
      </div>
      <div class="row">
        <WaitingButtons task={task} />
        {ahead !== undefined && (
          <RequestButton
            look="quiet"
            icon="arrowUp"
            label={t`Move up`}
            onClick={() => devam.call('backlog.move', { task: number, before: ahead })}
          />
        )}
      </div>
    </li>
  );
}

function Repeats({ task: { waiting } }: { task: TaskSummary }) {
  return waiting?.repeats ? <div class="muted">{t`repeats at "${waiting.repeats.cron}"`}</div> : null;
}

export function WaitingButtons({ task }: { task: TaskSummary }) {
  const { devam, act } = useSurface();
  const once = useRequestId(`waiting:${task.number}`);
  // The editor asks by itself.
  const isMeant = (name: string) =>
    name !== 'schedule.delete' ||
    act !== undefined ||
    confirm(t`Delete the schedule of ${`#${task.number}`}?`);
  return waitingActions(task).map(({ label, name, input }) => (
    <RequestButton
      key={name}
      onClick={async () => isMeant(name) && once(name, (id) => devam.call(name, { id, ...input }))}
    >
      {t(label)}
    </RequestButton>
  ));
}

/** What a task that has not started waits for. */
export function WaitingCard({ task }: { task: TaskRecord }) {
  if (!task.waiting) return null;
  const { state, text, after, latest } = task.waiting;
  return (
    <div class={state === 'held' ? 'card warning stack' : 'card stack'}>
      <p class="as-typed">{text}</p>
      <Repeats task={task} />
      <div class="row">
        <WaitingButtons task={task} />
        {[after, latest].map(
          (other) =>
            other && <a key={other} href={linkTo({ view: 'task', task: other })}>{t`Open #${other}`}</a>,
        )}
      </div>
      <Disclosure summary={t`Backlog and schedules`}>
        <BacklogOf project={task.project.id} />
      </Disclosure>
    </div>
  );
}

function BacklogOf({ project }: { project: string }) {
  const tasks = useQuery((devam) => readWaiting(devam, project), 'everything');
  return (
    <div class="stack">{tasks.value ? <Backlog tasks={tasks.value} /> : <QueryStatus of={tasks} />}</div>
  );
}

/** The backlog and the schedules of one project, or of all. */
export async function readWaiting(devam: Devam, project?: string): Promise<TaskSummary[]> {
  return (
    await Promise.all([devam.call('backlog.list', { project }), devam.call('schedule.list', { project })])
  ).flat();
}

/** A title may not say all that an agent proposes, so its words are shown before they are accepted. */
export function ProposedGoal({ task: { number: task, title, waiting } }: { task: TaskSummary }) {
  const isProposed = waiting?.state === 'proposed';
  const { value } = useQuery(
    async (devam) => (isProposed ? devam.call('task.show', { task, turns: { limit: 0 } }) : undefined),
    'nothing',
    [isProposed],
  );
  return value && value.goal !== title ? (
    <div class="message">
      <Excerpt text={visible(value.goal)} lines={6} />
    </div>
  ) : null;
}

/** Writes down chosen steps of the task's approved plan as tasks. Key it by the plan. */
export function PlanToTasks({ task }: { task: number }) {
  const { devam } = useSurface();
  const { value: steps = [] } = useQuery((devam) => devam.call('plan.steps', { task }), 'nothing');
  const [left, setLeft] = useState<number[]>([]);
  const [outcome, setOutcome] = useState<string>();
  if (outcome)
    return (
      <p class="muted" role="status">
        {outcome}
      </p>
    );
  if (steps.length === 0) return null;

  const chosen = steps.map((_, at) => at + 1).filter((step) => !left.includes(step));
  const write = async () => setOutcome((await devam.call('plan.toTasks', { task, steps: chosen })).summary);
  return (
    <Disclosure summary={t`Make tasks of its steps`}>
      <div class="question">
        {steps.map((text, at) => (
          <label key={at}>
            <input
              type="checkbox"
              class="tick"
              checked={chosen.includes(at + 1)}
              onChange={({ currentTarget }) =>
                setLeft(currentTarget.checked ? left.filter((step) => step !== at + 1) : [...left, at + 1])
              }
            />
            {oneLine(text, 200)}
          </label>
        ))}
        <RequestButton look="primary" disabled={chosen.length === 0} onClick={write}>
          {t`Write down ${counted(chosen.length, 'task')}`}
        </RequestButton>
      </div>
    </Disclosure>
  );
}
