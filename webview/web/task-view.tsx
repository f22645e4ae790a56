import { useEffect, useMemo } from 'preact/hooks';
import type { FindingRecord, TaskRecord } from '../../src/contract/task-record';
import { dotted } from '../../src/model/text';
import { Approvals } from '../components/approvals';
import { Excerpt, Sought } from '../components/excerpt';
import { Findings } from '../components/findings';
import { standingLine } from '../components/format';
import { Queue } from '../components/queue';
import { useSurface } from '../components/surface';
import { latestAnswer } from '../components/task-facts';
import { Timeline } from '../components/timeline/timeline';
import { useReading } from '../components/use-reading';
import { Pending } from './pending';
import { go, linkTo, type Place } from './place';
import { said } from './said';
import { TaskActions } from './task-actions';

type TaskPlace = Extract<Place, { view: 'task' }>;

export function TaskView({ place }: { place: TaskPlace }) {
  const record = useReading((devam) => devam.call('task.show', { task: place.task }), place.task);
  return (
    <>
      <a class="back phone-only" href={linkTo({ view: 'home' })}>
        {said.task.back}
      </a>
      <Pending of={record} />
      {record.value && <Record task={record.value} place={place} refresh={record.refresh} />}
    </>
  );
}

interface Props {
  task: TaskRecord;
  place: TaskPlace;
  refresh: () => Promise<void>;
}

function Record({ task, place, refresh }: Props) {
  const { devam, words } = useSurface();
  const { number, need } = task;
  const run = task.runs.find((each) => each.number === task.currentRun);
  const latest = latestAnswer(task);
  const stuck = need?.kind === 'waiting' || need?.kind === 'failed';
  const trouble = stuck ? need.text : run?.standing === 'failed' && run.detail;

  const reveal = useMemo(() => (place.run === undefined ? undefined : { ...place, run: place.run }), [place]);
  // A search hit in a turn is the timeline's to show.
  const sought = place.turn === undefined ? place.find : undefined;
  const holdsSought = (text: string) => sought !== undefined && text.includes(sought);

  const unseen = task.runs.flatMap(({ turns }) => turns).filter((turn) => turn.unseen).length;
  useEffect(() => {
    // If this is lost, the task stays marked as unread, which harms nothing.
    if (unseen > 0 && !document.hidden) devam.call('task.seen', { task: number }).catch(() => undefined);
  }, [unseen]);

  const openFinding = ({ run, path }: FindingRecord) => {
    const directoryOf = (wanted?: number) => task.runs.find((each) => each.number === wanted)?.directory;
    // A review covers the task's changes, whichever run of the attempt made them.
    go({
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
          {dotted(
            task.project.name,
            task.status !== 'open' && words.page.status[task.status],
            standingLine(words, task),
          )}
        </p>
        <TaskActions task={task} />
      </div>
      <Approvals approvals={task.approvals} />
      {trouble && <p class="card warning as-typed">{trouble}</p>}
      <Queue task={task} />
      <Sought.Provider value={sought}>
        {(!latest || holdsSought(task.goal)) && <Passage heading={words.page.goal} text={task.goal} />}
        {holdsSought(task.notes) && <Passage heading={words.notes.task} text={task.notes} />}
      </Sought.Provider>
      {latest && (
        <Passage
          key={latest.at}
          heading={dotted(words.page.latest, latest.run.agentName)}
          text={latest.answer}
          format="markdown"
        />
      )}
      {task.findings.length > 0 && (
        <section class="stack">
          <h2 class="caption">{words.findings.heading}</h2>
          <Sought.Provider value={sought}>
            <Findings task={task} refresh={refresh} onOpen={openFinding} />
          </Sought.Provider>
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
