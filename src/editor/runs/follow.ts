import { l10n, window } from 'vscode';
import type { InputOf } from '../../contract/devam';
import type { AgentSummary, RunSummary, TaskSummary } from '../../contract/summaries';
import { DevamError } from '../../model/errors';
import { targetOf, workRun, type Subject } from '../commands/subject';
import { requireTrust } from '../connection/link';
import { request } from '../connection/request';
import type { Services } from '../services';
import { DraftBox } from '../tasks/draft-box';
import { taskName } from '../text/wording';
import { agentRow, takesPrompts } from './agents';
import { showSent } from './show-sent';

type Follow = Omit<InputOf<'run.follow'>, 'id'>;

export async function review(services: Services, subject: Subject): Promise<void> {
  const earlier = await earlierRun(services, subject);
  if (!earlier) return;
  const agents = await othersFirst(services, earlier.run, ({ reviews }) => reviews);
  askForAgent(services, agents, l10n.t('Review {0}', taskName(earlier.task, 60)), {
    task: earlier.task.number,
    run: earlier.run.number,
    relation: 'review',
  });
}

export async function handOff(services: Services, subject: Subject): Promise<void> {
  const earlier = await earlierRun(services, subject);
  if (!earlier) return;
  const agents = await othersFirst(services, earlier.run, takesPrompts);
  askForAgent(services, agents, l10n.t('Hand Off {0}', taskName(earlier.task, 60)), {
    task: earlier.task.number,
    run: earlier.run.number,
    relation: 'handoff',
  });
}

export async function retry(services: Services, subject: Subject): Promise<void> {
  const earlier = await earlierRun(services, subject);
  if (!earlier) return;
  const { task, run } = earlier;
  const places = [
    {
      label: l10n.t('In the same directory'),
      description: l10n.t('the files as they are'),
      directory: 'same',
    },
    {
      label: l10n.t('In a fresh worktree'),
      description: l10n.t('from where the task began'),
      directory: 'fresh',
    },
  ] as const;
  const place = await window.showQuickPick(places, { title: l10n.t('Retry {0}', taskName(task, 60)) });
  if (!place) return;
  await startFollowing(services, {
    task: task.number,
    run: run.number,
    relation: 'retry',
    directory: place.directory,
  });
}

async function earlierRun(
  services: Services,
  subject: Subject,
): Promise<{ task: TaskSummary; run: RunSummary } | undefined> {
  requireTrust();
  const target = await targetOf(services, subject, ({ runs }) => runs.length > 0);
  if (!target) return undefined;
  const run = workRun(target);
  if (!run)
    throw new DevamError('not-found', l10n.t('#{0} has no run yet. Continue it first.', target.task.number));
  return { task: target.task, run };
}

export async function othersFirst(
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
      l10n.t('No agent that can do this was found. Install Claude Code or Codex.'),
    );
  }
  return agents.toSorted((a, b) => Number(a.id === agent) - Number(b.id === agent));
}

function askForAgent(services: Services, agents: AgentSummary[], title: string, follow: Follow): void {
  const box = new DraftBox<ReturnType<typeof agentRow>>(services, `${follow.relation} ${follow.task}`);
  box.head(title);
  box.pick.placeholder = l10n.t('Add an instruction, or just press Enter');
  box.list(agents.map(agentRow));
  box.onAccept(async () => {
    const agent = box.pick.selectedItems[0]?.agent ?? agents[0];
    box.pick.hide();
    await startFollowing(services, {
      ...follow,
      agent: agent?.id,
      text: box.text.trim() ? box.text : undefined,
    });
    box.markSent();
  });
  box.pick.show();
}

export async function startFollowing(services: Services, follow: Follow): Promise<void> {
  const { devam } = services;
  await showSent(services, await request(services, (id) => devam.call('run.follow', { id, ...follow })));
}
