import { useEffect, useState } from 'preact/hooks';
import type { Result } from '../../src/contract/result';
import { Button } from '../components/controls';
import { moment } from '../components/format';
import { useSurface } from '../components/surface';
import { useQuery } from '../components/use-query';
import { ChangesView } from './changes-view';
import type { Connection, ConnectionState } from './connection';
import { NeedsYou } from './needs-you';
import { NewTask } from './new-task';
import { Pairing } from './pairing';
import { QueryStatus } from './query-status';
import { linkTo, navigate, useRoute, type Route } from './route';
import { said } from './said';
import { SayBox } from './say-box';
import { TaskList } from './task-list';
import { TaskView } from './task-view';
import './web.css';

export function App({ connection }: { connection: Connection }) {
  const place = useRoute();
  const [reach, setReach] = useState(connection.reach);
  useEffect(() => {
    setReach(connection.reach);
    return connection.onReach(setReach);
  }, [connection]);

  if (reach.kind !== 'unpaired') return <Paired connection={connection} reach={reach} place={place} />;
  const code = place.view === 'pair' ? place.code : undefined;
  return <Pairing key={code} connection={connection} code={code} lost={reach.lost} />;
}

interface Props {
  connection: Connection;
  reach: Exclude<ConnectionState, { kind: 'unpaired' }>;
  place: Route;
}

/** The page of a paired device. A phone shows the task list under what needs the person; a desk, beside everything. */
function Paired({ connection, reach, place }: Props) {
  const [reply, setReply] = useState<{ result: Result; screen: number | undefined }>();
  const glance = useQuery(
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
    if (leadsTo) navigate({ view: result?.action === 'diff' ? 'changes' : 'task', task: leadsTo });
  };

  return (
    <div class={atHome ? 'frame at-home' : 'frame'}>
      <Header reach={reach} needs={atHome ? 0 : needs} onRetry={connection.reconnect} />
      <div class="panes">
        <main key={place.view === 'pair' ? '' : linkTo(place)} class="pane" tabIndex={0}>
          <div class="sheet">
            {place.view === 'task' && <TaskView place={place} />}
            {place.view === 'changes' && <ChangesView place={place} />}
            {task === undefined && <QueryStatus of={glance} />}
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

interface HeaderProps {
  reach: Exclude<ConnectionState, { kind: 'unpaired' }>;
  /** How many tasks need the person out of sight. */
  needs: number;
  onRetry: () => void;
}

function Header({ reach, needs, onRetry }: HeaderProps) {
  const { words } = useSurface();
  return (
    <header>
      <div class="bar">
        <a class="brand" href={linkTo({ view: 'home' })}>
          {said.home}
          {needs > 0 && (
            <span class="badge">
              <span class="unseen">{said.needs.heading}: </span>
              {needs}
            </span>
          )}
        </a>
        <span class={`grow reach ${reach.kind}`} role="status">
          {said.connection.reach[reach.kind]}
        </span>
        <a class="button" href={linkTo({ view: 'new' })}>
          {said.newTask.heading}
        </a>
      </div>
      {reach.kind === 'unreachable' && (
        <div class="bar outage" role="alert">
          <span class="grow">{reach.refusal ?? said.connection.since(moment(words, reach.since))}</span>
          <Button onClick={onRetry}>{said.connection.retry}</Button>
        </div>
      )}
    </header>
  );
}
