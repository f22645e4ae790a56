import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/errors';
import type { Usage } from '../../model/turn';
import type { AgentHost, AgentStart } from '../adapter';
import { addUsage } from './add-usage';
import { configDirectory } from './config-directory';
import { Transcript, type Entry } from './transcript';

/** One `stat` this often costs nothing, and works on file systems where watching does not. */
const lookAgainMs = 200;
/** Codex records a prompt once its MCP servers have started, which it allows half a minute. */
const confirmMs = 40_000;

/** What a Codex without its app-server still tells: the transcript of its conversation. */
export class TranscriptWatch {
  working = false;
  private readonly sessions: string;
  /** Files that were there before, or are known to be another's. */
  private readonly seen: Set<string>;
  private readonly timer: NodeJS.Timeout;
  private current: Transcript | undefined;
  private awaited: string | undefined;
  private usage: Usage | undefined;

  constructor(
    private readonly start: AgentStart,
    private readonly host: AgentHost,
  ) {
    this.sessions = path.join(configDirectory(start), 'sessions');
    this.seen = new Set(this.files());
    const resumed =
      start.resume && [...this.seen].find((file) => file.endsWith(`${start.resume ?? ''}.jsonl`));
    if (resumed) this.current = new Transcript(resumed, fs.statSync(resumed).size);
    this.timer = setInterval(() => this.look(), lookAgainMs).unref();
  }

  /** Whether Codex records `text` as a prompt, once `submit` has sent it. */
  async confirms(text: string, submit: () => Promise<boolean>): Promise<boolean> {
    this.look();
    this.awaited = text.trim();
    const end = (await submit()) ? Date.now() + confirmMs : 0;
    while (this.isAwaiting() && Date.now() < end) await sleep(lookAgainMs);
    const confirmed = !this.isAwaiting();
    this.awaited = undefined;
    return confirmed;
  }

  close(): void {
    clearInterval(this.timer);
    this.look();
  }

  private isAwaiting(): boolean {
    return this.awaited !== undefined;
  }

  private look(): void {
    try {
      for (const entry of this.current?.read() ?? []) this.hear(entry);
      if (this.isAwaiting()) this.search();
    } catch (error) {
      this.host.log.warn(`Reading Codex's transcript: ${messageOf(error)}`);
    }
  }

  /** A new conversation is known by our message in it, never by being the latest: another Codex may share the folder. */
  private search(): void {
    for (const file of this.files().filter((candidate) => !this.seen.has(candidate))) {
      const transcript = new Transcript(file, 0);
      const entries = transcript.read();
      const [opened] = entries;
      if (opened?.kind !== 'opened') continue;
      const at = entries.findLastIndex(
        (entry) => entry.kind === 'prompt' && entry.text.trim() === this.awaited,
      );
      const isHere = [this.start.directory, fs.realpathSync(this.start.directory)].includes(opened.directory);
      if (isHere && at < 0) continue;
      this.seen.add(file);
      if (!isHere) continue;
      this.current = transcript;
      this.host.signal({
        type: 'conversation',
        providerId: opened.id,
        configDirectory: configDirectory(this.start),
      });
      for (const entry of entries.slice(at)) this.hear(entry);
      return;
    }
  }

  private hear(entry: Entry): void {
    if (entry.kind === 'prompt') {
      this.working = true;
      void this.host.beginTurn();
      if (entry.text.trim() === this.awaited) this.awaited = undefined;
      else this.host.typed(entry.text);
    }
    if (entry.kind === 'usage') this.usage = addUsage(this.usage, entry.usage);
    if (entry.kind === 'ended') {
      if (this.working) void this.host.endTurn({ ...entry.outcome, usage: this.usage });
      this.working = false;
      this.usage = undefined;
    }
  }

  private files(): string[] {
    if (!fs.existsSync(this.sessions)) return [];
    const names = fs.readdirSync(this.sessions, { recursive: true, encoding: 'utf8' });
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => path.join(this.sessions, name));
  }
}
