import type { ComponentChildren } from 'preact';
import { describeCost, describeOptions, labels } from '../../src/contract/labels';
import type { Attempt } from '../../src/contract/operations/checks';
import type { RunSummary } from '../../src/contract/summaries';
import type { TaskRecord } from '../../src/contract/task-record';
import { counted } from '../../src/i18n/phrase';
import { dotted, visible } from '../../src/model/text';
import './attempts.css';
import { CheckBadge } from './checks';
import { Button, RequestButton, Section } from './controls';
import { LineCounts } from './file-list';
import { runName } from './format';
import { t } from './i18n';
import { linkTo } from './route';
import { RunBadge } from './run-badge';
import { useSurface } from './surface';
import { useQuery } from './use-query';

/** Where the work is, once any of it is in a worktree: one attempt, or rivals side by side. */
export function Attempts({ task }: { task: TaskRecord }) {
  const { act } = useSurface();
  const workers = task.runs.filter(({ role }) => role === 'work');
  const last = workers.at(-1);
  if (!last || !workers.some(({ worktree }) => worktree)) return null;
  if (workers.some(({ directory }) => directory !== last.directory)) return <Rivals task={task} />;
  if (!act && !last.preview) return null;
  return (
    <Section heading={t`Worktree`} aside={placeOf(last)}>
      <Actions task={task} run={last} />
    </Section>
  );
}

function Rivals({ task }: { task: TaskRecord }) {
  const { value = [] } = useQuery((devam) => devam.call('task.compare', { task: task.number }), task.number);
  const columns = value.flatMap((attempt) =>
    task.runs.filter(({ number }) => number === attempt.run).map((run) => ({ attempt, run })),
  );
  if (columns.length === 0) return null;

  /** A row in which no attempt has anything is left out. */
  const row = (heading: string, cellOf: (attempt: Attempt, run: RunSummary) => ComponentChildren) => {
    const cells = columns.map(({ attempt, run }) => cellOf(attempt, run));
    return (
      cells.some(Boolean) && (
        <tr>
          <th scope="row">{heading}</th>
          {cells.map((cell, at) => (
            <td key={at}>{cell || '–'}</td>
          ))}
        </tr>
      )
    );
  };
  return (
    <Section heading={t`Attempts`}>
      <div class="attempts" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <td />
              {columns.map(({ attempt, run }) => (
                <th key={run.number} scope="col">
                  <RunBadge run={run} runs={task.runs} />{' '}
                  {attempt.current && <span class="chip">{t`current`}</span>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {row(t`State`, ({ standing, options }) =>
              dotted(t(labels[standing]), options && t(describeOptions(options))),
            )}
            {row(t`Check`, ({ check }) => check && <CheckBadge mark={check} />)}
            {row(t`Findings`, ({ findings }) => findings)}
            {row(t`Size`, (attempt) => (
              <>
                <a
                  href={linkTo({
                    view: 'changes',
                    task: task.number,
                    run: attempt.current ? undefined : attempt.run,
                  })}
                >
                  {t(counted(attempt.fileCount, 'file'))}
                </a>{' '}
                <LineCounts of={[attempt]} />
              </>
            ))}
            {row(t`Cost`, ({ usage }) => t(describeCost(usage) ?? ''))}
            {row(t`Where`, (attempt, run) => (
              <div class="stack">
                <span class="as-typed">{placeOf(run)}</span>
                <Actions task={task} run={run} rival={attempt} />
              </div>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}

function placeOf({ worktree, worktreeRemoved, applied }: RunSummary): string {
  return dotted(
    worktree ? visible(worktree.branch) : t`checkout`,
    applied && t`applied`,
    worktreeRemoved && t`worktree removed`,
  );
}

/** A preview listens on the computer's loopback, which another device cannot reach. */
const isAtComputer = ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname);

function Actions({ task, run: summary, rival }: { task: TaskRecord; run: RunSummary; rival?: Attempt }) {
  const { devam, act } = useSurface();
  const { number: run, worktree, worktreeRemoved, preview } = summary;
  const hasFolder = worktree && !worktreeRemoved;
  const against = task.currentRun;
  return (
    <div class="row" role="group" aria-label={runName(summary, task.runs)}>
      {preview && (
        <>
          {act || isAtComputer ? (
            <a
              href={preview}
              target="_blank"
              rel="noopener noreferrer"
            >{t`Preview at ${new URL(preview).host}`}</a>
          ) : (
            <span>{t`Preview at ${new URL(preview).host}, on your computer`}</span>
          )}
          <RequestButton
            look="quiet"
            icon="close"
            label={t`Stop the preview`}
            onClick={() => devam.call('preview.stop', { task: task.number, run })}
          />
        </>
      )}
      {act && (
        <>
          {rival && !rival.current && against && (
            <Button onClick={() => act({ kind: 'compare', run, against })}>{t`Compare`}</Button>
          )}
          {rival && <Button onClick={() => act({ kind: 'keep', run })}>{t`Keep`}</Button>}
          {hasFolder && <Button onClick={() => act({ kind: 'apply', run })}>{t`Apply`}</Button>}
          {hasFolder && !preview && (
            <Button onClick={() => act({ kind: 'preview', run })}>{t`Preview`}</Button>
          )}
          {hasFolder && !rival && (
            <Button onClick={() => act({ kind: 'update', run })}>{t`Update from its base`}</Button>
          )}
          {hasFolder && task.status !== 'open' && (
            <Button onClick={() => act({ kind: 'remove-worktree', run })}>{t`Remove worktree`}</Button>
          )}
        </>
      )}
    </div>
  );
}
