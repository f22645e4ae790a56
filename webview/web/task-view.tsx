import { useEffect, useState } from 'preact/hooks';
import { labels } from '../../src/contract/labels';
import type { FindingRecord, TaskRecord } from '../../src/contract/task-record';
import { dotted } from '../../src/model/text';
import { Approvals } from '../components/approvals';
import { Button, Disclosure } from '../components/controls';
import { useRequestId } from '../components/drafts';
import { Excerpt, SearchMatch } from '../components/excerpt';
import { LineCounts } from '../components/file-list';
import { Findings } from '../components/findings';
import { latestAnswer, runFacts, standingLine } from '../components/format';
import { t } from '../components/i18n';
import { TaskMemory, useNewsFirst } from '../components/memory/memory';
import { Queue } from '../components/queue';
import { HandOffButton, RunSettings } from '../components/run-settings';
import { useSurface } from '../components/surface';
import { Timeline } from '../components/timeline/timeline';
import { useQuery } from '../components/use-query';
import { useRequest } from '../components/use-request';
import { QueryStatus } from './query-status';
import { linkTo, navigate, type Route } from './route';

type TaskRoute = Extract<Route, { view: 'task' }>;

export function TaskView({ route }: { route: TaskRoute }) {
  const record = useQuery((devam) => devam.call('task.show', { task: route.task }), route.task);
  return (
    <>
      <a class="back phone-only" href={linkTo({ view: 'home' })}>
        {t`All tasks`}
      </a>
      <QueryStatus of={record} />
      {record.value && <Record task={record.value} route={route} refresh={record.refresh} />}
    </>
  );
}

interface Props {
  task: TaskRecord;
  route: TaskRoute;
  refresh: () => Promise<void>;
}

function Record({ task, route, refresh }: Props) {
  const { devam } = useSurface();
  const { number, need } = task;
  const run = task.runs.find((each) => each.number === task.currentRun);
  const latest = latestAnswer(task);
  const stuck = need?.kind === 'waiting' || need?.kind === 'failed';
  const trouble = stuck ? need.text : run?.standing === 'failed' && run.detail;

  const [reveal, setReveal] = useState<{ run: number; turn?: number } | undefined>(
    route.run === undefined ? undefined : { ...route, run: route.run },
  );
  // A search hit in a turn is the timeline's to show.
  const sought = route.turn === undefined ? route.find : undefined;
  const newsFirst = useNewsFirst(task);
  const memory = (
    <TaskMemory
      key="memory"
      task={task}
      onOpenTurn={setReveal}
      onOpenTask={(other) => navigate({ view: 'task', task: other })}
    />
  );

  const unseen = task.runs.flatMap(({ turns }) => turns).filter((turn) => turn.unseen).length;
  useEffect(() => {
    // If this is lost, the task stays marked as unread, which harms nothing.
    if (unseen > 0 && !document.hidden) devam.call('task.seen', { task: number }).catch(() => undefined);
  }, [unseen]);

  const openFinding = ({ run, path }: FindingRecord) => {
    const directoryOf = (wanted?: number) => task.runs.find((each) => each.number === wanted)?.directory;
    // A review covers the task's changes, whichever run of the attempt made them.
    navigate({
      view: 'changes',
      task: number,
      path,
      run: directoryOf(run) === directoryOf(task.currentRun) ? undefined : run,
    });
  };
  return (
    <>
      <div class="stack">
        <h1>
          #{number} {task.title}
        </h1>
        <p class="muted">
          {dotted(task.project.name, task.status !== 'open' && t(labels[task.status]), standingLine(task))}
        </p>
        <TaskActions task={task} />
        {run && (
          <Disclosure summary={runFacts(run) || t`Model, effort and mode`}>
            <RunSettings task={task} />
          </Disclosure>
        )}
      </div>
      <Approvals
        approvals={task.approvals}
        onShowTerminal={(asking) => navigate({ view: 'terminal', task: number, run: asking.run })}
      />
      {trouble && (
        <div class="card warning stack">
          <p class="as-typed">{trouble}</p>
          {run?.resumesAt && (
            <div class="row">
              <HandOffButton task={number} run={run} />
            </div>
          )}
          {need?.kind === 'waiting' && (
            <a
              class="button"
              href={linkTo({ view: 'terminal', task: number, run: need.run })}
            >{t`Show terminal`}</a>
          )}
        </div>
      )}
      <Queue task={task} />
      <SearchMatch.Provider value={sought}>
        {!newsFirst && memory}
        {sought && task.notes.includes(sought) && <Passage heading={t`Task notes`} text={task.notes} />}
        {latest && (
          <Passage
            key={latest.at}
            heading={dotted(t`Latest answer`, latest.run.agentName)}
            text={latest.answer}
            format="markdown"
          />
        )}
        {task.findings.length > 0 && (
          <section class="stack">
            <h2 class="caption">{t`Findings`}</h2>
            <Findings task={task} refresh={refresh} onOpen={openFinding} />
          </section>
        )}
        {newsFirst && memory}
      </SearchMatch.Provider>
      <section class="stack">
        <h2 class="caption">{t`Timeline`}</h2>
        <Timeline
          task={task}
          reveal={reveal}
          onDiff={(where) => navigate({ view: 'changes', task: number, ...where })}
        />
      </section>
    </>
  );
}

function Passage({ heading, ...excerpt }: { heading: string; text: string; format?: 'markdown' }) {
  return (
    <section class="stack">
      <h2 class="caption">{heading}</h2>
      <div class="card">
        <Excerpt {...excerpt} />
      </div>
    </section>
  );
}

/** What takes no words. Reviews, retries and hand-offs are asked for in the box. */
function TaskActions({ task: { number: task, status, runs, currentRun, changes } }: { task: TaskRecord }) {
  const { devam } = useSurface();
  const { request, busy, problem } = useRequest();
  const once = useRequestId(`continue:${task}`);
  const [warnings, setWarnings] = useState<string[]>([]);
  const run = runs.find(({ number }) => number === currentRun);
  const working = runs.some(({ standing }) => standing === 'working' || standing === 'waiting');
  const stalled = !run || (!run.launch && run.queued > 0);

  const action = (label: string, act: () => Promise<unknown>) => (
    <Button disabled={busy} onClick={() => request(act)}>
      {label}
    </Button>
  );
  const setStatus = async (status: 'open' | 'done') =>
    setWarnings((await devam.call('task.status', { task, status })).warnings);
  const finish = async () => {
    if (!working || confirm(t`An agent is still working on this task. Marking it done ends its session.`))
      await setStatus('done');
  };

  return (
    <>
      <div class="row">
        {changes && (
          <a class="button" href={linkTo({ view: 'changes', task })}>
            {t`Changes`} <LineCounts of={[changes]} />
          </a>
        )}
        {run?.launch && (
          <a class="button" href={linkTo({ view: 'terminal', task, run: run.number })}>{t`Terminal`}</a>
        )}
        {working && action(t`Interrupt`, () => devam.call('run.interrupt', { task }))}
        {stalled &&
          action(t`Continue`, () =>
            once(`after turn ${run?.turnCount ?? 0}`, (id) => devam.call('run.continue', { id, task })),
          )}
        {status === 'open' ? action(t`Mark done`, finish) : action(t`Reopen`, () => setStatus('open'))}
      </div>
      {problem}
      {warnings.map((warning) => (
        <p key={warning} class="tone-warning" role="status">
          {warning}
        </p>
      ))}
    </>
  );
}
