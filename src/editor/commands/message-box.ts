import fs from 'node:fs/promises';
import path from 'node:path';
import { ThemeIcon, window, workspace, type QuickPickItem } from 'vscode';
import type { InputOf } from '../../contract/devam';
import { checkAttachmentSizes } from '../../model/message';
import { dotted } from '../../model/text';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { button, DraftBox, type Button } from '../ui/draft-box';
import { firstFew, inertLine, t } from '../ui/labels';
import { writeInTab, type Completion } from './message-tab';

export type Attachments = InputOf<'run.continue'>['attachments'];
type Attachment = NonNullable<Attachments>[number];

interface Options {
  /** The draft's key. */
  draft: string;
  /** Whose commands and files are completed. */
  recipient: () => Promise<InputOf<'completion.commands'>>;
  /** Shows the box again, after a file dialog or an editor tab has taken its place. */
  reopen: () => void;
}

const tasksSearched = 100;

/** By draft. They last as long as the window does. */
const attachmentsOf = new Map<string, Attachment[]>();

/** A box for a message to an agent. It adds attachments, completion of `/commands`, `@files` and `#tasks`, and an editor tab. */
export class MessageBox<Row extends QuickPickItem> extends DraftBox<Row> {
  private rows: Row[] = [];
  private completions: Completion[] = [];
  private heading = '';
  private callerButtons: Button[] = [];

  constructor(
    private readonly host: Services,
    private readonly options: Options,
  ) {
    super(host, options.draft);
    const complete = coalesced(async () => {
      const { text } = this;
      const found = await this.completionsAfter(text);
      if (text !== this.text || found.length + this.completions.length === 0) return;
      this.completions = found;
      this.list(this.rows);
    });
    this.pick.onDidChangeValue(() => {
      if (this.completions.length > 0 && !wordToComplete(this.text)) {
        this.completions = [];
        this.list(this.rows);
      }
      host.errors.quietly(complete());
    });
  }

  get attachments(): Attachments {
    return attachmentsOf.get(this.draft);
  }

  override head(title = this.heading, buttons = this.callerButtons): void {
    this.heading = title;
    this.callerButtons = buttons;
    const names = firstFew(
      (this.attachments ?? []).map(({ name }) => name),
      2,
      30,
    ).join(', ');
    const detach = () => {
      attachmentsOf.delete(this.draft);
      this.head();
    };
    super.head(dotted(title, names && t`with ${names}`), [
      ...buttons,
      ...(names ? [button('clear-all', t`Remove the Attachments`, detach)] : []),
      button('file-media', t`Attach Images or Files`, () => this.leave(() => this.chooseFiles())),
      button('go-to-file', t`Write in an Editor Tab, to Paste or Drop Images`, () =>
        this.leave(() =>
          writeInTab(this.host, {
            text: this.text,
            keep: (text) => this.keep(text),
            attach: (name, size, read) => this.attach(name, size, read),
            complete: (before) => this.completionsAfter(before),
          }),
        ),
      ),
    ]);
  }

  /** Completions come first, so that Enter takes one. */
  override list(rows: Row[]): void {
    this.rows = rows;
    const completions = this.completions.map(({ word, description }) => ({
      word,
      label: inertLine(word, 200),
      description: description && inertLine(description),
      iconPath: new ThemeIcon({ '@': 'file', '#': 'tasklist' }[word.charAt(0)] ?? 'symbol-event'),
    }));
    super.list([...(completions as unknown as Row[]), ...rows]);
  }

  override onAccept(accept: () => Promise<void>): void {
    super.onAccept(async () => {
      const [row] = this.pick.selectedItems;
      if (!row || !('word' in row)) return accept();
      // Enter may come before the rows for the last keys do, and must then overwrite nothing.
      if (!wordToComplete(this.text)) return;
      this.pick.value = this.pick.value.replace(/\S*$/, () => `${String(row.word)} `);
    });
  }

  override markSent(): void {
    super.markSent();
    attachmentsOf.delete(this.draft);
  }

  /** Closes the box for the length of `detour`. The draft comes back with it. */
  async leave(detour: () => Promise<void>): Promise<void> {
    this.pick.hide();
    await detour().finally(this.options.reopen);
  }

  private async completionsAfter(text: string): Promise<Completion[]> {
    const { devam } = this.host;
    const word = wordToComplete(text);
    if (!word || !workspace.isTrusted) return [];
    if (word.startsWith('#')) {
      // By the start of a word in the title. A looser match would take Enter from a message that ends in "#fff".
      const start = new RegExp(`(?<!\\p{L})${word.slice(1)}`, 'iu');
      const recent = await devam.call('task.list', { part: 'recent', limit: tasksSearched });
      const tasks = recent.filter(({ title }) => start.test(title));
      return tasks.map(({ number, title }) => ({ word: `#${number}`, description: title }));
    }
    const recipient = await this.options.recipient();
    const found = word.startsWith('@')
      ? (await devam.call('completion.files', { ...recipient, query: word.slice(1) })).map((file) => ({
          word: `@${file}`,
        }))
      : (await devam.call('completion.commands', recipient))
          .map(({ name, description, hint }) => ({
            word: `/${name}`,
            description: dotted(hint, description),
          }))
          .filter((command) => command.word.startsWith(word));
    // A word that is whole needs no completing, and Enter then sends it.
    return found.some((each) => each.word === word) ? [] : found;
  }

  private async chooseFiles(): Promise<void> {
    const uris = await window.showOpenDialog({ title: t`Attach Images or Files`, canSelectMany: true });
    for (const { fsPath } of uris ?? []) {
      await this.attach(path.basename(fsPath), (await fs.stat(fsPath)).size, () => fs.readFile(fsPath));
    }
  }

  /** The size is checked first, so that a huge file is refused without being read. */
  private async attach(name: string, size: number, read: () => PromiseLike<Uint8Array>): Promise<void> {
    const others = this.attachments ?? [];
    checkAttachmentSizes([
      ...others.map((each) => ({ name: each.name, size: Buffer.byteLength(each.base64, 'base64') })),
      { name, size },
    ]);
    attachmentsOf.set(this.draft, [
      ...others,
      { name, base64: Buffer.from(await read()).toString('base64') },
    ]);
  }
}

/** The `/command` that a message consists of so far, or the `@file` or `#task` that it ends with. A number is whole. */
export function wordToComplete(text: string): string | undefined {
  return /^\/[\w:.-]*$|(?<=^|\s)(?:@\S*|#\p{L}*)$/u.exec(text)?.[0];
}
