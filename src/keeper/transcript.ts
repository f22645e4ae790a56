import fs from 'node:fs';
import path from 'node:path';
import type { Transcript } from '../agents/adapter';
import { msg } from '../i18n/phrase';
import { messageOf } from '../model/errors';
import { limits } from '../model/limits';
import { encodeLines, updated, type TranscriptEntry } from '../model/transcript';
import type { Log } from '../platform/log';

/** Text that comes word by word is written, and so drawn, at most this often. */
const batchMs = 50;
/** Bytes of one turn's file. Past it only approvals are added, and the turn's answer is still recorded. */
const mostBytes = 32 * limits.answerLength;

export const transcriptIn = (scratch: string, turnId: string) =>
  path.join(scratch, `transcript-${turnId}.jsonl`);

/**
 * Writes one turn's transcript to a file in the keeper's folder. The owner reads it from there while the turn runs, and
 * keeps it when the turn ends, so streaming costs the store nothing and needs no owner.
 */
export class TranscriptFile implements Transcript {
  private readonly positions = new Map<string, number>();
  private readonly unwritten = new Map<number, TranscriptEntry>();
  private count = 0;
  private revision = 0;
  private bytes = 0;
  /** The text that the next chunk continues, unless something else comes first. */
  private flowing: { type: 'text' | 'thought'; length: number } | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly file: string,
    private readonly log: Log,
  ) {}

  append(type: 'text' | 'thought', text: string): void {
    if (this.bytes > mostBytes || !text) return;
    const from = this.flowing?.type === type ? this.flowing.length : undefined;
    this.flowing = { type, length: (from ?? 0) + text.length };
    this.write(from ? this.count - 1 : this.count++, { type, text, from });
  }

  set(key: string, entry: TranscriptEntry): void {
    if (this.bytes > mostBytes && entry.type !== 'approval') return;
    const position = this.positions.get(key) ?? this.count++;
    if (!this.positions.has(key)) this.flowing = undefined;
    this.positions.set(key, position);
    this.write(position, entry);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const lines = [...this.unwritten].map(([position, entry]) => ({
      position,
      revision: ++this.revision,
      entry,
    }));
    this.unwritten.clear();
    if (lines.length === 0) return;
    const text = encodeLines(lines);
    try {
      fs.appendFileSync(this.file, text, { mode: 0o600 });
    } catch (error) {
      this.log.warn(`The transcript could not be written: ${messageOf(error)}`);
    }
    if (this.bytes <= mostBytes && this.bytes + text.length > mostBytes)
      this.set('full', { type: 'notice', text: String(msg`The rest of this turn is too long to show.`) });
    this.bytes += text.length;
  }

  private write(position: number, entry: TranscriptEntry): void {
    this.unwritten.set(position, updated(this.unwritten.get(position), entry));
    this.timer ??= setTimeout(() => this.flush(), batchMs);
  }
}
