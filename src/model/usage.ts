import type { Usage } from './turn';

/** The sum of what was reported, or nothing when no turn reported any. */
export function totalUsage(turns: { usage?: Usage }[]): Usage | undefined {
  const reported = turns.flatMap(({ usage }) => usage ?? []);
  if (reported.length === 0) return undefined;
  const sum = (field: keyof Usage) => reported.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  const tokens = { input: sum('input'), cached: sum('cached'), output: sum('output') };
  return reported.some(({ costUsd }) => costUsd !== undefined)
    ? { ...tokens, costUsd: sum('costUsd') }
    : tokens;
}
