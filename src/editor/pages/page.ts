import { l10n, type Command } from 'vscode';
import * as z from 'zod';
import { Intent } from '../../contract/intent';
import { transferOperations } from '../../contract/operations/transfer';
import type { Recall } from '../../contract/result';
import { Id, Ordinal } from '../../model/values';
import { newId } from '../../platform/ids';
import { action } from '../commands/action';
import type { Link } from '../connection/link';
import { recordPage } from './record-page';
import { usageText } from './usage-page';

/** All that is needed to make a page again after a reload. */
export const PageAddress = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('brief'), task: Ordinal }),
  z.object({ kind: z.literal('record'), task: Ordinal, run: Ordinal.optional() }),
  // Opening a URI must never do more than read.
  z.object({ kind: z.literal('recall'), intent: Intent.refine(({ action }) => action === 'recall') }),
  z.object({ kind: z.literal('approval'), task: Ordinal, approval: Id }),
  transferOperations['usage.report'].input.extend({ kind: z.literal('usage') }),
]);
export type PageAddress = z.infer<typeof PageAddress>;

export interface Page {
  /** Each starts on a new line, with its actions above it. */
  parts: { text: string; actions?: Command[] }[];
  /** What Copy takes, when that is not the page as it stands. */
  copy?: string;
}

export async function readPage(devam: Link, address: PageAddress): Promise<Page> {
  switch (address.kind) {
    case 'brief':
      return { parts: [{ text: await devam.call('task.brief', { task: address.task }), actions: [copy()] }] };
    case 'record':
      return recordPage(await devam.call('task.show', { task: address.task }), address.run);
    case 'recall': {
      const result = await devam.call('words.act', { id: newId(), intent: address.intent });
      return result.action === 'recall'
        ? recallPage(result.recall, result.task !== undefined)
        : { parts: [{ text: result.summary }] };
    }
    case 'usage': {
      const { from, to, project, task } = address;
      const report = await devam.call('usage.report', { from, to, project, task });
      return { parts: [{ text: usageText(report), actions: [copy()] }] };
    }
    case 'approval': {
      const asked = (await devam.call('approval.list', {})).find(({ id }) => id === address.approval);
      const text = asked
        ? `${asked.directory}\n\n${asked.command}`
        : l10n.t('This no longer waits for an answer.');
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
  return { parts: [{ text: heading, actions: [...top, copy()] }, ...parts], copy: text };
}

function linksOf({ task, hasChanges }: { task?: number; hasChanges?: boolean }): Command[] {
  if (!task) return [];
  const changes = hasChanges ? [action(l10n.t('Show Changes'), 'devam.showChanges', { task })] : [];
  return [action(l10n.t('Continue #{0}', task), 'devam.writeTo', { task }), ...changes];
}

function copy(): Command {
  return action(l10n.t('Copy'), 'devam.copyPage');
}
