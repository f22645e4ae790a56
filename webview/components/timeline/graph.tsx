import { colourOf } from '../run-badge';
import type { Entry, Layout, Track } from './layout';

/** Pixels. A row's node is level with its first line, and a fork has joined its lane by `forkEnd`. */
const [margin, widestStep, widestGraph, nodeAt, forkEnd] = [9, 18, 108, 16, 44];

/** One row's slice of the graph, as tall as the row. Time runs upwards. The row's words say all that it shows. */
export function Graph({ layout, row, entry }: { layout: Layout; row: number; entry: Entry }) {
  const step = Math.min(widestStep, widestGraph / layout.lanes);
  const xOf = ({ lane }: Track) => margin + lane * step;
  const own = layout.tracks.get(entry.run.number);
  const parent = entry.kind === 'run' ? layout.tracks.get(entry.run.follows?.run ?? 0) : undefined;
  const passing = [...layout.tracks.values()].filter(({ first, last }) => first <= row && row <= last);
  if (!own) return null;
  const x = xOf(own);

  return (
    <svg class="graph" width={2 * margin + (layout.lanes - 1) * step} aria-hidden="true">
      {passing.map((track) => (
        <line
          key={track.run.number}
          class={strokeOf(track)}
          x1={xOf(track)}
          x2={xOf(track)}
          y1={track.last > row ? -1 : track === own ? nodeAt : forkEnd}
          y2={track.first < row ? '100%' : nodeAt}
        />
      ))}
      {parent && (
        <path
          class={strokeOf(own)}
          d={`M${x} ${nodeAt}C${x} ${forkEnd - 6} ${xOf(parent)} ${nodeAt + 10} ${xOf(parent)} ${forkEnd}`}
        />
      )}
      <g class={colourOf(entry.run)} transform={`translate(${x} ${nodeAt})`}>
        <Node entry={entry} />
      </g>
    </svg>
  );
}

function strokeOf({ run }: Track): string {
  return `track ${colourOf(run)} ${run.role}`;
}

/** Shape carries the meaning, so that none is lost without colour. */
function Node({ entry }: { entry: Entry }) {
  if (entry.kind === 'run') return <rect class="hollow" x={-5} y={-5} width={10} height={10} rx={2} />;
  if (entry.kind === 'revert') return <path class="hollow" d="M0 -5.5L5.5 0L0 5.5L-5.5 0Z" />;
  if (entry.kind === 'message') return <circle class="hollow" r={2.5} />;
  switch (entry.turn.state) {
    case 'completed':
      return <circle class="solid" r={5} />;
    case 'interrupted':
      return <circle class="hollow" r={4.5} />;
    case 'running':
      return (
        <>
          <circle class="hollow" r={6.5} />
          <circle class="solid beating" r={3.5} />
        </>
      );
    case 'failed':
      return (
        <g class="failed">
          <circle class="solid" r={7} />
          <path class="cross" d="M-2.7 -2.7L2.7 2.7M2.7 -2.7L-2.7 2.7" />
        </g>
      );
  }
}
