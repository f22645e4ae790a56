import { counted, joined, msg, Phrase } from '../i18n/phrase';
import type { Finding, Severity } from '../model/finding';
import type { MessageState } from '../model/message';
import type { Gauges, Mode, Relation, Role, RunOptions } from '../model/run';
import type { Standing } from '../model/session';
import type { TaskStatus } from '../model/task';
import type { Turn, Usage } from '../model/turn';

type State =
  | Standing
  | TaskStatus
  | Role
  | Relation
  | Turn['state']
  | MessageState
  | Finding['state']
  | Severity;

/** The record's states, as a person reads them. */
export const labels: Record<State, Phrase> = {
  starting: msg`starting`,
  working: msg`working`,
  waiting: msg`waiting for you`,
  running: msg`running`,
  unread: msg`finished`,
  idle: msg`idle`,
  failed: msg`failed`,
  interrupted: msg`interrupted`,
  stopped: msg`stopped`,
  completed: msg`completed`,

  open: msg`open`,
  done: msg`done`,
  archived: msg`archived`,
  work: msg`work`,
  review: msg`review`,
  handoff: msg`hand-off`,
  retry: msg`retry`,
  rival: msg`rival`,

  queued: msg`queued`,
  held: msg`held`,
  delivered: msg`delivered`,
  unconfirmed: msg`unconfirmed`,
  cancelled: msg`cancelled`,
  noted: msg`noted`,

  sent: msg`sent`,
  resolved: msg`resolved`,
  dismissed: msg`dismissed`,
  high: msg`high`,
  medium: msg`medium`,
  low: msg`low`,
};

export const modeLabels: Record<Mode, Phrase> = {
  plan: msg`plan first`,
  ask: msg`ask before acting`,
  edits: msg`accept edits`,
  auto: msg`auto mode`,
};

/** "opus · high effort · plan first" */
export function describeOptions({ model, effort, mode }: RunOptions): Phrase {
  return joined([model, effort && msg`${effort} effort`, mode && modeLabels[mode]], ' · ');
}

/** "context 42% full · 80% of 5 hours used, resets Thu 14:00" */
export function describeGauges({ context, windows = [] }: Gauges): Phrase {
  const used = windows.map(({ minutes, usedPercent, resetsAt }) => {
    const [percent, length] = [Math.round(usedPercent), duration(minutes)];
    return resetsAt === undefined
      ? msg`${percent}% of ${length} used`
      : msg`${percent}% of ${length} used, resets ${timeOf(resetsAt)}`;
  });
  const full =
    context && context.size > 0 && msg`context ${Math.round((100 * context.used) / context.size)}% full`;
  return joined([full, ...used], ' · ');
}

/** "$0.12", or "~$0.12 (estimate)". Nothing when no cost is known. */
export function describeCost(usage: Usage | undefined): Phrase | undefined {
  if (usage?.costUsd === undefined) return undefined;
  const { costUsd, estimated } = usage;
  const format = { style: 'currency', currency: 'USD', maximumFractionDigits: costUsd < 1 ? 4 : 2 } as const;
  const dollars = new Phrase((language) => costUsd.toLocaleString(language, format));
  return estimated ? msg`~${dollars} (estimate)` : dollars;
}

/** A time within the coming week, in this machine's time zone: "Thu 14:00". */
export function timeOf(time: number): Phrase {
  const format = { weekday: 'short', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  return new Phrase((language) => new Date(time).toLocaleString(language, format));
}

function duration(minutes: number): Phrase {
  if (minutes % 1440 === 0) return counted(minutes / 1440, 'day');
  return minutes % 60 === 0 ? counted(minutes / 60, 'hour') : counted(minutes, 'minute');
}
