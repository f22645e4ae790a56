import type { RunSummary } from '../../src/contract/summaries';
import { runName } from './format';
import './run-badge.css';

/** A run's name, beside the colour of its line in the timeline. */
export function RunBadge({ run, runs }: { run: RunSummary; runs: RunSummary[] }) {
  return (
    <span>
      <span class={`swatch ${colourOf(run)}`} />
      {runName(run, runs)}
    </span>
  );
}

/** The class that gives a run its colour, wherever it is drawn. */
export function colourOf({ number }: RunSummary): string {
  return `lane-${(number - 1) % 5}`;
}
