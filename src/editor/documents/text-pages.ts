import {
  CodeLens,
  env,
  EventEmitter,
  languages,
  Range,
  Uri,
  window,
  workspace,
  type Command,
  type Disposable,
} from 'vscode';
import * as z from 'zod';
import { Intent } from '../../contract/intent';
import { describeGauges } from '../../contract/labels';
import { transferOperations } from '../../contract/operations/transfer';
import type { Recall } from '../../contract/result';
import { hasCode, textOf } from '../../model/errors';
import { visible } from '../../model/text';
import { Id, Ordinal } from '../../model/values';
import { newId } from '../../platform/ids';
import type { OwnerConnection } from '../connection/owner-connection';
import { t } from '../ui/labels';
import { flash } from '../ui/notifications';
import { action, subjectOf, type Subject } from '../ui/subject';
import { checkPage, recordPage, usageText, type Page } from './page-text';

/** All that is needed to make a page again after a reload. */
const PageAddress = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('brief'), task: Ordinal }),
  z.object({ kind: z.literal('record'), task: Ordinal, run: Ordinal.optional() }),
  z.object({ kind: z.literal('check'), task: Ordinal, run: Ordinal.optional() }),
  // Opening a URI must never do more than read.
  z.object({
    kind: z.literal('recall'),
    intent: Intent.refine(
      ({ action, next }) => (action === 'recall' || action === 'status') && !next?.length,
    ),
  }),
  z.object({ kind: z.literal('approval'), task: Ordinal, approval: Id }),
  transferOperations['usage.report'].input.extend({ kind: z.literal('usage') }),
]);
type PageAddress = z.infer<typeof PageAddress>;

const pageScheme = 'devam';

/** Plain text that wraps. In Markdown, an agent's words could become links and images. */
const languageId = 'devam-page';

/** The pages that are open, by URI, as last read. */
const shown = new Map<string, Page>();

export async function openPage(address: PageAddress): Promise<void> {
  const uri = Uri.from({ scheme: pageScheme, path: `/${nameOf(address)}`, query: JSON.stringify(address) });
  const document = await workspace.openTextDocument(uri);
  await window.showTextDocument(await languages.setTextDocumentLanguage(document, languageId));
}

export async function copyPage(): Promise<void> {
  const document = window.activeTextEditor?.document;
  if (!document) return;
  await env.clipboard.writeText(shown.get(document.uri.toString())?.copy ?? document.getText());
  flash(t`Copied.`);
}

/** Read-only documents made from the record, kept up to date while they are open. */
export function servePages({ devam }: { devam: OwnerConnection }): Disposable[] {
  const changes = new EventEmitter<Uri>();
  const lenses = new EventEmitter<void>();

  return [
    workspace.registerTextDocumentContentProvider(pageScheme, {
      onDidChange: changes.event,
      async provideTextDocumentContent(uri) {
        const page = await readPage(devam, addressOf(uri)).catch((error: unknown): Page => {
          // A page that is open would otherwise go on showing a task that was deleted.
          if (hasCode(error, 'not-found')) return { parts: [{ text: t(textOf(error)) }] };
          throw error;
        });
        shown.set(uri.toString(), page);
        lenses.fire();
        return page.parts.map(({ text }) => visible(text)).join('\n');
      },
    }),
    languages.registerCodeLensProvider(
      { scheme: pageScheme },
      {
        onDidChangeCodeLenses: lenses.event,
        provideCodeLenses: ({ uri }) => lensesOf(shown.get(uri.toString())),
      },
    ),
    devam.onEvent((event) => {
      if (event.type !== 'changed') return;
      const open = workspace.textDocuments.map(({ uri }) => uri).filter((uri) => uri.scheme === pageScheme);
      for (const key of shown.keys()) if (!open.some((uri) => uri.toString() === key)) shown.delete(key);
      for (const uri of open) {
        const address = addressOf(uri);
        const task = 'task' in address ? address.task : undefined;
        if (!task || (event.tasks?.includes(task) ?? true)) changes.fire(uri);
      }
    }),
  ];
}

/** The task that a text page is about. Undefined for any other document. */
export function pageSubject(uri: Uri): Subject | undefined {
  if (uri.scheme !== pageScheme) return undefined;
  const address = addressOf(uri);
  const { task } = address.kind === 'recall' ? subjectOf(address.intent) : address;
  return task ? { task } : undefined;
}

function addressOf(uri: Uri): PageAddress {
  return PageAddress.parse(JSON.parse(uri.query));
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
      return t`Brief of #${address.task}`;
    case 'record':
      return address.run ? t`Record of #${address.task}, run ${address.run}` : t`Record of #${address.task}`;
    case 'check':
      return t`Check of #${address.task}`;
    case 'recall':
      return t`What happened`;
    case 'usage':
      return address.task ? t`Usage of #${address.task}` : t`Usage`;
    case 'approval':
      return t`Request of #${address.task}`;
  }
}

async function readPage(devam: OwnerConnection, address: PageAddress): Promise<Page> {
  switch (address.kind) {
    case 'brief':
      return { parts: [{ text: await devam.call('task.brief', { task: address.task }), actions: [copy()] }] };
    case 'record':
      return recordPage(await devam.call('task.show', { task: address.task }), address.run);
    case 'check': {
      const run = { task: address.task, run: address.run };
      return checkPage(await devam.call('check.read', run), run);
    }
    case 'recall': {
      const result = await devam.call('words.act', { id: newId(), intent: address.intent });
      return 'recall' in result
        ? recallPage(result.recall, result.task !== undefined)
        : { parts: [{ text: result.summary }] };
    }
    case 'usage': {
      const { from, to, project, task } = address;
      const report = await devam.call('usage.report', { from, to, project, task });
      const windows = (await devam.call('usage.limits', {})).map(
        (each) => `${each.agentName}: ${t(describeGauges(each))}`,
      );
      return { parts: [{ text: [usageText(report), ...windows].join('\n\n'), actions: [copy()] }] };
    }
    case 'approval': {
      const asked = (await devam.call('approval.list', {})).find(({ id }) => id === address.approval);
      const text = asked ? `${asked.directory}\n\n${asked.command}` : t`This no longer waits for an answer.`;
      return { parts: [{ text }] };
    }
  }
}

/** One task's links go at the top. In a period, each task has its own. */
function recallPage({ heading, sections, text }: Recall, isOfOneTask: boolean): Page {
  const top = isOfOneTask ? sections.flatMap(({ items }) => items).flatMap(linksOf) : [];
  const parts = sections.flatMap((section) => [
    { text: `\n${section.heading}` },
    ...section.items.map((item) => ({
      text: `  ${item.text.replaceAll('\n', '\n  ')}`,
      actions: isOfOneTask ? [] : linksOf(item),
    })),
  ]);
  // A range of dates has thin spaces, which the editor would draw boxes around.
  const title = heading.replace(/\p{Zs}/gu, ' ');
  return { parts: [{ text: title, actions: [...top, copy()] }, ...parts], copy: text };
}

function linksOf({ task, hasChanges }: { task?: number; hasChanges?: boolean }): Command[] {
  if (!task) return [];
  const changes = hasChanges ? [action(t`Show Changes`, 'devam.showChanges', { task })] : [];
  return [
    action(t`Continue #${task}`, 'devam.writeTo', { task }),
    action(t`Open`, 'devam.openTask', { task }),
    ...changes,
  ];
}

function copy(): Command {
  return action(t`Copy`, 'devam.copyPage');
}
