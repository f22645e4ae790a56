import { useEffect, useState } from 'preact/hooks';
import type { Result } from '../../src/contract/result';
import { useReading } from '../components/use-reading';
import { ChangesView } from './changes-view';
import type { Connection, Reach } from './connection';
import { Header } from './header';
import { NeedsYou } from './needs-you';
import { NewTask } from './new-task';
import { Pending } from './pending';
import { go, linkTo, type Place } from './place';
import { said } from './said';
import { SayBox } from './say-box';
import { TaskList } from './task-list';
import { TaskView } from './task-view';

interface Props {
  connection: Connection;
  reach: Exclude<Reach, { kind: 'unpaired' }>;
  place: Place;
}

/** The page of a paired device. A phone shows the task list under what needs the person; a desk, beside everything. */
export function Paired({ connection, reach, place }: Props) {
  const [reply, setReply] = useState<{ result: Result; screen: number | undefined }>();
  const glance = useReading(
    (devam) => Promise.all([devam.call('overview', {}), devam.call('approval.list', {})]),
    'everything',
  );
  const [overview, approvals = []] = glance.value ?? [];
  const needs = overview?.needsYou.length ?? 0;
  const task = 'task' in place ? place.task : undefined;
  const atHome = task === undefined && place.view !== 'new';

  useEffect(() => {
    document.title = needs > 0 ? `(${needs}) ${said.home}` : said.home;
  }, [needs]);

  // A reply belongs to the screen that it was given on: one task's, or the first.
  useEffect(() => setReply((last) => (last?.screen === task ? last : undefined)), [task]);

  const show = (result: Result | undefined) => {
    const leadsTo =
      result?.action === 'diff' || result?.action === 'findings' || (result?.action === 'new' && !atHome)
        ? result.task
        : undefined;
    setReply(result && { result, screen: leadsTo ?? task });
    if (leadsTo) go({ view: result?.action === 'diff' ? 'changes' : 'task', task: leadsTo });
  };

  return (
    <div class={atHome ? 'frame at-home' : 'frame'}>
      <Header reach={reach} needs={atHome ? 0 : needs} onRetry={connection.reconnect} />
      <div class="panes">
        <main key={place.view === 'pair' ? '' : linkTo(place)} class="pane" tabIndex={0}>
          <div class="sheet">
            {place.view === 'task' && <TaskView place={place} />}
            {place.view === 'changes' && <ChangesView place={place} />}
            {task === undefined && <Pending of={glance} />}
            {overview && place.view === 'new' && <NewTask overview={overview} onStarted={show} />}
            {overview && atHome && <NeedsYou overview={overview} approvals={approvals} />}
          </div>
        </main>
        <TaskList current={task} onUnpair={() => connection.unpair()} />
      </div>
      {place.view !== 'new' && (
        <SayBox
          key={task}
          task={task}
          overview={overview}
          reply={reply?.screen === task ? reply?.result : undefined}
          onReply={show}
        />
      )}
    </div>
  );
}
