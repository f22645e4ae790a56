import path from 'node:path';
import { l10n, ThemeIcon, Uri, window, type QuickPickItem } from 'vscode';
import type { SearchHit } from '../../contract/operations/search';
import { dotted } from '../../model/text';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { age, inertLine, lineCounts, taskName } from '../ui/labels';
import { toast } from '../ui/notifications';
import { action, perform, type Subject } from '../ui/subject';

type Row = QuickPickItem & { hit?: SearchHit };

const mostHits = 50;
/** A row shows about this much, so a match must come within the first part of it. */
const leadIn = 30;

export function search({ devam, errors, taskPages }: Services): void {
  const pick = window.createQuickPick<Row>();
  pick.title = l10n.t('Search All Tasks');
  pick.placeholder = l10n.t('Words from titles, prompts, answers, findings, notes or file paths');
  // Marks the typed words in the snippet. Every row shows regardless, in the owner's order.
  pick.matchOnDetail = true;
  Object.assign(pick, { sortByLabel: false });

  let open = true;
  let listed = '';
  const list = coalesced(async () => {
    const query = pick.value;
    if (query === listed) return;
    const hits = query.trim() ? await devam.call('search.text', { query, limit: mostHits }) : [];
    if (!open || query !== pick.value) return;
    const none = query.trim()
      ? [{ label: l10n.t('No task holds all of these words.'), alwaysShow: true }]
      : [];
    pick.items = hits.length > 0 ? hits.map(rowOf) : none;
    listed = query;
  });
  const fail = (error: unknown) => {
    if (open) errors.show(error);
    pick.hide();
  };
  const choose = (hit: SearchHit | undefined) => {
    if (!hit || !open) return;
    pick.hide();
    const { task, run, turn, snippet } = hit;
    const [match] = snippet.matches;
    taskPages.open({ task, run, turn, find: match && snippet.text.slice(...match) });
  };

  pick.onDidChangeValue(() => {
    pick.busy = true;
    list().then(() => (pick.busy = listed !== pick.value), fail);
  });
  pick.onDidAccept(() => {
    // Enter may come before the rows for the last keys do.
    if (listed === pick.value) choose(pick.selectedItems[0]?.hit);
    else list().then(() => choose(pick.items[0]?.hit), fail);
  });
  pick.onDidHide(() => {
    open = false;
    pick.dispose();
  });
  pick.show();
}

function rowOf(hit: SearchHit): Row {
  const [place, icon] = (
    {
      title: [l10n.t('title'), 'tasklist'],
      goal: [l10n.t('goal'), 'target'],
      notes: [l10n.t('notes'), 'note'],
      prompt: [l10n.t('prompt'), 'account'],
      answer: [l10n.t('answer'), 'sparkle'],
      finding: [l10n.t('finding'), 'comment'],
      path: [l10n.t('file'), 'file'],
    } as const
  )[hit.in];
  const { text, matches } = hit.snippet;
  const from = text.lastIndexOf(' ', (matches[0]?.[0] ?? 0) - leadIn);
  return {
    hit,
    alwaysShow: true,
    label: taskName({ number: hit.task, title: hit.title }, 60),
    iconPath: new ThemeIcon(icon),
    description: dotted(
      hit.turn ? l10n.t('{0} in turn {1}', place, hit.turn) : place,
      inertLine(hit.project.name),
      age(hit.at),
    ),
    detail: inertLine(from > 0 ? `…${text.slice(from + 1)}` : text, 200),
  };
}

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
