import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from './status-file';
import { entriesOf, type TranscriptEntry } from './transcript-entry';

/** Follows what Claude Code adds to one conversation's transcript from now on. */
export class Transcript {
  private file: string | undefined;
  private offset: number;

  constructor(
    private readonly configDirectory: string,
    private readonly id: string,
  ) {
    this.offset = this.size() ?? 0;
  }

  read(): TranscriptEntry[] {
    const size = this.size();
    if (this.file === undefined || size === undefined) return [];
    if (size <= this.offset) {
      this.offset = size;
      return [];
    }
    const added = Buffer.alloc(size - this.offset);
    const descriptor = fs.openSync(this.file, 'r');
    try {
      fs.readSync(descriptor, added, 0, added.length, this.offset);
    } finally {
      fs.closeSync(descriptor);
    }
    const wholeLines = added.lastIndexOf('\n') + 1;
    this.offset += wholeLines;
    return added.toString('utf8', 0, wholeLines).split('\n').filter(Boolean).flatMap(entriesOf);
  }

  /** The file appears with the first prompt, in a folder named after a directory that can change. */
  private size(): number | undefined {
    if (this.file === undefined || !fs.existsSync(this.file)) {
      const projects = path.join(this.configDirectory, 'projects');
      this.file = namesIn(projects)
        .map((project) => path.join(projects, project, `${this.id}.jsonl`))
        .find((file) => fs.existsSync(file));
    }
    return this.file === undefined ? undefined : fs.statSync(this.file, { throwIfNoEntry: false })?.size;
  }
}
