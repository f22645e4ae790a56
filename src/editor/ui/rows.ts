import {
  QuickPickItemKind,
  ThemeIcon,
  window,
  type QuickPick,
  type QuickPickItem,
  type QuickPickOptions,
} from 'vscode';
import type { AgentSummary, RunSummary, TaskSummary } from '../../contract/summaries';
import type { RunRecord } from '../../contract/task-record';
import { abilitiesOf } from '../../model/agent';
import { totalsOf } from '../../model/file-change';
import { dotted } from '../../model/text';
import { standingIcon, taskIcon } from './icons';
import { age, checkState, fileCount, inertLine, lineCounts, runName, runState, t, taskName } from './labels';
import { answered } from './notifications';

export function pick<Row extends QuickPickItem>(
  rows: readonly Row[] | Promise<Row[]>,
  options: QuickPickOptions,
): Promise<Row> {
  return answered(window.showQuickPick(rows, options));
}

/** Asks only when there is a choice. */
export async function pickIfSeveral<Row extends QuickPickItem>(rows: Row[], question: string): Promise<Row> {
  const [first, second] = rows;
  return first && !second ? first : pick(rows, { placeHolder: question });
}

/** Shows a quick pick until the person accepts some of its rows, or closes it. */
export function accepted<Row extends QuickPickItem>(
  list: QuickPick<Row>,
): Promise<[Row, ...Row[]] | undefined> {
  return new Promise<[Row, ...Row[]] | undefined>((resolve) => {
    list.onDidAccept(() => {
      const [first, ...rest] = list.selectedItems;
      if (first) resolve([first, ...rest]);
    });
    list.onDidHide(() => resolve(undefined));
    list.show();
  }).finally(() => list.dispose());
}

export function separator(label: string): QuickPickItem {
  return { label, kind: QuickPickItemKind.Separator };
}

export function taskRow(task: TaskSummary): QuickPickItem {
  return {
    label: taskName(task),
    iconPath: taskIcon(task),
    description: dotted(
      inertLine((task.need ?? task.waiting)?.text ?? ''),
      inertLine(task.project.name),
      age(task.touchedAt),
    ),
  };
}

export async function pickRun(runs: RunSummary[], question: string): Promise<RunSummary> {
  const rows = runs.map((run) => ({
    run,
    label: dotted(t`Run ${run.number}`, runName(run)),
    iconPath: standingIcon(run.standing),
    description: dotted(
      runState(run),
      lineCounts(run),
      run.check && checkState(run.check),
      run.worktree && inertLine(run.worktree.branch),
    ),
  }));
  return (await pickIfSeveral(rows, question)).run;
}

/** The turns of a run that changed files, latest first. */
export function turnRows(run: RunRecord): (QuickPickItem & { run: number; turn: number })[] {
  return run.turns
    .filter(({ files }) => files.length > 0)
    .toReversed()
    .map(({ number, files, messages, answer }) => ({
      run: run.number,
      turn: number,
      label: t`Turn ${number}`,
      iconPath: new ThemeIcon('git-commit'),
      description: dotted(runName(run), fileCount(files.length), lineCounts(totalsOf(files))),
      detail: inertLine(messages.find(({ text }) => text)?.text ?? answer ?? ''),
    }));
}

/**
 * The agents that were found, the default first. A default that is missing stays in the list to say why. It stays
 * first when only the shell is left, which would take a prompt and do nothing with it.
 */
export function offeredAgents(agents: AgentSummary[]): AgentSummary[] {
  const found = agents.filter(({ problem }) => !problem);
  const missing = agents.slice(0, 1).filter(({ problem }) => problem);
  const [working, notes] = [found.filter(takesPrompts), found.filter((agent) => !takesPrompts(agent))];
  return missing.length > 0 ? [...working, ...missing, ...notes] : found;
}

export function takesPrompts(agent: AgentSummary): boolean {
  return agent.takesMessages !== 'notes';
}

export function agentRow(agent: AgentSummary): QuickPickItem & { agent: AgentSummary } {
  const label = inertLine(agent.name);
  if (agent.problem) {
    return { agent, label, iconPath: new ThemeIcon('warning'), detail: inertLine(agent.problem, 300) };
  }
  return takesPrompts(agent)
    ? {
        agent,
        label,
        iconPath: new ThemeIcon('sparkle'),
        description: dotted(...abilitiesOf(agent).map((each) => t(each))),
      }
    : {
        agent,
        label,
        iconPath: new ThemeIcon('terminal'),
        description: t`your own work, with its diff`,
      };
}

export interface MenuRow extends QuickPickItem {
  /** A separator has none. */
  run?: () => PromiseLike<unknown>;
}

/** Shows the rows, and runs the one that is chosen. */
export async function showMenu(title: string, placeHolder: string, rows: MenuRow[]): Promise<void> {
  await (await pick(rows, { title, placeHolder })).run?.();
}
