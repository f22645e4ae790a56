import { labels } from '../../src/contract/labels';
import type { RunRecord, TaskRecord } from '../../src/contract/task-record';
import { counted } from '../../src/i18n/phrase';
import { dotted } from '../../src/model/text';
import { Button, Section } from './controls';
import { LineCounts } from './file-list';
import { runName } from './format';
import { t } from './i18n';
import { RunBadge } from './run-badge';
import { useSurface } from './surface';

/** Where the work is, once any of it is in a worktree: the last run to work in each directory. */
export function Attempts({ task }: { task: TaskRecord }) {
  const { act } = useSurface();
  const workers = task.runs.filter(({ role }) => role === 'work');
  const attempts = [...new Map(workers.map((run) => [run.directory, run])).values()];
  if (!attempts.some(({ worktree }) => worktree)) return null;
  const current = workers.find(({ number }) => number === task.currentRun);

  const rowOf = (attempt: RunRecord) => {
    const { number: run, worktree, worktreeRemoved, applied, standing, fileCount } = attempt;
    const isCurrent = attempt.directory === current?.directory;
    return (
      <li key={run} class="row">
        <div class="grow">
          <div class="row">
            <RunBadge run={attempt} runs={task.runs} />
            {isCurrent && attempts.length > 1 && <span class="chip">{t`current`}</span>}
            {applied && <span class="chip">{t`applied`}</span>}
            <LineCounts of={[attempt]} />
          </div>
          <div class="muted as-typed">
            {dotted(
              worktree?.branch ?? t`checkout`,
              worktreeRemoved ? t`worktree removed` : t(labels[standing]),
              t(counted(fileCount, 'file')),
            )}
          </div>
        </div>
        {act && (
          <div class="row" role="group" aria-label={runName(attempt, task.runs)}>
            {current && !isCurrent && (
              <Button onClick={() => act({ kind: 'compare', run, against: current.number })}>
                {t`Compare`}
              </Button>
            )}
            {attempts.length > 1 && <Button onClick={() => act({ kind: 'keep', run })}>{t`Keep`}</Button>}
            {worktree && !worktreeRemoved && (
              <Button onClick={() => act({ kind: 'apply', run })}>{t`Apply`}</Button>
            )}
          </div>
        )}
      </li>
    );
  };
  return (
    <Section heading={t`Attempts`}>
      <ul class="plain-list boxed-list">{attempts.map(rowOf)}</ul>
    </Section>
  );
}
