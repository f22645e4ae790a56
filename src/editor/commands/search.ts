import path from 'node:path';
import { ThemeIcon, Uri, window, type QuickPickItem } from 'vscode';
import type { SearchHit } from '../../contract/operations/search';
import { counted } from '../../i18n/phrase';
import { dotted } from '../../model/text';
import type { Services } from '../services';
import { coalesced } from '../ui/coalesced';
import { age, inertLine, lineCounts, t, taskName } from '../ui/labels';
import { nothingToDo } from '../ui/notifications';
import type { Subject } from '../ui/subject';

type Row = QuickPickItem & { hit?: SearchHit };

const mostHits = 50;
/** A row shows about this much, so a match must come within the first part of it. */
const leadIn = 30;

export function search({ devam, errors, taskPages }: Services): void {
  const pick = window.createQuickPick<Row>();
  pick.title = t`Search All Tasks`;
  pick.placeholder = t`Words from titles, prompts, answers, findings, notes or file paths`;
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
    const none = query.trim() ? [{ label: t`No task holds all of these words.`, alwaysShow: true }] : [];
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
      title: [t`title`, 'tasklist'],
      goal: [t`goal`, 'target'],
      notes: [t`notes`, 'note'],
      prompt: [t`prompt`, 'account'],
      answer: [t`answer`, 'sparkle'],
      finding: [t`finding`, 'comment'],
      path: [t`file`, 'file'],
      memory: [t`memory`, 'lightbulb'],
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
      hit.turn ? t`${place} in turn ${hit.turn}` : place,
      inertLine(hit.project.name),
      age(hit.at),
    ),
    detail: inertLine(from > 0 ? `…${text.slice(from + 1)}` : text, 200),
  };
}

export async function showFileTasks(
  { devam, taskPages }: Services,
  _subject: Subject,
  argument: unknown,
): Promise<void> {
  const uri = argument instanceof Uri ? argument : window.activeTextEditor?.document.uri;
  // The old side of one of git's diffs has the file's own path.
  if (!uri || !['file', 'git'].includes(uri.scheme)) nothingToDo(t`Open one of the project’s files first.`);
  const name = path.basename(uri.fsPath);
  const hits = await devam.call('search.file', { file: uri.fsPath });
  if (hits.length === 0) nothingToDo(t`No task has changed ${name}.`);

  const rows = hits.map((hit) => ({
    spot: { task: hit.task, run: hit.run, turn: hit.turn },
    label: taskName({ number: hit.task, title: hit.title }, 60),
    description: dotted(
      inertLine(hit.agentName),
      t(counted(hit.turns, 'turn')),
      lineCounts(hit),
      age(hit.at),
      path.basename(hit.path) !== name && t`as ${inertLine(hit.path)}`,
    ),
  }));
  const title = t`Tasks That Changed ${inertLine(name)}`;
  const chosen = await window.showQuickPick(rows, { title, matchOnDescription: true });
  if (chosen) taskPages.open(chosen.spot);
}
