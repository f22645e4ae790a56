import fs from 'node:fs/promises';
import path from 'node:path';
import {
  CodeLens,
  commands,
  CompletionItem,
  CompletionList,
  Disposable,
  DocumentDropEdit,
  DocumentDropOrPasteEditKind,
  DocumentPasteEdit,
  languages,
  Range,
  TabInputText,
  ThemeIcon,
  Uri,
  window,
  workspace,
  type DataTransfer,
  type QuickPickItem,
} from 'vscode';
import type { InputOf } from '../../contract/devam';
import { checkAttachmentSizes } from '../../model/message';
import { dotted } from '../../model/text';
import { newId } from '../../platform/ids';
import { makePrivateDirectory } from '../../platform/paths';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { button, DraftBox, type Button } from '../ui/draft-box';
import { firstFew, inertLine, t } from '../ui/labels';
import { action } from '../ui/subject';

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

interface Completion {
  /** What replaces the word that is being typed. */
  word: string;
  description?: string;
}

/** By draft. They last as long as the window does. */
const attachmentsOf = new Map<string, Attachment[]>();

/** The language of the tab in which a message is written. Its key and button in package.json depend on it. */
const languageId = 'devam-message';

/** A box for a message to an agent. It adds attachments, completion of `/commands` and `@files`, and an editor tab. */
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
        this.leave(() => this.writeInTab()),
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
      iconPath: new ThemeIcon(word.startsWith('@') ? 'file' : 'symbol-event'),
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
      const tasks = await devam.call('task.find', { words: word.slice(1) });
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
  private async attach(name: string, size: number, read: () => Promise<Uint8Array>): Promise<void> {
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

  /** A quick pick has one line, and takes no images. Resolves when the tab is closed. */
  private async writeInTab(): Promise<void> {
    const { context, errors } = this.host;
    const folder = path.join(context.globalStorageUri.fsPath, 'messages', newId());
    const uri = Uri.file(path.join(folder, t`Message`));
    makePrivateDirectory(folder);
    await fs.writeFile(uri.fsPath, this.text);
    const document = await languages.setTextDocumentLanguage(
      await workspace.openTextDocument(uri),
      languageId,
    );
    const selector = { language: languageId, pattern: `**/${path.basename(folder)}/*` };

    /** Attaches the files, and returns their names for the text. */
    const receive = async (transfer: DataTransfer): Promise<string | undefined> => {
      const files = [...transfer].flatMap(([, item]) => item.asFile() ?? []);
      try {
        for (const file of files) {
          const bytes = await file.data();
          await this.attach(file.name, bytes.length, () => Promise.resolve(bytes));
        }
      } catch (error) {
        errors.show(error);
        return undefined;
      }
      return files.map(({ name }) => `[${name}]`).join(' ') || undefined;
    };
    const kind = DocumentDropOrPasteEditKind.Empty.append('devam', 'attachment');
    const hint = action(
      t`Paste or drop images and files here. Click or press Ctrl+Enter when done`,
      'devam.finishMessage',
    );
    const features = Disposable.from(
      languages.registerDocumentPasteEditProvider(
        selector,
        {
          async provideDocumentPasteEdits(_document, _ranges, transfer) {
            const names = await receive(transfer);
            return names ? [new DocumentPasteEdit(names, t`Attach Images or Files`, kind)] : [];
          },
        },
        { providedPasteEditKinds: [kind], pasteMimeTypes: ['files', 'image/*'] },
      ),
      languages.registerDocumentDropEditProvider(selector, {
        async provideDocumentDropEdits(_document, _position, transfer) {
          const names = await receive(transfer);
          return names ? new DocumentDropEdit(names) : undefined;
        },
      }),
      languages.registerCompletionItemProvider(
        selector,
        {
          provideCompletionItems: async (_document, position) => {
            const before = document.getText(new Range(0, 0, position.line, position.character));
            const range = new Range(position.translate(0, -(wordToComplete(before)?.length ?? 0)), position);
            const found = await this.completionsAfter(before);
            return new CompletionList(
              found.map(({ word, description }) =>
                Object.assign(new CompletionItem(word), { detail: description, range }),
              ),
              true,
            );
          },
        },
        '/',
        '@',
        '#',
      ),
      languages.registerCodeLensProvider(selector, {
        provideCodeLenses: () => [new CodeLens(new Range(0, 0, 0, 0), hint)],
      }),
      workspace.onDidChangeTextDocument(
        (change) => change.document === document && this.keep(document.getText()),
      ),
    );

    const end = document.positionAt(this.text.length);
    await window.showTextDocument(document, { preview: false, selection: new Range(end, end) });
    await new Promise<void>((resolve) => {
      const closing = window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (!closed.some(({ input }) => input instanceof TabInputText && input.uri.fsPath === uri.fsPath))
          return;
        closing.dispose();
        resolve();
      });
    });
    features.dispose();
    await fs.rm(folder, { recursive: true, force: true });
  }
}

/** Closes the tab in which a message was written, which brings its box back. */
export async function finishMessage(): Promise<void> {
  await window.activeTextEditor?.document.save();
  await commands.executeCommand('workbench.action.closeActiveEditor');
}

/** The `/command` or `#task` that a message consists of so far, or the `@file` that it ends with. */
export function wordToComplete(text: string): string | undefined {
  return /^\/[\w:.-]*$|^#\p{L}+$|(?<=^|\s)@\S*$/u.exec(text)?.[0];
}
