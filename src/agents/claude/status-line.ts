import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Gauges } from '../../model/run';
import type { AgentStart } from '../adapter';
import { optional } from './hooks';
import { shellQuoted } from './reminder';
import { readJson, settingsFiles } from './status';

const Window = optional(
  z.object({ used_percentage: z.number(), resets_at: optional(z.number().int().nonnegative()) }),
);
const Input = z.object({
  session_id: z.string(),
  cost: optional(z.object({ total_cost_usd: z.number() })),
  context_window: optional(z.object({ total_input_tokens: z.number(), context_window_size: z.number() })),
  rate_limits: optional(z.object({ five_hour: Window, seven_day: Window })),
});
const OwnSetting = z.object({ statusLine: z.looseObject({ command: z.string() }) });

const fileIn = (scratch: string) => path.join(scratch, 'status-line.json');

/**
 * Claude Code tells its cost and its usage limits only to its status line. This is a status line that saves what it is
 * told, and then passes it to the person's own. It needs a POSIX shell.
 */
export function statusLineSetting(start: AgentStart, configDirectory: string, given: unknown) {
  if (process.platform === 'win32' || start.command.args.some((arg) => arg.startsWith('--setting-sources')))
    return {};
  const saved = settingsFiles(start.directory, configDirectory).map((file) => readJson(file, OwnSetting));
  const own = [...saved, OwnSetting.safeParse(given).data].findLast(Boolean)?.statusLine;
  const save = `told=$(cat); printf %s "$told" > ${shellQuoted(fileIn(start.scratch))}`;
  const command = own ? `${save}; printf '%s\\n' "$told" | {\n${own.command}\n}` : save;
  return { statusLine: { ...own, type: 'command', command } };
}

/** Reads what that status line saved. */
export class StatusLine {
  private latest: z.infer<typeof Input> | undefined;
  private savedAt = 0;
  /** How much of one conversation's running cost belongs to earlier turns. */
  private counted: { conversation: string; cost: number } | undefined;

  constructor(
    private readonly scratch: string,
    newConversation: string | undefined,
  ) {
    this.counted = newConversation === undefined ? undefined : { conversation: newConversation, cost: 0 };
  }

  /** The gauges, if they have been saved again. */
  read(inTurn: boolean): Gauges | undefined {
    const file = fileIn(this.scratch);
    const savedAt = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const input = savedAt > this.savedAt ? readJson(file, Input) : undefined;
    if (!input) return undefined;
    [this.latest, this.savedAt] = [input, savedAt];
    // A resumed conversation begins with what it had cost before.
    if (!inTurn && input.session_id !== this.counted?.conversation) this.takeCost();

    const { context_window: context, rate_limits: limits } = input;
    const window = (minutes: number, used: z.infer<typeof Window>) =>
      used
        ? [{ minutes, usedPercent: used.used_percentage, resetsAt: used.resets_at && used.resets_at * 1000 }]
        : [];
    return {
      context: context && { used: context.total_input_tokens, size: context.context_window_size },
      windows: limits && [...window(5 * 60, limits.five_hour), ...window(7 * 24 * 60, limits.seven_day)],
    };
  }

  /** It runs a moment after each reply. One that has never run is not waited for. */
  isBehind(repliedAt: number): boolean {
    return this.savedAt > 0 && this.savedAt < repliedAt;
  }

  /** What the conversation has cost since the last call, if that is known. */
  takeCost(): number | undefined {
    const { counted, latest } = this;
    if (!latest?.cost) return undefined;
    const cost = latest.cost.total_cost_usd;
    this.counted = { conversation: latest.session_id, cost };
    return counted?.conversation === latest.session_id && cost > counted.cost
      ? cost - counted.cost
      : undefined;
  }
}
