import { labels } from '../../src/contract/labels';
import type { RunRecord, TaskRecord } from '../../src/contract/task-record';
import { counted } from '../../src/i18n/phrase';
import { dotted } from '../../src/model/text';
import { Button } from '../components/controls';
import { Excerpt } from '../components/excerpt';
import { FileList, LineCounts } from '../components/file-list';
import { latestAnswer, moment, runName } from '../components/format';
import { t } from '../components/i18n';
import { RunBadge } from '../components/run-badge';
import type { ChangeTarget } from '../components/timeline/details';
import type { Act } from './editor';
import { Section } from './layout';

export function Latest({ task, onDiff }: { task: TaskRecord; onDiff: (place: ChangeTarget) => void }) {
  const latest = latestAnswer(task);
  if (!latest) return null;

  const { run, turn, answer, at } = latest;
  return (
    <Section heading={t`Latest answer`} aside={dotted(run.agentName, moment(at))}>
      <div class="card stack" key={at}>
        <Excerpt text={answer} format="markdown" />
        {turn.files.length > 0 && (
          <FileList
            files={turn.files}
            onOpen={({ path }) => onDiff({ run: run.number, turn: turn.number, path })}
          />
        )}
      </div>
    </Section>
  );
}

/** Where the work is, once any of it is in a worktree: the last run to work in each directory. */
export function Attempts({ task, act }: { task: TaskRecord; act: Act }) {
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
      </li>
    );
  };
  return (
    <Section heading={t`Attempts`}>
      <ul class="plain-list attempts">{attempts.map(rowOf)}</ul>
    </Section>
  );
}
