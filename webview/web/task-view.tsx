import { useEffect, useState } from 'preact/hooks';
import { describeCost, labels } from '../../src/contract/labels';
import type { RunRecord, TaskRecord } from '../../src/contract/task-record';
import type { Spot } from '../../src/editor/task-page/messages';
import { isAtWork } from '../../src/model/session';
import { dotted, visible } from '../../src/model/text';
import { Attempts } from '../components/attempts';
import { CheckSection } from '../components/checks';
import { Queue } from '../components/composer/queue';
import { Disclosure, RequestButton, Section, Warnings } from '../components/controls';
import { Conversation, ConversationLinks } from '../components/conversation/conversation';
import { useRequestId } from '../components/drafts';
import { Excerpt, SearchMatch } from '../components/excerpt';
import { LineCounts } from '../components/file-list';
import { runFacts, standingLine } from '../components/format';
import { t } from '../components/i18n';
import { Needs } from '../components/needs';
import { linkTo, type RouteTo } from '../components/route';
import { RunSettings } from '../components/run-settings';
import { useSurface } from '../components/surface';
import { TaskBody } from '../components/task-body';
import { TaskMarks } from '../components/task-marks';
import { Timeline } from '../components/timeline/timeline';

interface Props {
  task: TaskRecord;
  route: RouteTo<'task'>;
  refresh: () => Promise<void>;
}

export function TaskView({ task, route, refresh }: Props) {
  const [spot, setSpot] = useState<Spot>(route);
  const run = task.runs.find(({ number }) => number === task.currentRun);
  const hasFailed = task.check?.passed === false;
  useMarkSeen(task);

  return (
    <>
      <div class="stack">
        <h1>
          #{task.number} {task.title}
        </h1>
        <p class="muted">
          {dotted(
            task.project.name,
            run?.worktree && visible(run.worktree.branch),
            task.status !== 'open' && t(labels[task.status]),
            standingLine(task),
            t(describeCost(task.usage) ?? ''),
          )}
        </p>
        <div class="row facts">
          <TaskMarks task={task} />
        </div>
        <ConversationLinks task={task} shown={undefined} />
        <TaskActions task={task} />
        {run && (
          <Disclosure summary={dotted(!run.options && t`Model, effort and mode`, runFacts(run))}>
            <RunSettings task={task} />
          </Disclosure>
        )}
      </div>
      <Needs task={task} />
      <Queue task={task} />
      {hasFailed && <CheckSection task={task} />}
      <Attempts task={task} />
      <TaskBody task={task} spot={spot} onReveal={setSpot} refresh={refresh} />
      {!hasFailed && <CheckSection task={task} />}
      {spot.find && spot.turn === undefined && task.notes.includes(spot.find) && (
        <Section heading={t`Task notes`}>
          <SearchMatch.Provider value={spot.find}>
            <Excerpt text={task.notes} />
          </SearchMatch.Provider>
        </Section>
      )}
      <Section heading={t`Timeline`}>
        <Timeline task={task} spot={spot} />
      </Section>
    </>
  );
}

export function ConversationView({ task, run }: { task: TaskRecord; run: RunRecord }) {
  useMarkSeen(task);
  return (
    <>
      <div class="conversation-head">
        <h1 class="one-line">
          #{task.number} {task.title}
        </h1>
        <div class="row facts">
          <TaskMarks task={task} />
        </div>
        <ConversationLinks task={task} shown={run} />
      </div>
      <Conversation key={run.number} task={task} run={run} />
    </>
  );
}

function useMarkSeen(task: TaskRecord): void {
  const { devam } = useSurface();
  useEffect(() => {
    // If this is lost, the task stays marked as unread, which harms nothing.
    if (task.window?.unseen && !document.hidden)
      devam.call('task.seen', { task: task.number }).catch(() => undefined);
  }, [task]);
}

/** What takes no words. Reviews, retries and hand-offs are asked for in the box. */
function TaskActions({ task: { number: task, status, runs, currentRun, changes } }: { task: TaskRecord }) {
  const { devam } = useSurface();
  const once = useRequestId(`continue:${task}`);
  const [warnings, setWarnings] = useState<string[]>([]);
  const run = runs.find(({ number }) => number === currentRun);
  const working = runs.some(({ standing }) => standing === 'working' || standing === 'waiting');
  const stalled = run && !run.launch && run.queued > 0;

  const action = (label: string, act: () => Promise<unknown>) => (
    <RequestButton onClick={act}>{label}</RequestButton>
  );
  const setStatus = async (status: 'open' | 'done') =>
    setWarnings((await devam.call('task.status', { task, status })).warnings);
  const finish = async () => {
    if (
      !runs.some(isAtWork) ||
      confirm(t`An agent is still working on this task. Marking it done ends its session.`)
    )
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
        {run?.launch && !run.conversation && (
          <a class="button" href={linkTo({ view: 'terminal', task, run: run.number })}>{t`Terminal`}</a>
        )}
        {working && action(t`Interrupt`, () => devam.call('run.interrupt', { task }))}
        {stalled &&
          action(t`Continue`, () =>
            once(`after turn ${run.turnCount}`, (id) => devam.call('run.continue', { id, task })),
          )}
        {status === 'open' ? action(t`Mark done`, finish) : action(t`Reopen`, () => setStatus('open'))}
      </div>
      <Warnings of={warnings} />
    </>
  );
}
