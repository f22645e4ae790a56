import path from 'node:path';
import { l10n, Uri, window } from 'vscode';
import { dotted } from '../../model/text';
import { action, perform, toast } from '../commands/action';
import type { Subject } from '../commands/subject';
import type { Services } from '../services';
import { inertLine } from '../text/inert';
import { age, lineCounts, taskName } from '../text/wording';

export async function showFileTasks(
  { devam }: Services,
  _subject: Subject,
  argument: unknown,
): Promise<void> {
  const uri = argument instanceof Uri ? argument : window.activeTextEditor?.document.uri;
  // The old side of one of git's diffs has the file's own path.
  if (!uri || !['file', 'git'].includes(uri.scheme)) {
    toast('info', l10n.t('Open one of the project’s files first.'));
    return;
  }
  const name = path.basename(uri.fsPath);
  const hits = await devam.call('search.file', { file: uri.fsPath });
  if (hits.length === 0) {
    toast('info', l10n.t('No task has changed {0}.', name));
    return;
  }

  const rows = hits.map((hit) => ({
    subject: { task: hit.task, run: hit.run, turn: hit.turn },
    label: taskName({ number: hit.task, title: hit.title }, 60),
    description: dotted(
      inertLine(hit.agentName),
      hit.turns === 1 ? l10n.t('1 turn') : l10n.t('{0} turns', hit.turns),
      lineCounts(hit),
      age(hit.at),
      path.basename(hit.path) !== name && l10n.t('as {0}', inertLine(hit.path)),
    ),
  }));
  const title = l10n.t('Tasks That Changed {0}', inertLine(name));
  const chosen = await window.showQuickPick(rows, { title, matchOnDescription: true });
  if (chosen) await perform(action('', 'devam.openTask', chosen.subject));
}
