import type { TaskSummary } from '../../src/contract/summaries';
import { describePullRequest } from '../../src/model/forge';
import { CheckBadge } from './checks';
import { Icon } from './controls';
import { t } from './i18n';

/** A task's check, issue and pull request, for a row of facts. It has nothing for a task with none of them. */
export function TaskMarks({ task: { check, issue, pullRequest } }: { task: TaskSummary }) {
  return (
    <>
      <CheckBadge mark={check} />
      {issue && (
        <a href={issue.url} target="_blank" rel="noopener noreferrer">{t`Issue ${String(issue.number)}`}</a>
      )}
      {pullRequest && (
        <a href={pullRequest.url} target="_blank" rel="noopener noreferrer">
          <Icon name="gitPullRequest" /> {t(describePullRequest(pullRequest))}
        </a>
      )}
      {pullRequest?.problem && <span class="tone-warning">{pullRequest.problem}</span>}
    </>
  );
}
