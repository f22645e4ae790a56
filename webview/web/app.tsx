import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Result } from '../../src/contract/result';
import { awaitsDecision } from '../../src/contract/unattended';
import { Backlog } from '../components/backlog';
import { Composer } from '../components/composer/composer';
import { Button } from '../components/controls';
import { useConversationAt } from '../components/conversation/conversation';
import { moment } from '../components/format';
import { t } from '../components/i18n';
import { QueryStatus } from '../components/query-status';
import { linkTo, routeOf, type Route } from '../components/route';
import { useSurface } from '../components/surface';
import { useTask } from '../components/use-query';
import { ChangesView } from './changes-view';
import type { Connection, ConnectionState } from './connection';
import { useHome } from './home';
import { NeedsYou } from './needs-you';
import { NewTask } from './new-task';
import { Pairing } from './pairing';
import { TaskList } from './task-list';
import { ConversationView, TaskView } from './task-view';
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

function useRoute(): Route {
  const read = () => {
    const route = routeOf(location.hash);
    // A pairing code is taken out of the address, and so out of the browser's history.
    if (route.view === 'pair') history.replaceState(null, '', location.pathname + location.search);
    return route;
  };
  const [route, setRoute] = useState(read);
  useEffect(() => addEventListener('hashchange', () => setRoute(read())), []);
  return route;
}

interface Props {
  connection: Connection;
  state: Exclude<ConnectionState, { kind: 'unpaired' }>;
  route: Route;
}

/** The page of a paired device. A phone shows the task list under what needs the person; a desk, beside everything. */
function Paired({ connection, state, route }: Props) {
  const { go } = useSurface();
  const [reply, setReply] = useState<{ result: Result; screen: number | undefined }>();
  const home = useHome();
  const { overview } = home.value ?? {};
  const needs = (overview?.needsYou.length ?? 0) + (home.value?.waiting.filter(awaitsDecision).length ?? 0);
  const task = 'task' in route ? route.task : undefined;
  const record = useTask(task);
  const shown = record.value;
  const atHome = route.view === 'home' || route.view === 'pair';
  const screen = route.view === 'pair' ? '' : linkTo(route);
  const homeTop = useRef(0);

  useEffect(() => {
    document.title = needs > 0 ? `(${needs}) ${t`Devam`}` : t`Devam`;
  }, [needs]);

  // A reply belongs to the screen that it was given on: one task's, or the first.
  useEffect(() => setReply((last) => (last?.screen === task ? last : undefined)), [task]);

  const showStarted = (result: Result & { task: number }) => {
    setReply({ result, screen: result.task });
    go({ view: 'task', task: result.task });
  };

  const header = <Header state={state} needs={atHome ? 0 : needs} onRetry={connection.reconnect} />;
  const talking = useConversationAt(shown, route.view === 'task' ? route : undefined);
  if (route.view === 'terminal')
    return (
      <div class="frame with-terminal">
        {header}
        <TerminalView key={linkTo(route)} connection={connection} route={route} />
      </div>
    );
  return (
    <div class={atHome ? 'frame at-home' : talking ? 'frame in-conversation' : 'frame'}>
      {header}
      <div
        class="panes"
        onScroll={({ currentTarget }) => atHome && (homeTop.current = currentTarget.scrollTop)}
      >
        <ScrollTo key={`top ${screen}`} top={atHome ? homeTop.current : 0} />
        <main key={screen} class="pane" tabIndex={0}>
          {shown && talking ? (
            <ConversationView task={shown} run={talking} />
          ) : (
            <div class="sheet">
              {route.view === 'task' && (
                <>
                  <a class="back phone-only" href={linkTo({ view: 'home' })}>{t`All tasks`}</a>
                  <QueryStatus of={record} />
                  {shown && <TaskView task={shown} route={route} refresh={record.refresh} />}
                </>
              )}
              {route.view === 'changes' && <ChangesView route={route} />}
              {task === undefined && <QueryStatus of={home} />}
              {overview && route.view === 'new' && <NewTask overview={overview} onStarted={showStarted} />}
              {home.value && route.view === 'backlog' && (
                <>
                  <h1>{t`Backlog and schedules`}</h1>
                  <Backlog tasks={home.value.waiting} />
                </>
              )}
              {home.value && atHome && <NeedsYou home={home.value} />}
            </div>
          )}
        </main>
        <TaskList home={home.value} current={task} connection={connection} />
      </div>
      {route.view !== 'new' && (task === undefined || shown) && (
        <footer>
          <Composer
            key={task}
            task={shown}
            inConversation={talking?.number}
            overview={overview}
            reply={reply?.screen === task ? reply?.result : undefined}
            onReply={(result) => setReply(result && { result, screen: task })}
          />
        </footer>
      )}
    </div>
  );
}

/** A phone's screens share one scroller. This goes first in it, so that a screen can still scroll to a part of its own. */
function ScrollTo({ top }: { top: number }) {
  useLayoutEffect(() => document.querySelector('.panes')?.scrollTo(0, top), []);
  return null;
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
