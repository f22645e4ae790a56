import type { ComponentChildren } from 'preact';
import type { RunSummary } from '../../src/contract/summaries';
import type { RunRecord, TaskRecord } from '../../src/contract/task-record';
import { Approvals } from './approvals';
import { Button, Icon, RequestButton, type IconName } from './controls';
import { useRequestId } from './drafts';
import { t } from './i18n';
import { useSurface } from './surface';

/** What waits for the person, most pressing first. It is always on the page, so that an arrival is announced. */
export function Needs({ task }: { task: TaskRecord }) {
  const { go, act } = useSurface();
  const approvals = task.approvals.filter(({ state }) => state === 'pending' || state === 'answer-sent');
  const waiting = task.runs.filter(
    ({ number, standing, conversation }) =>
      standing === 'waiting' && !conversation && !approvals.some(({ run }) => run === number),
  );
  const stuck = task.runs.filter(
    (run) => task.status === 'open' && isStuck(run) && !run.resumesAt && !isReplaced(run, task),
  );

  return (
    <section class="needs stack" aria-label={t`Needs you`} aria-live="polite">
      <Approvals approvals={approvals} tasks={[task]} />
      {waiting.map(({ number: run, agentName, detail }) => (
        <Card
          key={run}
          tone="warning"
          icon="warning"
          title={t`${agentName} is waiting in its terminal`}
          text={detail}
        >
          <Button icon="terminal" onClick={() => go({ view: 'terminal', task: task.number, run })}>
            {t`Show terminal`}
          </Button>
        </Card>
      ))}
      {task.runs
        .filter(({ resumesAt }) => resumesAt)
        .map((run) => (
          <Card
            key={run.number}
            tone="warning"
            icon="info"
            title={t`${run.agentName} has reached its usage limit`}
            text={run.detail}
          >
            <HandOffButton task={task.number} run={run} />
          </Card>
        ))}
      {stuck.map(({ number: run, agentName, detail, standing, role, logIn }) => (
        <Card
          key={run}
          tone="bad"
          icon="error"
          title={standing === 'failed' ? t`${agentName} failed` : t`${agentName} is not running`}
          text={detail}
        >
          {act && (
            <>
              {logIn && (
                <Button look="primary" onClick={() => act({ kind: 'log-in', run })}>{t`Log in`}</Button>
              )}
              <Button onClick={() => act({ kind: 'continue', run })}>{t`Continue`}</Button>
              {role === 'work' && <Button onClick={() => act({ kind: 'retry', run })}>{t`Retry`}</Button>}
              {role === 'work' && (
                <Button onClick={() => act({ kind: 'handoff', run })}>{t`Hand Off`}</Button>
              )}
            </>
          )}
        </Card>
      ))}
      {task.runs
        .filter(({ missing }) => missing.length > 0)
        .map(({ number, agentName, missing }) => (
          <Card
            key={number}
            icon="info"
            title={t`Devam cannot see all that ${agentName} does`}
            text={missing.join('\n')}
          />
        ))}
    </section>
  );
}

/** For a run that waits for its usage limit to reset. */
export function HandOffButton({ task, run: { number: run } }: { task: number; run: RunSummary }) {
  const { devam } = useSurface();
  const once = useRequestId(`handoff:${task}`);
  const handOff = () =>
    once(`from run ${run}`, (id) => devam.call('run.follow', { id, task, run, relation: 'handoff' }));
  return <RequestButton look="primary" onClick={handOff}>{t`Hand off to the other agent`}</RequestButton>;
}

function isStuck({ standing, queued }: RunRecord): boolean {
  return standing === 'failed' || standing === 'interrupted' || (standing === 'stopped' && queued > 0);
}

/** A failure is history once the person has moved on: to another attempt, or to another review. */
function isReplaced(run: RunRecord, { runs, currentRun }: TaskRecord): boolean {
  if (run.number === currentRun) return false;
  return runs.some(
    ({ number, role, follows }) => number > run.number && role === run.role && follows?.relation !== 'rival',
  );
}

interface CardProps {
  tone?: 'warning' | 'bad';
  icon: IconName;
  title: string;
  text: string | undefined;
  children?: ComponentChildren;
}

function Card({ tone, icon, title, text, children }: CardProps) {
  return (
    <div class={`card stack ${tone ?? ''}`} role="group" aria-label={title}>
      <div class="row">
        <Icon name={icon} />
        <strong class="grow">{title}</strong>
      </div>
      {text && <p class="as-typed">{text}</p>}
      {children && <div class="row">{children}</div>}
    </div>
  );
}
