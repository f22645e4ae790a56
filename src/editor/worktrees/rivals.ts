import { l10n, window } from 'vscode';
import { isBusy } from '../../model/standing';
import { action, confirm, toast } from '../commands/action';
import { targetOf, workRun, type Subject } from '../commands/subject';
import { requireTrust } from '../connection/link';
import { agentRow, takesPrompts } from '../runs/agents';
import { othersFirst, startFollowing } from '../runs/follow';
import { attemptsOf, pickRun } from '../runs/pick-run';
import type { Services } from '../services';
import { currentFolder } from '../tasks/new-task';
import { runName, taskName } from '../text/wording';

/** Gives the task's goal to more agents, each in a worktree of its own. One that fails does not hold up the rest. */
export async function runSideBySide(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const target = await targetOf(services, subject);
  if (!target) return;
  const { task } = target;
  const run = workRun(target);
  const root = services.overview.current?.projects.find(({ id }) => id === task.project.id)?.root;
  const directory = root ?? currentFolder();
  if (!directory) return;
  const agents = await othersFirst(services, { directory, agent: run?.agent }, takesPrompts);
  const rows = agents.map((agent) => ({
    ...agentRow(agent),
    picked: task.runs.every((each) => each.role === 'review' || each.agent !== agent.id),
  }));
  const chosen = await window.showQuickPick(rows, {
    title: l10n.t('Run {0} Side by Side', taskName(task, 60)),
    placeHolder: l10n.t('Each agent starts from the goal, in a worktree of its own'),
    canPickMany: true,
  });
  for (const { agent } of chosen ?? []) {
    const rival = { task: task.number, run: run?.number, relation: 'rival', agent: agent.id } as const;
    await startFollowing(services, rival).catch((error: unknown) => services.errors.show(error));
  }
}

export async function keepRun(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const target = await targetOf(services, subject, (task) => attemptsOf(task).length > 1);
  if (!target) return;
  const task = target.task.number;
  const run = subject.run
    ? workRun(target)
    : await pickRun(attemptsOf(target.task), l10n.t('Keep which attempt?'));
  if (!run) return;
  const rivals = target.task.runs.filter(({ directory }) => directory !== run.directory);
  const busy = rivals.filter(({ standing }) => isBusy(standing)).map(runName);
  const question = l10n.t('Keep run {0}, and stop the others that are still working?', run.number);
  if (busy.length > 0 && !(await confirm(question, busy.join('\n'), l10n.t('Keep')))) return;

  await services.devam.call('run.keep', { task, run: run.number });
  for (const rival of rivals) services.terminals.close({ task, run: rival.number });
  const apply = action(l10n.t('Apply to Checkout'), 'devam.applyWorktree', { task, run: run.number });
  toast(
    'info',
    l10n.t('#{0} goes on with run {1}. The other attempts’ files stay.', task, run.number),
    ...(run.worktree ? [apply] : []),
  );
}
