import type { ComponentChildren } from 'preact';
import { labels } from '../../src/contract/labels';
import type { TaskRecord } from '../../src/contract/task-record';
import type { PageAction } from '../../src/editor/task-page/page-action';
import { Icon } from '../components/controls';
import { LineCounts } from '../components/file-list';
import { isActive, runFacts } from '../components/format';
import { t } from '../components/i18n';
import { RunBadge } from '../components/run-badge';
import { TaskMarks } from '../components/task-marks';
import { ToolbarButton } from './toolkit';

interface Props {
  task: TaskRecord;
  act: (action: PageAction) => void;
  /** The page shows a conversation, which is where Continue would lead, and which has its run's facts. */
  inConversation: boolean;
  children: ComponentChildren;
}

export function Header({ task, act, inConversation, children }: Props) {
  const current = task.runs.find(({ number }) => number === task.currentRun);
  const branch = current?.turns.findLast(({ after }) => after)?.after?.branch ?? current?.worktree?.branch;
  const shown = task.runs.filter((run) => run === current || isActive(run));

  return (
    <header class="stack">
      <div class="masthead">
        <h1 class={inConversation ? 'grow one-line' : 'grow'} title={task.title}>
          <span class="muted">#{task.number}</span> {task.title}
        </h1>
        {/* A task that waits has its own buttons, on its card. */}
        {(current ?? !task.waiting) && <Toolbar task={task} act={act} inConversation={inConversation} />}
      </div>
      <div class="row facts muted">
        {task.status !== 'open' && <span class="chip">{t(labels[task.status])}</span>}
        <span>{task.project.name}</span>
        {branch && (
          <span>
            <Icon name="gitBranch" /> {branch}
          </span>
        )}
        <span class="row facts" role="status">
          {shown.map((run) => (
            <span key={run.number}>
              <RunBadge run={run} runs={task.runs} /> · {t(labels[run.standing])}
            </span>
          ))}
        </span>
        {!inConversation && current && runFacts(current) && <span>{runFacts(current)}</span>}
        {task.changes && <LineCounts of={[task.changes]} />}
        <TaskMarks task={task} />
      </div>
      {children}
    </header>
  );
}

function Toolbar({ task, act, inConversation }: Omit<Props, 'children'>) {
  return (
    <div class="row">
      {!inConversation && (
        <ToolbarButton
          appearance="primary"
          icon="play"
          label={t`Continue`}
          onClick={() => act({ kind: 'continue' })}
        />
      )}
      <ToolbarButton
        icon="eye"
        label={t`Review`}
        disabled={!task.currentRun}
        onClick={() => act({ kind: 'review' })}
      />
      <ToolbarButton
        icon="diffMultiple"
        label={t`Changes`}
        disabled={!task.currentRun}
        onClick={() => act({ kind: 'changes', scope: { of: 'task' } })}
      />
      <ToolbarButton
        icon="check"
        label={t`Finish`}
        disabled={!task.currentRun}
        onClick={() => act({ kind: 'finish' })}
      />
      <ToolbarButton
        appearance="icon"
        icon="gitPullRequest"
        label={task.pullRequest?.state === 'open' ? t`Update the pull request` : t`Open a pull request`}
        disabled={!task.changes}
        onClick={() => act({ kind: 'pull-request' })}
      />
      <ToolbarButton
        appearance="icon"
        icon="copy"
        label={t`Copy a pull request description`}
        disabled={!task.changes}
        onClick={() => act({ kind: 'copy-description' })}
      />
    </div>
  );
}
