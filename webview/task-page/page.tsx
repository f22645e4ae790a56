import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import type { TaskRecord } from '../../src/contract/task-record';
import type { Spot } from '../../src/editor/task-page/messages';
import { Composer } from '../components/composer';
import { bringIntoView, Button } from '../components/controls';
import { SearchMatch } from '../components/excerpt';
import { Findings } from '../components/findings';
import { t } from '../components/i18n';
import { TaskMemory, useNewsFirst } from '../components/memory/memory';
import { Notes } from '../components/notes';
import { RunSettings } from '../components/run-settings';
import type { ChangeTarget } from '../components/timeline/details';
import { Timeline } from '../components/timeline/timeline';
import { UsageTable } from '../components/usage-table';
import { useQuery } from '../components/use-query';
import { useRequest } from '../components/use-request';
import type { Act, Editor } from './editor';
import { Header } from './header';
import { Section, Tabs } from './layout';
import { Needs } from './needs';
import './page.css';
import { Attempts, Latest } from './sections';
import { ProgressRing } from './toolkit';

export function Page({ editor }: { editor: Editor }) {
  const show = (devam: Devam) => devam.call('task.show', { task: editor.task });
  const { value: task, failure, refresh } = useQuery(show, editor.task);
  const trouble = failure !== undefined && (
    <div class="card bad row" role="alert">
      <span class="grow as-typed">{failure}</span>
      <Button onClick={() => void refresh()}>{t`Try again`}</Button>
    </div>
  );
  if (task) return <TaskPage editor={editor} task={task} refresh={refresh} trouble={trouble} />;
  return (
    <main class="waiting">
      <h1>#{editor.task}</h1>
      {trouble || <ProgressRing label={t`Loading the task…`} />}
    </main>
  );
}

interface Props {
  editor: Editor;
  task: TaskRecord;
  refresh: () => Promise<void>;
  trouble: ComponentChildren;
}

function TaskPage({ editor, task, refresh, trouble }: Props) {
  const { request, problem } = useRequest();
  const [spot, setSpot] = useState<Spot>({});
  const newsFirst = useNewsFirst(task);
  const [tab, setTab] = useState(0);
  const findings = useRef<HTMLElement>(null);

  const show = (asked: Spot) => {
    if ((asked.run ?? asked.turn) !== undefined) setTab(0);
    setSpot(asked);
  };
  useEffect(() => editor.onReveal(show), [editor]);
  useLayoutEffect(() => {
    if (spot.section === 'findings' && findings.current) bringIntoView(findings.current);
  }, [spot, task.findings.length > 0]);
  useEffect(() => {
    if (
      spot.find &&
      spot.run === undefined &&
      !task.goal.includes(spot.find) &&
      task.notes.includes(spot.find)
    )
      setTab(1);
  }, [spot]);
  const reveal = useMemo(() => {
    const run = spot.run ?? (spot.turn && task.currentRun);
    return run && !spot.section ? { run, turn: spot.turn, find: spot.find } : undefined;
  }, [spot]);

  const sought = spot.turn === undefined ? spot.find : undefined;

  const act: Act = (action) => request(() => editor.act(action));
  const onDiff = ({ run, turn, path }: ChangeTarget) => {
    const scope = turn === undefined ? ({ of: 'run', run } as const) : ({ of: 'turn', run, turn } as const);
    act(path === undefined ? { kind: 'changes', scope } : { kind: 'file', scope, path });
  };
  const memory = (
    <TaskMemory
      key="memory"
      task={task}
      onOpenTurn={show}
      onOpenTask={(number) => act({ kind: 'task', task: number })}
    />
  );
  const timeline = (
    <Timeline
      task={task}
      reveal={reveal}
      onDiff={onDiff}
      onRevert={(place) => act({ kind: 'revert', ...place })}
      onUndo={(revert) => act({ kind: 'undo', revert })}
    />
  );

  return (
    <>
      <Header task={task} act={act}>
        {trouble}
        {problem}
      </Header>
      <main>
        <div class="columns">
          <div class="column">
            <Needs task={task} act={act} />
            <SearchMatch.Provider value={sought}>
              {!newsFirst && memory}
              <Latest task={task} onDiff={onDiff} />
              {task.findings.length > 0 && (
                <Section heading={t`Findings`} element={findings}>
                  <Findings task={task} refresh={refresh} onOpen={({ id }) => act({ kind: 'finding', id })} />
                </Section>
              )}
              {newsFirst && memory}
            </SearchMatch.Provider>
            <Attempts task={task} act={act} />
          </div>
          <Tabs
            label={t`Record`}
            selected={tab}
            onSelect={setTab}
            tabs={[
              { name: t`Timeline`, panel: timeline },
              { name: t`Notes`, panel: <Notes task={task} /> },
              { name: t`Settings`, panel: tab === 2 && <RunSettings task={task} /> },
              { name: t`Usage`, panel: <UsageTable task={task} /> },
            ]}
          />
        </div>
      </main>
      <footer>
        <Composer task={task} />
      </footer>
    </>
  );
}
