import { window } from 'vscode';
import type { InputOf } from '../../contract/devam';
import { describeCost } from '../../contract/labels';
import type { AgentSummary, RunSummary, TaskSummary } from '../../contract/summaries';
import { counted } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { isAtWork } from '../../model/session';
import { dotted } from '../../model/text';
import { requireFolder, requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { standingIcon } from '../ui/icons';
import {
  checkState,
  fileCount,
  inertLine,
  language,
  lineCounts,
  optionsText,
  runName,
  t,
  taskName,
} from '../ui/labels';
import { confirm, nothingToDo, toast } from '../ui/notifications';
import { agentRow, pick, takesPrompts } from '../ui/rows';
import { action, attemptsOf, hasWorktree, workRun, type Subject } from '../ui/subject';
import { MessageBox } from './message-box';
import { send } from './request';
import { revertOffers } from './revert';
import { folderOf, targetOf } from './target';

type Follow = Omit<InputOf<'run.follow'>, 'id'>;

export async function review(services: Services, subject: Subject): Promise<void> {
  const earlier = await runToFollow(services, subject);
  const agents = await agentsOthersFirst(services, earlier.run, ({ reviews }) => reviews);
  askForAgent(services, agents, t`Review ${taskName(earlier.task, 60)}`, {
    task: earlier.task.number,
    run: earlier.run.number,
    relation: 'review',
  });
}

export async function handOff(services: Services, subject: Subject): Promise<void> {
  const earlier = await runToFollow(services, subject);
  const follow = { task: earlier.task.number, run: earlier.run.number, relation: 'handoff' } as const;
  if (subject.agent) return startSecondRun(services, { ...follow, agent: subject.agent });
  const agents = await agentsOthersFirst(services, earlier.run, takesPrompts);
  askForAgent(services, agents, t`Hand Off ${taskName(earlier.task, 60)}`, follow);
}

export async function retry(services: Services, subject: Subject): Promise<void> {
  const { task, run } = await runToFollow(services, subject);
  const places = [
    {
      label: t`In the same directory`,
      description: t`the files as they are`,
      directory: 'same',
    },
    {
      label: t`In a fresh worktree`,
      description: t`from where the task began`,
      directory: 'fresh',
    },
  ] as const;
  const place = await pick(places, { title: t`Retry ${taskName(task, 60)}` });
  await startSecondRun(services, {
    task: task.number,
    run: run.number,
    relation: 'retry',
    directory: place.directory,
  });
}

async function runToFollow(
  services: Services,
  subject: Subject,
): Promise<{ task: TaskSummary; run: RunSummary }> {
  requireTrust();
  const target = await targetOf(services, subject, ({ runs }) => runs.length > 0);
  const run = workRun(target);
  if (!run) throw new DevamError('not-found', t`#${target.task.number} has no run yet. Continue it first.`);
  return { task: target.task, run };
}

async function agentsOthersFirst(
  { devam }: Services,
  { directory, agent }: { directory: string; agent?: string },
  fits: (agent: AgentSummary) => boolean,
): Promise<AgentSummary[]> {
  const agents = (await devam.call('agent.list', { directory })).filter(
    (each) => !each.problem && fits(each),
  );
  if (agents.length === 0) {
    throw new DevamError(
      'agent-missing',
      t`No agent that can do this was found. Install Claude Code or Codex.`,
    );
  }
  return agents.toSorted((a, b) => Number(a.id === agent) - Number(b.id === agent));
}

function askForAgent(services: Services, agents: AgentSummary[], title: string, follow: Follow): void {
  const box = new MessageBox<ReturnType<typeof agentRow>>(services, {
    draft: `${follow.relation} ${follow.task}`,
    recipient: () => Promise.resolve({ task: follow.task, run: follow.run }),
    reopen: () => askForAgent(services, agents, title, follow),
  });
  const placeholder = t`Add an instruction, or just press Enter`;
  box.ask({ title, placeholder, rows: agents.map(agentRow) }, ({ agent }) => {
    const text = box.text.trim() ? box.text : undefined;
    return startSecondRun(services, { ...follow, agent: agent.id, text, attachments: box.attachments });
  });
}

async function startSecondRun(services: Services, follow: Follow): Promise<void> {
  const { devam } = services;
  await send(services, (id) => devam.call('run.follow', { id, ...follow }));
}

/** Gives the task's goal to more agents, each in a worktree of its own. One that fails does not hold up the rest. */
export async function runSideBySide(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const target = await targetOf(services, subject);
  const { task } = target;
  const run = workRun(target);
  const directory = requireFolder(folderOf(services, task.project.id));
  const agents = await agentsOthersFirst(services, { directory, agent: run?.agent }, takesPrompts);
  const untried = agents.find(({ id }) => attemptsOf(task).every(({ agent }) => agent !== id));
  const rows = agents.map((agent) => ({ ...agentRow(agent), picked: agent === untried }));
  const chosen = await window.showQuickPick(rows, {
    title: t`Run ${taskName(task, 60)} Side by Side`,
    placeHolder: t`Each agent starts from the goal, in a worktree of its own`,
    canPickMany: true,
  });
  for (const { agent } of chosen ?? []) {
    const rival = { task: task.number, run: run?.number, relation: 'rival', agent: agent.id } as const;
    await startSecondRun(services, rival).catch(services.errors.show);
  }
}

export async function keepRun(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const target = await targetOf(services, subject, (task) => attemptsOf(task).length > 1);
  const task = target.task.number;
  const run = (target.run && workRun(target)) ?? (await pickAttempt(services, target.task));
  const rivals = target.task.runs.filter(({ directory }) => directory !== run.directory);
  const busy = rivals.filter(isAtWork).map(runName);
  const question = t`Keep run ${run.number}, and stop the others that are still working?`;
  if (busy.length > 0) await confirm(question, busy.join('\n'), t`Keep`);

  await services.devam.call('run.keep', { task, run: run.number });
  for (const rival of rivals) services.terminals.close({ task, run: rival.number });
  const inCheckout = rivals.filter(
    (rival) => rival.role === 'work' && !rival.worktree && rival.fileCount > 0,
  );
  const apply = action(t`Apply to Checkout`, 'devam.applyWorktree', { task, run: run.number });
  toast(
    'info',
    t`#${task} goes on with run ${run.number}. The other attempts’ files stay.`,
    ...(hasWorktree(run) ? [apply] : []),
    ...revertOffers(
      task,
      inCheckout.map(({ number }) => ({ run: number })),
    ),
  );
}

/** Lists the attempts with what decides between them: checks, findings, size and cost. */
async function pickAttempt({ devam }: Services, task: TaskSummary): Promise<RunSummary> {
  const rows = (await devam.call('task.compare', { task: task.number })).map((attempt) => ({
    run: task.runs.find(({ number }) => number === attempt.run),
    label: dotted(t`Run ${attempt.run}`, inertLine(attempt.agentName)),
    iconPath: standingIcon(attempt.standing),
    description: optionsText(attempt.options),
    detail: dotted(
      attempt.check && checkState(attempt.check),
      t(counted(attempt.findings, 'finding')),
      fileCount(attempt.fileCount),
      lineCounts(attempt),
      describeCost(attempt.usage)?.inLanguage(language),
    ),
  }));
  const { run } = await pick(rows, { placeHolder: t`Keep which attempt?` });
  return run ?? nothingToDo(t`#${task.number} has no run.`);
}
