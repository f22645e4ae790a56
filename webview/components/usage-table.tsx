import { describeCost } from '../../src/contract/labels';
import type { TaskRecord } from '../../src/contract/task-record';
import type { Usage } from '../../src/model/turn';
import { language, t } from './i18n';
import { RunBadge } from './run-badge';
import './usage-table.css';

/** Tokens for each run and the task, and a cost only where an agent reported one. */
export function UsageTable({ task }: { task: TaskRecord }) {
  if (!task.usage) return <p class="muted">{t`No agent has reported usage for this task.`}</p>;

  const priced = task.usage.costUsd !== undefined;
  const headings = [
    t`Run`,
    t`Turns`,
    t`Input tokens`,
    t`Of them cached`,
    t`Output tokens`,
    ...(priced ? [t`Cost`] : []),
  ];
  const cells = (turns: number, usage: Usage | undefined) => (
    <>
      {[turns, usage?.input, usage?.cached, usage?.output].map((amount, at) => (
        <td key={at}>{amount?.toLocaleString(language) ?? '–'}</td>
      ))}
      {priced && <td>{t(describeCost(usage) ?? '–')}</td>}
    </>
  );
  const gaps = task.runs.some(({ usage }) => !usage || (priced && usage.costUsd === undefined));

  return (
    <div class="stack">
      <table class="usage">
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {task.runs.map((run) => (
            <tr key={run.number}>
              <th scope="row">
                <RunBadge run={run} runs={task.runs} />
              </th>
              {cells(run.turnCount, run.usage)}
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">{t`Total`}</th>
            {cells(
              task.runs.reduce((total, run) => total + run.turnCount, 0),
              task.usage,
            )}
          </tr>
        </tfoot>
      </table>
      {gaps && <p class="muted">{t`A dash stands where the agent reports nothing.`}</p>}
    </div>
  );
}
