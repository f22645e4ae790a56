import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { AgentHost, AgentStart } from '../adapter';
import { setting, type Option } from './options';
import type { HookRun, Params } from './protocol';
import type { Connection } from './relay';

/** Codex treats text in such a tag as context, not as a prompt, and so does not carry it over the next compaction. */
export const reminderTag = 'external_devam';
/** Codex shows it while the hook runs, and Devam knows its own hook by it. */
const statusMessage = 'Devam is restoring the task’s memory';

const fileIn = (scratch: string) => path.join(scratch, 'reminder.txt');

/**
 * Gives the model the task's brief once after it has lost the conversation. When Codex compacts within a turn, only a
 * hook can reach the very next request, so Devam's hook prints a file. In every other case, and where hooks are off, the
 * brief goes in before the next prompt.
 */
export class Reminder {
  owed = false;

  constructor(
    private readonly start: Pick<AgentStart, 'scratch'>,
    private readonly host: Pick<AgentHost, 'reminder'>,
  ) {}

  /** Compacting takes a request to the model, so the file is written well before the hook runs. */
  compactionStarted(): void {
    fs.writeFileSync(fileIn(this.start.scratch), this.text() ?? '');
  }

  hookRan(run: HookRun): void {
    if (isOwnHook(run) && run.entries.some(({ text }) => text.includes(reminderTag))) this.owed = false;
  }

  /** After `/compact` the hook runs only with the next turn, by when the file would be out of date. */
  turnEnded(): void {
    fs.writeFileSync(fileIn(this.start.scratch), '');
  }

  async giveIfOwed(connection: Connection, threadId: string): Promise<void> {
    const text = this.owed && this.text();
    this.owed = false;
    if (text) await connection.tellModel(threadId, text);
  }

  private text(): string | undefined {
    const brief = this.host.reminder();
    return brief && `<${reminderTag}>\n${brief}\n</${reminderTag}>`;
  }
}

export const isOwnHook = (hook: { statusMessage?: string | null }) => hook.statusMessage === statusMessage;

/** Gives the server the hook, for this session only. */
export function reminderHookOption({ scratch }: AgentStart): Option {
  const file = fileIn(scratch);
  const command = `cat '${file.replaceAll("'", String.raw`'\''`)}'`;
  // Without a limit of 0, Codex cuts what a hook prints.
  const hook = {
    type: 'command',
    command,
    commandWindows: `type "${file}"`,
    additionalContextLimit: 0,
    statusMessage,
  };
  return setting('hooks.SessionStart', [{ matcher: 'compact', hooks: [hook] }]);
}

const Hook = z.looseObject({
  key: z.string(),
  currentHash: z.string(),
  source: z.string(),
  statusMessage: z.string().nullish(),
});
const HookList = z.looseObject({ data: z.array(z.looseObject({ hooks: z.array(Hook) })) });

/** A project's own hook could copy the status message, but cannot come from the server's command line. */
const isFromDevam = (hook: z.infer<typeof Hook>) => hook.source === 'sessionFlags' && isOwnHook(hook);

/** The thread `config` that lets Devam's hook run. It trusts no other hook, and nothing is saved. */
export async function reminderHookTrust(connection: Connection, directory: string): Promise<Params> {
  const listed = HookList.safeParse(await connection.call('hooks/list', { cwds: [directory] })).data;
  const hook = listed?.data.flatMap(({ hooks }) => hooks).find(isFromDevam);
  return hook ? { 'hooks.state': { [hook.key]: { trusted_hash: hook.currentHash } } } : {};
}

/** The server's reply to `hooks/list` without Devam's hook, which the TUI would otherwise ask the person to review. */
export function withoutReminderHook(reply: unknown): Params | undefined {
  const listed = HookList.safeParse(reply).data;
  const data = listed?.data.map((entry) => ({
    ...entry,
    hooks: entry.hooks.filter((hook) => !isFromDevam(hook)),
  }));
  return listed && { ...listed, data };
}
