import { l10n } from 'vscode';
import type { Sent } from '../../contract/result';
import { action, flash, toast } from '../commands/action';
import type { Services } from '../services';

/** Shows the run that took some words, and says by which rung. Losing the conversation is worth a notification. */
export async function showSent({ terminals, tree }: Services, sent: Sent): Promise<void> {
  const { task, run, way, summary } = sent;
  if (way === 'brief') toast('info', summary, action(l10n.t('Show Brief'), 'devam.showBrief', { task }));
  else flash(summary);
  for (const warning of sent.warnings) toast('warning', warning);

  if (run) await terminals.show({ task, run });
  tree.select(task);
}
