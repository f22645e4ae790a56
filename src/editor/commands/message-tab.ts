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
  Uri,
  window,
  workspace,
  type DataTransfer,
  type TextDocument,
} from 'vscode';
import { newId } from '../../platform/ids';
import { makePrivateDirectory } from '../../platform/paths';
import type { Services } from '../services';
import { t } from '../ui/labels';
import { action } from '../ui/subject';

export interface Completion {
  /** What replaces the word that is being typed. */
  word: string;
  description?: string;
}

interface Draft {
  text: string;
  keep: (text: string) => void;
  attach: (name: string, size: number, read: () => PromiseLike<Uint8Array>) => Promise<void>;
  complete: (before: string) => Promise<Completion[]>;
}

/** The tab's key and button in package.json depend on this. */
const languageId = 'devam-message';

/** Edits a message in a tab, since a quick pick has one line and takes no images. Resolves when the tab is closed. */
export async function writeInTab(services: Services, draft: Draft): Promise<void> {
  const folder = path.join(services.context.globalStorageUri.fsPath, 'messages', newId());
  const file = path.join(folder, t`Message`);
  makePrivateDirectory(folder);
  await fs.writeFile(file, draft.text);
  const document = await languages.setTextDocumentLanguage(
    await workspace.openTextDocument(file),
    languageId,
  );
  const features = featuresFor(services, document, draft);

  const end = document.positionAt(draft.text.length);
  await window.showTextDocument(document, { preview: false, selection: new Range(end, end) });
  await closingOf(document);
  features.dispose();
  await fs.rm(folder, { recursive: true, force: true });
}

/** Closes the tab in which a message was written, which brings its box back. */
export async function finishMessage(): Promise<void> {
  await window.activeTextEditor?.document.save();
  await commands.executeCommand('workbench.action.closeActiveEditor');
}

function featuresFor({ errors }: Services, document: TextDocument, draft: Draft): Disposable {
  const selector = {
    language: languageId,
    pattern: `**/${path.basename(path.dirname(document.fileName))}/*`,
  };
  const kind = DocumentDropOrPasteEditKind.Empty.append('devam', 'attachment');
  const hint = t`Paste images and files, or drop them with Shift held. Click or press Ctrl+Enter when done`;
  const receive = (transfer: DataTransfer) => attachAll(transfer, draft).catch(errors.show);

  return Disposable.from(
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
        async provideCompletionItems(_document, position) {
          const before = document.getText(new Range(0, 0, position.line, position.character));
          const typed = /\S*$/.exec(before)?.[0] ?? '';
          const range = new Range(position.translate(0, -typed.length), position);
          // The editor would hide `#12` when `#log` is typed. The owner has done the matching.
          const items = (await draft.complete(before)).map(({ word, description }) =>
            Object.assign(new CompletionItem({ label: word, description }), {
              range,
              filterText: typed,
              insertText: `${word} `,
            }),
          );
          return new CompletionList(items, true);
        },
      },
      '/',
      '@',
      '#',
    ),
    languages.registerCodeLensProvider(selector, {
      provideCodeLenses: () => [new CodeLens(new Range(0, 0, 0, 0), action(hint, 'devam.finishMessage'))],
    }),
    workspace.onDidChangeTextDocument(
      (change) => change.document === document && draft.keep(document.getText()),
    ),
  );
}

/** Returns the files' names, for the text. Those from outside the editor come with their bytes, the Explorer's as URIs. */
async function attachAll(transfer: DataTransfer, { attach }: Draft): Promise<string> {
  const names: string[] = [];
  for (const file of [...transfer].flatMap(([, item]) => item.asFile() ?? [])) {
    const bytes = await file.data();
    await attach(file.name, bytes.length, () => Promise.resolve(bytes));
    names.push(file.name);
  }
  const listed = names.length > 0 ? undefined : await transfer.get('text/uri-list')?.asString();
  for (const line of listed?.match(/^file:\S+/gm) ?? []) {
    const uri = Uri.parse(line);
    const name = path.basename(uri.fsPath);
    await attach(name, (await workspace.fs.stat(uri)).size, () => workspace.fs.readFile(uri));
    names.push(name);
  }
  return names.map((name) => `[${name}] `).join('');
}

function closingOf({ uri }: TextDocument): Promise<void> {
  return new Promise((resolve) => {
    const closing = window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (!closed.some(({ input }) => input instanceof TabInputText && input.uri.fsPath === uri.fsPath))
        return;
      closing.dispose();
      resolve();
    });
  });
}
