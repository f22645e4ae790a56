import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Devam } from '../../src/contract/devam';
import type { TaskRecord } from '../../src/contract/task-record';
import type { Spot } from '../../src/editor/task-page/messages';
import { bringIntoView } from '../components/bring-into-view';
import { Button } from '../components/button';
import { Composer } from '../components/composer';
import { Sought } from '../components/excerpt';
import { Findings } from '../components/findings';
import { useSurface } from '../components/surface';
import type { Place } from '../components/timeline/actions';
import { Timeline } from '../components/timeline/timeline';
import { useReading } from '../components/use-reading';
import { useRequest } from '../components/use-request';
import { Notes } from '../components/notes';
import { UsageTable } from '../components/usage-table';
import { Attempts } from './attempts';
import { Brief } from './brief';
import type { Act, Editor } from './editor';
import { Header } from './header';
import { Needs } from './needs';
import { Goal, Latest } from './story';
import './page.css';
import { Section } from './section';
import { Tabs } from './tabs';
import { ProgressRing } from './toolkit';

export function Page({ editor }: { editor: Editor }) {
  const said = useSurface().words.page;
  const show = (devam: Devam) => devam.call('task.show', { task: editor.task });
  const { value: task, failure, refresh } = useReading(show, editor.task);
  const trouble = failure !== undefined && (
    <div class="card bad row" role="alert">
      <span class="grow as-typed">{failure}</span>
      <Button onClick={() => void refresh()}>{said.tryAgain}</Button>
    </div>
  );
  if (task) return <TaskPage editor={editor} task={task} refresh={refresh} trouble={trouble} />;
  return (
    <main class="waiting">
      <h1>#{editor.task}</h1>
      {trouble || <ProgressRing label={said.loading} />}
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
  const { words } = useSurface();
  const { request, problem } = useRequest();
  const [spot, setSpot] = useState<Spot>({});
  const [tab, setTab] = useState(0);
  const findings = useRef<HTMLElement>(null);

  useEffect(() => {
    editor.onReveal((asked) => {
      if ((asked.run ?? asked.turn) !== undefined) setTab(0);
      setSpot(asked);
    });
  }, [editor]);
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
  const onDiff = ({ run, turn, path }: Place) => {
    const scope = turn === undefined ? ({ of: 'run', run } as const) : ({ of: 'turn', run, turn } as const);
    act(path === undefined ? { kind: 'changes', scope } : { kind: 'file', scope, path });
  };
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
            <Sought.Provider value={sought}>
              <Goal task={task} />
            </Sought.Provider>
            <Latest task={task} onDiff={onDiff} />
            {task.findings.length > 0 && (
              <Section heading={words.findings.heading} element={findings}>
                <Sought.Provider value={sought}>
                  <Findings task={task} refresh={refresh} onOpen={({ id }) => act({ kind: 'finding', id })} />
                </Sought.Provider>
              </Section>
            )}
            <Attempts task={task} act={act} />
          </div>
          <Tabs
            label={words.page.record}
            selected={tab}
            onSelect={setTab}
            tabs={[
              { name: words.timeline.heading, panel: timeline },
              { name: words.notes.heading, panel: <Notes task={task} /> },
              { name: words.page.brief, panel: tab === 2 && <Brief task={task.number} /> },
              { name: words.usage.heading, panel: <UsageTable task={task} /> },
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
