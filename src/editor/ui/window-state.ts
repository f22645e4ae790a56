import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { workspace, type ExtensionContext } from 'vscode';
import * as z from 'zod';
import { hasCode, messageOf } from '../../model/errors';
import { Ordinal } from '../../model/values';
import { makePrivateDirectory } from '../../platform/home';
import type { Log } from '../../platform/log';

const Kept = z.object({
  drafts: z.record(z.string(), z.string()).default({}),
  /** What is typed in each task's page, by the task's number. */
  pages: z.record(z.string(), z.record(z.string(), z.string())).default({}),
  /** The one that was in front comes last. */
  terminals: z.array(z.object({ task: Ordinal, run: Ordinal })).default([]),
});
type Kept = z.infer<typeof Kept>;

/** What a window keeps across reloads. It is in files, since a browser saves a `Memento` late or not at all. */
export class WindowState {
  private readonly file: string;
  private readonly kept: Kept;

  constructor(
    private readonly context: ExtensionContext,
    private readonly log: Log,
  ) {
    this.file = path.join((context.storageUri ?? context.globalStorageUri).fsPath, 'window.json');
    this.kept = this.read();
  }

  get<Key extends keyof Kept>(key: Key): Kept[Key] {
    return this.kept[key];
  }

  set<Key extends keyof Kept>(key: Key, value: Kept[Key]): void {
    this.kept[key] = value;
    this.write(this.file, JSON.stringify(this.kept));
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
    const name = createHash('sha256').update(folder).digest('hex');
    return path.join(this.context.globalStorageUri.fsPath, 'used', name);
  }

  private read(): Kept {
    try {
      return Kept.parse(JSON.parse(fs.readFileSync(this.file, 'utf8')));
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) this.log.warn(`${this.file} is unreadable, so drafts start empty.`);
      return Kept.parse({});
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
