import {
  CodeLens,
  env,
  EventEmitter,
  l10n,
  languages,
  Range,
  Uri,
  window,
  workspace,
  type Disposable,
} from 'vscode';
import { visible } from '../../model/text';
import { flash } from '../commands/action';
import { targetOf, type Subject } from '../commands/subject';
import type { Services } from '../services';
import { PageAddress, readPage, type Page } from './page';

const scheme = 'devam';

/** Plain text that wraps. In Markdown, an agent's words could become links and images. */
const language = 'devam-page';

/** The pages that are open, by URI, as last read. */
const shown = new Map<string, Page>();

export async function openPage(address: PageAddress): Promise<void> {
  const uri = Uri.from({ scheme, path: `/${nameOf(address)}`, query: JSON.stringify(address) });
  const document = await workspace.openTextDocument(uri);
  await window.showTextDocument(await languages.setTextDocumentLanguage(document, language));
}

export async function showBrief(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (target) await openPage({ kind: 'brief', task: target.task.number });
}

export async function showRecord(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (!target) return;
  const run = { task: target.task.number, run: target.run?.number };
  await openPage({ kind: 'record', ...run });
  await services.devam.call('task.seen', run);
}

export async function copyPage(): Promise<void> {
  const document = window.activeTextEditor?.document;
  if (!document) return;
  await env.clipboard.writeText(shown.get(document.uri.toString())?.copy ?? document.getText());
  flash(l10n.t('Copied.'));
}

/** Read-only documents made from the record, kept up to date while they are open. */
export function servePages({ devam }: Services): Disposable[] {
  const changes = new EventEmitter<Uri>();
  const lenses = new EventEmitter<void>();
  const addressOf = (uri: Uri) => PageAddress.parse(JSON.parse(uri.query));
  return [
    workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changes.event,
      async provideTextDocumentContent(uri) {
        const page = await readPage(devam, addressOf(uri));
        shown.set(uri.toString(), page);
        lenses.fire();
        return page.parts.map(({ text }) => visible(text)).join('\n');
      },
    }),
    languages.registerCodeLensProvider(
      { scheme },
      {
        onDidChangeCodeLenses: lenses.event,
        provideCodeLenses: ({ uri }) => lensesOf(shown.get(uri.toString())),
      },
    ),
    devam.onEvent((event) => {
      if (event.type !== 'changed') return;
      const open = workspace.textDocuments.map(({ uri }) => uri).filter((uri) => uri.scheme === scheme);
      for (const key of shown.keys()) if (!open.some((uri) => uri.toString() === key)) shown.delete(key);
      for (const uri of open) {
        const address = addressOf(uri);
        const task = 'task' in address ? address.task : undefined;
        if (!task || (event.tasks?.includes(task) ?? true)) changes.fire(uri);
      }
    }),
  ];
}

function lensesOf(page: Page | undefined): CodeLens[] {
  let line = 0;
  return (page?.parts ?? []).flatMap(({ text, actions = [] }) => {
    const start = new Range(line, 0, line, 0);
    line += text.split('\n').length;
    return actions.map((command) => new CodeLens(start, command));
  });
}

function nameOf(address: PageAddress): string {
  switch (address.kind) {
    case 'brief':
      return l10n.t('Brief of #{0}', address.task);
    case 'record':
      return address.run
        ? l10n.t('Record of #{0}, run {1}', address.task, address.run)
        : l10n.t('Record of #{0}', address.task);
    case 'recall':
      return l10n.t('What happened');
    case 'usage':
      return address.task ? l10n.t('Usage of #{0}', address.task) : l10n.t('Usage');
    case 'approval':
      return l10n.t('Request of #{0}', address.task);
  }
}
