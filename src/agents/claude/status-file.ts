import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { identify } from '../../platform/process-identity';
import type { AgentStart } from '../adapter';
import { optional } from './hook';

/** `<config>/sessions/<pid>.json`, which each running Claude Code keeps. `shell` is idle with a background command. */
const StatusFile = z.object({
  pid: z.number().int().positive(),
  sessionId: z.string(),
  startedAt: optional(z.number()),
  procStart: optional(z.string()),
  status: optional(z.enum(['idle', 'shell', 'busy', 'waiting'])),
  statusUpdatedAt: optional(z.number()),
  waitingFor: optional(z.string()),
});
export type StatusFile = z.infer<typeof StatusFile>;

export function readStatusFile(file: string): StatusFile | undefined {
  try {
    return StatusFile.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
  } catch {
    // It is not there yet, is being rewritten, or has a new format. Callers do without.
    return undefined;
  }
}

/** The status files that name a conversation. The pty's own pid will not find them behind a wrapper script. */
export function statusFilesOf(configDirectory: string, id: string): { file: string; status: StatusFile }[] {
  const folder = path.join(configDirectory, 'sessions');
  return namesIn(folder).flatMap((name) => {
    const file = path.join(folder, name);
    const status = name.endsWith('.json') ? readStatusFile(file) : undefined;
    return status?.sessionId === id ? [{ file, status }] : [];
  });
}

/** The pid of a running Claude Code that has the conversation open. A killed one leaves its file behind. */
export function holderOf(configDirectory: string, id: string): number | undefined {
  return statusFilesOf(configDirectory, id).find(({ status: { pid, procStart } }) => {
    const started = identify(pid)?.started;
    const comparable = process.platform === 'linux' && procStart;
    return comparable ? started?.endsWith(`/${procStart}`) : started;
  })?.status.pid;
}

export function configDirectoryOf({
  environment,
  directory,
}: Pick<AgentStart, 'environment' | 'directory'>): string {
  if (environment.CLAUDE_CONFIG_DIR) return path.resolve(directory, environment.CLAUDE_CONFIG_DIR);
  const home = process.platform === 'win32' ? environment.USERPROFILE : environment.HOME;
  return path.join(home ?? os.homedir(), '.claude');
}

export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    // Claude Code makes its folders when it first needs them.
    return [];
  }
}
