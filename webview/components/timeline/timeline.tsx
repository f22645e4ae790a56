import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { TaskRecord } from '../../../src/contract/task-record';
import type { Spot } from '../../../src/editor/task-page/messages';
import { bringIntoView, Button } from '../controls';
import { SearchMatch } from '../excerpt';
import { t } from '../i18n';
import { useQuery } from '../use-query';
import { EntryRow } from './entry-row';
import { Graph } from './graph';
import { keyOf, layOut } from './layout';
import './timeline.css';

/** How many turns are drawn around one that the person goes to. */
const windowSize = 50;

interface Props {
  /** With its latest turns. */
  task: TaskRecord;
  /** Opens its row, unfolded, and brings it or the word to `find` into view, each time that it is a new object. */
  spot: Spot;
}

interface Place {
  run: number;
  turn?: number;
}

/** A task's runs and turns as a graph, newest first. However long the task, it reads and draws one window of turns. */
export function Timeline({ task: latest, spot }: Props) {
  const [around, setAround] = useState<Required<Place>>();
  const elsewhere = useQuery(
    async (devam) =>
      around && devam.call('task.show', { task: latest.number, turns: { limit: windowSize, around } }),
    around ? latest.number : 'nothing',
    [around],
  );
  const task = (around && elsewhere.value) ?? latest;
  const layout = useMemo(() => layOut(task), [task]);
  const { earlier = 0, later = 0, from = 0, until = Infinity } = task.window ?? {};
  const shown = layout.entries.filter(
    ({ at }) => (earlier === 0 || at >= from) && (later === 0 || at <= until),
  );
  const turns = shown.flatMap((entry) =>
    entry.kind === 'turn' ? { run: entry.run.number, turn: entry.turn.number } : [],
  );

  const list = useRef<HTMLOListElement>(null);
  const [opened, setOpened] = useState<string[]>([]);
  const [focus, setFocus] = useState<{ key: string; after?: TaskRecord }>();
  /** The row is focused once the window around it has been read. */
  const moveTo = (place: Place | undefined) => {
    if (!place) return;
    setAround({ run: place.run, turn: place.turn ?? 1 });
    setFocus({ key: keyOf(place), after: task });
  };

  const run = spot.run ?? (spot.turn && latest.currentRun);
  const asked = run && !spot.section ? keyOf({ run, turn: spot.turn }) : undefined;
  useLayoutEffect(() => {
    if (!run || !asked) return;
    setOpened([...opened, asked]);
    if (shown.some(({ key }) => key === asked)) setFocus({ key: asked });
    else moveTo({ run, turn: spot.turn });
  }, [spot]);

  useLayoutEffect(() => {
    const row =
      focus && focus.after !== task && list.current?.querySelector<HTMLElement>(`[data-key="${focus.key}"]`);
    if (!row) return;
    bringIntoView(row, row.querySelector('button'));
    setFocus(undefined);
  }, [focus, task]);

  if (layout.entries.length === 0) return <p class="muted">{t`No agent has worked on this yet.`}</p>;
  const toggle = (key: string) =>
    setOpened(opened.includes(key) ? opened.filter((other) => other !== key) : [...opened, key]);

  return (
    <div class="timeline">
      {later > 0 && <Button onClick={() => moveTo(turns.at(-1))}>{t`Show later (${later})`}</Button>}
      <ol class="plain-list" ref={list} aria-label={t`Timeline`}>
        {shown.toReversed().map((entry) => (
          <li key={entry.key} data-key={entry.key}>
            <div class="graph-cell">
              <Graph layout={layout} row={layout.entries.indexOf(entry)} entry={entry} />
            </div>
            <SearchMatch.Provider value={entry.key === asked ? (spot.find ?? '') : undefined}>
              <EntryRow
                entry={entry}
                task={task}
                open={opened.includes(entry.key)}
                onToggle={() => toggle(entry.key)}
              />
            </SearchMatch.Provider>
          </li>
        ))}
      </ol>
      {earlier > 0 && <Button onClick={() => moveTo(turns[0])}>{t`Show earlier (${earlier})`}</Button>}
      {elsewhere.failure && <p class="problem">{elsewhere.failure}</p>}
    </div>
  );
}
