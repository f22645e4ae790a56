import { useEffect, useState } from 'preact/hooks';
import type { Result } from '../../src/contract/result';
import { Button } from '../components/controls';
import { moment } from '../components/format';
import { t } from '../components/i18n';
import { useQuery } from '../components/use-query';
import { ChangesView } from './changes-view';
import type { Connection, ConnectionState } from './connection';
import { NeedsYou } from './needs-you';
import { NewTask } from './new-task';
import { Pairing } from './pairing';
import { QueryStatus } from './query-status';
import { linkTo, navigate, useRoute, type Route } from './route';
import { SayBox } from './say-box';
import { TaskList } from './task-list';
import { TaskView } from './task-view';
import { TerminalView } from './terminal-view';
import './web.css';

export function App({ connection }: { connection: Connection }) {
  const route = useRoute();
  const [state, setState] = useState(connection.state);
  useEffect(() => {
    setState(connection.state);
    return connection.onState(setState);
  }, [connection]);

  if (state.kind !== 'unpaired') return <Paired connection={connection} state={state} route={route} />;
  const code = route.view === 'pair' ? route.code : undefined;
  return <Pairing key={code} connection={connection} code={code} lost={state.lost} />;
}

interface Props {
  connection: Connection;
  state: Exclude<ConnectionState, { kind: 'unpaired' }>;
  route: Route;
}

/** The page of a paired device. A phone shows the task list under what needs the person; a desk, beside everything. */
function Paired({ connection, state, route }: Props) {
  const [reply, setReply] = useState<{ result: Result; screen: number | undefined }>();
  const home = useQuery(
    (devam) => Promise.all([devam.call('overview', {}), devam.call('approval.list', {})]),
    'everything',
  );
  const [overview, approvals = []] = home.value ?? [];
  const needs = overview?.needsYou.length ?? 0;
  const task = 'task' in route ? route.task : undefined;
  const atHome = task === undefined && route.view !== 'new';

  useEffect(() => {
    document.title = needs > 0 ? `(${needs}) ${t`Devam`}` : t`Devam`;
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

  const header = <Header state={state} needs={atHome ? 0 : needs} onRetry={connection.reconnect} />;
  if (route.view === 'terminal')
    return (
      <div class="frame with-terminal">
        {header}
        <TerminalView key={linkTo(route)} connection={connection} route={route} />
      </div>
    );
  return (
    <div class={atHome ? 'frame at-home' : 'frame'}>
      {header}
      <div class="panes">
        <main key={route.view === 'pair' ? '' : linkTo(route)} class="pane" tabIndex={0}>
          <div class="sheet">
            {route.view === 'task' && <TaskView route={route} />}
            {route.view === 'changes' && <ChangesView route={route} />}
            {task === undefined && <QueryStatus of={home} />}
            {overview && route.view === 'new' && <NewTask overview={overview} onStarted={show} />}
            {overview && atHome && <NeedsYou overview={overview} approvals={approvals} />}
          </div>
        </main>
        <TaskList current={task} connection={connection} />
      </div>
      {route.view !== 'new' && (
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
  state: Exclude<ConnectionState, { kind: 'unpaired' }>;
  /** How many tasks need the person out of sight. */
  needs: number;
  onRetry: () => void;
}

function Header({ state, needs, onRetry }: HeaderProps) {
  return (
    <header>
      <div class="bar">
        <a class="brand" href={linkTo({ view: 'home' })}>
          {t`Devam`}
          {needs > 0 && (
            <span class="badge">
              <span class="unseen">{t`Needs you`}: </span>
              {needs}
            </span>
          )}
        </a>
        <span class={`grow connection ${state.kind}`} role="status">
          {{ connecting: t`Connecting…`, online: t`Online`, unreachable: t`Unreachable` }[state.kind]}
        </span>
        <a class="button" href={linkTo({ view: 'new' })}>
          {t`New task`}
        </a>
      </div>
      {state.kind === 'unreachable' && (
        <div class="bar outage" role="alert">
          <span class="grow">
            {state.refusal ??
              t`No answer from your computer since ${moment(state.since)}. This page may be out of date.`}
          </span>
          <Button onClick={onRetry}>{t`Try now`}</Button>
        </div>
      )}
    </header>
  );
}
