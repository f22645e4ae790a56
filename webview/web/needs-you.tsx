import { labels } from '../../src/contract/labels';
import type { TaskSummary } from '../../src/contract/summaries';
import { awaitsDecision } from '../../src/contract/unattended';
import { dotted } from '../../src/model/text';
import { Approvals } from '../components/approvals';
import { ProposedGoal, WaitingButtons } from '../components/backlog';
import { CheckBadge } from '../components/checks';
import { LineCounts } from '../components/file-list';
import { moment } from '../components/format';
import { t } from '../components/i18n';
import { HandOffButton } from '../components/needs';
import { linkTo } from '../components/route';
import type { Home } from './home';

export function NeedsYou({ home: { overview, approvals, waiting } }: { home: Home }) {
  const others = overview.needsYou.filter(({ need }) => need?.kind !== 'approval');
  const undecided = waiting.filter(awaitsDecision);
  return (
    <section class="stack">
      <h1 class="caption">{t`Needs you`}</h1>
      <Approvals approvals={approvals} tasks={overview.live} withOrigin />
      {others.map((task) => (
        <NeedCard key={task.number} task={task} />
      ))}
      {undecided.map((task) => (
        <div key={task.number} class={task.waiting?.state === 'held' ? 'card need warning' : 'card need'}>
          <a class="title" href={linkTo({ view: 'task', task: task.number })}>
            #{task.number} {task.title}
          </a>
          <p class="as-typed">{dotted(task.project.name, task.waiting?.text)}</p>
          <ProposedGoal task={task} />
          <div class="row">
            <WaitingButtons task={task} />
          </div>
        </div>
      ))}
      {approvals.length + others.length + undecided.length === 0 && (
        <p class="card muted">{t`Nothing needs you.`}</p>
      )}
      {overview.projects.map(
        ({ id, name, problem }) =>
          problem && (
            <p key={id} class="card bad as-typed">
              {dotted(name, problem.message)}
            </p>
          ),
      )}
    </section>
  );
}

function NeedCard({ task: { number, title, project, need, runs, changes } }: { task: TaskSummary }) {
  const run = runs.find((each) => each.number === need?.run);
  if (!need || !run) return null;
  const tone =
    need.kind === 'failed' ? 'bad' : need.kind === 'waiting' || need.kind === 'held' ? 'warning' : '';
  return (
    <div class={`card need ${tone}`}>
      <a class="title" href={linkTo({ view: 'task', task: number })}>
        #{number} {title}
      </a>
      <p class="as-typed">{need.text}</p>
      <p class="muted">
        {dotted(project.name, `${run.agentName} ${t(labels[run.standing])}`, moment(need.since))}
      </p>
      <div class="row">
        {run.resumesAt && <HandOffButton task={number} run={run} />}
        {changes && (
          <a class="button" href={linkTo({ view: 'changes', task: number })}>
            {t`Changes`} <LineCounts of={[changes]} />
          </a>
        )}
        {need.kind !== 'failed' && <CheckBadge mark={run.check} />}
      </div>
    </div>
  );
}
