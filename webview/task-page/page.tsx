import type { ComponentChildren } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Result } from '../../src/contract/result';
import type { TaskRecord } from '../../src/contract/task-record';
import type { Spot } from '../../src/editor/task-page/messages';
import type { PageAction } from '../../src/editor/task-page/page-action';
import { Attempts } from '../components/attempts';
import { CheckSection } from '../components/checks';
import { Composer } from '../components/composer/composer';
import { Queue } from '../components/composer/queue';
import { Button } from '../components/controls';
import { Conversation, ConversationLinks, useConversationAt } from '../components/conversation/conversation';
import { t } from '../components/i18n';
import { Needs } from '../components/needs';
import { Notes } from '../components/notes';
import { routeOf, scopeOf, type Route } from '../components/route';
import { RunSettings } from '../components/run-settings';
import { SurfaceContext } from '../components/surface';
import { TaskBody } from '../components/task-body';
import { Timeline } from '../components/timeline/timeline';
import { UsageTable } from '../components/usage-table';
import { useTask } from '../components/use-query';
import { useRequest } from '../components/use-request';
import type { Editor } from './editor';
import { Header } from './header';
import './page.css';
import { Tabs } from './tabs';
import { ProgressRing } from './toolkit';

export function Page({ editor }: { editor: Editor }) {
  const { request, problem } = useRequest();
  const [spot, setSpot] = useState<Spot>({});

  const surface = useMemo(() => {
    const act = (action: PageAction, task?: number) => request(() => editor.act(action, task));
    const go = (route: Route) => {
      if (route.view === 'task' && route.task === editor.task) setSpot(route);
      else if (route.view === 'task') act({ kind: 'task', task: route.task });
      if (route.view === 'terminal') act({ kind: 'terminal', run: route.run }, route.task);
      if (route.view !== 'changes') return;
      const [scope, { task, path }] = [scopeOf(route), route];
      act(path === undefined ? { kind: 'changes', scope } : { kind: 'file', scope, path }, task);
    };
    return { devam: editor.devam, drafts: editor.drafts, go, act };
  }, [editor]);

  useEffect(() => {
    // Showing the page again with no spot leaves it where it was.
    editor.onReveal((asked) => setSpot((shown) => (Object.keys(asked).length > 0 ? asked : shown)));
    // Captured and stopped, or VS Code's own listener would follow the link too.
    document.addEventListener(
      'click',
      (event) => {
        const link = event.target instanceof Element ? event.target.closest('a')?.getAttribute('href') : null;
        if (!link) return;
        event.preventDefault();
        event.stopPropagation();
        if (link.startsWith('#')) surface.go(routeOf(link));
        else surface.act({ kind: 'link', url: link });
      },
      { capture: true },
    );
  }, [editor]);

  return (
    <SurfaceContext.Provider value={surface}>
      <Task number={editor.task} spot={spot} onReveal={setSpot} act={surface.act} problem={problem} />
    </SurfaceContext.Provider>
  );
}

interface Props {
  number: number;
  spot: Spot;
  onReveal: (spot: Spot) => void;
  act: (action: PageAction) => void;
  /** Why the editor could not do what it was last asked. */
  problem: ComponentChildren;
}

function Task({ number, spot, onReveal, act, problem }: Props) {
  const { value: task, failure, refresh } = useTask(number);
  const [reply, setReply] = useState<Result>();
  const run = useConversationAt(task, spot);
  const trouble = failure !== undefined && (
    <div class="card bad row" role="alert">
      <span class="grow as-typed">{failure}</span>
      <Button onClick={() => void refresh()}>{t`Try again`}</Button>
    </div>
  );
  if (!task)
    return (
      <main class="waiting">
        <h1>#{number}</h1>
        {trouble || <ProgressRing label={t`Loading the task…`} />}
      </main>
    );

  return (
    <>
      <Header task={task} act={act} inConversation={run !== undefined}>
        {trouble}
        {problem}
        <ConversationLinks task={task} shown={run} />
      </Header>
      {run ? (
        <main class="in-conversation">
          <Conversation key={run.number} task={task} run={run} />
        </main>
      ) : (
        <main>
          <div class="columns">
            <div class="column">
              <Needs task={task} />
              <TaskBody task={task} spot={spot} onReveal={onReveal} refresh={refresh} />
            </div>
            <div class="column">
              <CheckSection task={task} />
              <Attempts task={task} />
              <RecordTabs task={task} spot={spot} />
            </div>
          </div>
        </main>
      )}
      <footer class="stack">
        {!run && <Queue task={task} />}
        <Composer task={task} inConversation={run?.number} reply={reply} onReply={setReply} />
      </footer>
    </>
  );
}

function RecordTabs({ task, spot }: { task: TaskRecord; spot: Spot }) {
  const [tab, setTab] = useState(0);
  useEffect(() => {
    const { run, turn, find } = spot;
    if ((run ?? turn) !== undefined) setTab(0);
    else if (find && !task.goal.includes(find) && task.notes.includes(find)) setTab(1);
  }, [spot]);
  return (
    <Tabs
      label={t`Record`}
      selected={tab}
      onSelect={setTab}
      tabs={[
        { name: t`Timeline`, panel: <Timeline task={task} spot={spot} /> },
        { name: t`Notes`, panel: <Notes task={task} /> },
        { name: t`Settings`, panel: tab === 2 && <RunSettings task={task} /> },
        { name: t`Usage`, panel: <UsageTable task={task} /> },
      ]}
    />
  );
}
