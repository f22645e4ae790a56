import { useEffect } from 'preact/hooks';
import type { FindingRecord, TaskRecord } from '../../src/contract/task-record';
import { dotted } from '../../src/model/text';
import { Excerpt } from '../components/excerpt';
import { Findings } from '../components/findings';
import { latestAnswer } from '../components/latest-answer';
import { Markdown } from '../components/markdown';
import { Queue } from '../components/queue';
import { useSurface } from '../components/surface';
import { Timeline } from '../components/timeline/timeline';
import { useReading } from '../components/use-reading';
import { Approvals } from './approvals';
import { Pending } from './pending';
import { go, linkTo, type Place } from './place';
import { said } from './said';
import { TaskActions } from './task-actions';

export function TaskView({ place }: { place: Extract<Place, { view: 'task' }> }) {
  const record = useReading((devam) => devam.call('task.show', { task: place.task }), place.task);
  return (
    <>
      <a class="back phone-only" href={linkTo({ view: 'home' })}>
        {said.task.back}
      </a>
      <Pending of={record} />
      {record.value && <Record task={record.value} reveal={namesRun(place) ? place : undefined} />}
    </>
  );
}

const namesRun = <Some extends { run?: number }>(place: Some): place is Some & { run: number } =>
  place.run !== undefined;

function Record({ task, reveal }: { task: TaskRecord; reveal?: { run: number; turn?: number } }) {
  const { devam, words } = useSurface();
  const { number, need } = task;
  const run = task.runs.find((each) => each.number === task.currentRun);
  const latest = latestAnswer(task);
  const stuck = need?.kind === 'waiting' || need?.kind === 'failed';
  const trouble = stuck ? need.text : run?.standing === 'failed' && run.detail;

  const unseen = task.runs.flatMap(({ turns }) => turns).filter((turn) => turn.unseen).length;
  useEffect(() => {
    // If this is lost, the task stays marked as unread, which harms nothing.
    if (unseen > 0 && !document.hidden) devam.call('task.seen', { task: number }).catch(() => undefined);
  }, [unseen]);

  const openFinding = ({ run, path }: FindingRecord) => go({ view: 'changes', task: number, run, path });
  return (
    <>
      <div class="stack">
        <h1>
          #{number} {task.title}
        </h1>
        <p class="muted">
          {dotted(
            task.project.name,
            task.status !== 'open' && words.page.status[task.status],
            run ? `${run.agentName} ${words.standing[run.standing]}` : said.tasks.notStarted,
          )}
        </p>
        <TaskActions task={task} />
      </div>
      <Approvals
        approvals={task.approvals.filter(({ state }) => state === 'pending' || state === 'answer-sent')}
      />
      {trouble && <p class="card warning as-typed">{trouble}</p>}
      <Queue task={task} />
      <section class="stack">
        <h2 class="caption">{latest ? dotted(words.page.latest, latest.run.agentName) : words.page.goal}</h2>
        <div class="card">
          <Excerpt text={latest?.answer ?? task.goal}>
            {(shown) => (latest ? <Markdown text={shown} /> : <div class="as-typed">{shown}</div>)}
          </Excerpt>
        </div>
      </section>
      {task.findings.length > 0 && (
        <section class="stack">
          <h2 class="caption">{words.findings.heading}</h2>
          <Findings task={task} onOpen={openFinding} />
        </section>
      )}
      <section class="stack">
        <h2 class="caption">{words.timeline.heading}</h2>
        <Timeline
          task={task}
          reveal={reveal}
          onDiff={(where) => go({ view: 'changes', task: number, ...where })}
        />
      </section>
    </>
  );
}
