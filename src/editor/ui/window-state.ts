import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { workspace, type ExtensionContext } from 'vscode';
import * as z from 'zod';
import { hasCode, messageOf } from '../../model/errors';
import { Ordinal, Time } from '../../model/values';
import type { Log } from '../../platform/log';
import { makePrivateDirectory, realPath } from '../../platform/paths';

const RunAddress = z.object({ task: Ordinal, run: Ordinal });

const Saved = z.object({
  drafts: z.record(z.string(), z.string()).default({}),
  /** The task that was in focus when the draft of Continue Task was begun. `null` when none was. */
  draftFocus: z.object({ task: Ordinal, at: Time }).nullable().optional(),
  /** What each open multi-file diff shows, by its title. Its tab does not tell. */
  diffs: z.record(z.string(), RunAddress).default({}),
  /** The commit message that Finish last put into each repository's box, by the repository's root. */
  commitDrafts: z.record(z.string(), z.string()).default({}),
  /** What is typed in each task's page, by the task's number. */
  pages: z.record(z.string(), z.record(z.string(), z.string())).default({}),
  /** The hosts for which this window has used the editor's GitHub log-in. */
  gitHubHosts: z.array(z.string()).default([]),
  /** The one that was in front comes last. */
  terminals: z.array(RunAddress).default([]),
});
type Saved = z.infer<typeof Saved>;

/** What a window keeps across reloads. It is in files, since a browser saves a `Memento` late or not at all. */
export class WindowState {
  private readonly file: string;
  private readonly saved: Saved;

  constructor(
    private readonly context: ExtensionContext,
    private readonly log: Log,
  ) {
    this.file = path.join((context.storageUri ?? context.globalStorageUri).fsPath, 'window.json');
    this.saved = this.read();
  }

  get<Key extends keyof Saved>(key: Key): Saved[Key] {
    return this.saved[key];
  }

  set<Key extends keyof Saved>(key: Key, value: Saved[Key]): void {
    this.saved[key] = value;
    this.write(this.file, JSON.stringify(this.saved));
  }

  /** Windows on this folder will connect as they start. */
  markUsed(folder: string): void {
    this.write(this.markOf(folder), '');
  }

  wasUsed(): boolean {
    return (workspace.workspaceFolders ?? []).some(({ uri }) => fs.existsSync(this.markOf(uri.fsPath)));
  }

  /** Not in workspace storage, which is empty in a second window. */
  private markOf(folder: string): string {
    const name = createHash('sha256').update(realPath(folder)).digest('hex');
    return path.join(this.context.globalStorageUri.fsPath, 'used', name);
  }

  private read(): Saved {
    try {
      return Saved.parse(JSON.parse(fs.readFileSync(this.file, 'utf8')));
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) this.log.warn(`${this.file} is unreadable, so drafts start empty.`);
      return Saved.parse({});
    }
  }

  private write(file: string, text: string): void {
    try {
      makePrivateDirectory(path.dirname(file));
      fs.writeFileSync(file, text, { mode: 0o600 });
    } catch (error) {
      this.log.warn(`${file} could not be written: ${messageOf(error)}`);
    }
  }
}
