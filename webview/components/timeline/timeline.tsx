import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { TaskRecord } from '../../../src/contract/task-record';
import type { Spot } from '../../../src/editor/task-page/messages';
import { bringIntoView, Button } from '../controls';
import { SearchMatch } from '../excerpt';
import { t } from '../i18n';
import { EntryRow } from './entry-row';
import { Graph } from './graph';
import { keyOf, layOut } from './layout';
import './timeline.css';

/** How many rows are drawn, however long the task. */
const windowSize = 50;

interface Props {
  task: TaskRecord;
  /** Opens its row, unfolded, and brings it or the word to `find` into view, each time that it is a new object. */
  spot: Spot;
}

/** A task's runs and turns as a graph, newest first. */
export function Timeline({ task, spot }: Props) {
  const run = spot.run ?? (spot.turn && task.currentRun);
  const reveal = run && !spot.section ? { ...spot, run } : undefined;
  const layout = useMemo(() => layOut(task), [task]);
  const { entries } = layout;
  const list = useRef<HTMLOListElement>(null);
  const [opened, setOpened] = useState<string[]>([]);
  /** With no `top`, the window follows the newest row. */
  const [view, setView] = useState<{ top?: string; focus?: string }>({});

  const rowOf = (key: string | undefined) => entries.findIndex((entry) => entry.key === key);
  const end = rowOf(view.top) + 1 || entries.length;
  const start = Math.max(0, end - windowSize);
  const move = (top: number, focus: number) =>
    setView({ top: top < entries.length - 1 ? entries[top]?.key : undefined, focus: entries[focus]?.key });

  // The record that holds the row may arrive after the request to show it.
  const asked = reveal ? rowOf(keyOf(reveal)) : -1;
  useLayoutEffect(() => {
    if (!reveal || asked === -1) return;
    setOpened([...opened, keyOf(reveal)]);
    move(asked >= entries.length - windowSize ? entries.length : asked + windowSize / 2, asked);
  }, [spot, asked === -1]);

  useLayoutEffect(() => {
    const row = view.focus && list.current?.querySelector<HTMLElement>(`[data-key="${view.focus}"]`);
    if (row) bringIntoView(row, row.querySelector('button'));
  }, [view]);

  if (entries.length === 0) return <p class="muted">{t`No agent has worked on this yet.`}</p>;
  const toggle = (key: string) =>
    setOpened(opened.includes(key) ? opened.filter((other) => other !== key) : [...opened, key]);
  const rows = entries.slice(start, end).map((entry, at) => (
    <li key={entry.key} data-key={entry.key}>
      <div class="graph-cell">
        <Graph layout={layout} row={start + at} entry={entry} />
      </div>
      <SearchMatch.Provider value={reveal && entry.key === keyOf(reveal) ? (reveal.find ?? '') : undefined}>
        <EntryRow
          entry={entry}
          task={task}
          open={opened.includes(entry.key)}
          onToggle={() => toggle(entry.key)}
        />
      </SearchMatch.Provider>
    </li>
  ));

  return (
    <div class="timeline">
      {end < entries.length && (
        <Button
          onClick={() => move(end - 1 + windowSize, end)}
        >{t`Show later (${entries.length - end})`}</Button>
      )}
      <ol class="plain-list" ref={list} aria-label={t`Timeline`}>
        {rows.reverse()}
      </ol>
      {start > 0 && <Button onClick={() => move(start - 1, start - 1)}>{t`Show earlier (${start})`}</Button>}
    </div>
  );
}
