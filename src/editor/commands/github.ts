import { env, ProgressLocation, ThemeIcon, Uri, window, type QuickPickItem } from 'vscode';
import type { TaskSummary } from '../../contract/summaries';
import { describePullRequest } from '../../model/forge';
import { dotted } from '../../model/text';
import { withGitHub } from '../connection/github-log-in';
import { requireFolder, requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { inertLine, t, taskName } from '../ui/labels';
import { answered, flash, toast } from '../ui/notifications';
import { accepted, pick } from '../ui/rows';
import { action, type Subject } from '../ui/subject';
import { newTask } from './new-task';
import { withProgress } from './request';
import { saveFirst } from './revert';
import { directoryOf, folderOf, targetOf } from './target';

/** Lists the open issues, and also takes a number or a URL. */
export async function newTaskFromIssue(services: Services, subject: Subject): Promise<void> {
  const { devam, errors } = services;
  requireTrust();
  const directory = requireFolder(folderOf(services, subject.project));
  const list = window.createQuickPick<QuickPickItem & { issue: string }>();
  list.title = t`New Task from GitHub Issue`;
  list.placeholder = t`Choose an issue, or type its number or address`;
  // Signing in takes the person elsewhere.
  list.busy = list.matchOnDescription = list.ignoreFocusOut = true;

  let listed = list.items;
  const draw = () => {
    const issue = /^#?(\d+|https?:\/\/\S+)$/.exec(list.value.trim())?.[1];
    const isListed = listed.some((row) => row.issue === issue);
    list.items =
      issue && !isListed ? [{ issue, label: inertLine(issue, 200), alwaysShow: true }, ...listed] : listed;
  };
  const read = async () => {
    const issues = await withGitHub(services, { directory }, () => devam.call('issue.list', { directory }));
    listed = issues.map(({ number, title, author, labels, task }) => ({
      issue: String(number),
      label: `${number}  ${inertLine(title)}`,
      description: dotted(task !== undefined && t`is task #${task}`, inertLine(dotted(author, ...labels))),
      iconPath: new ThemeIcon('issues'),
    }));
    if (issues.length === 0) list.placeholder = t`No issue is open. Type the number or address of one`;
    draw();
  };
  list.onDidChangeValue(draw);
  // The box stays after a failure, since an address may name another repository's issue.
  void read()
    .catch(errors.show)
    .finally(() => (list.busy = false));
  const [{ issue }] = await answered(accepted(list));
  newTask(services, subject, { issue });
}

/** Commits the task's changes, pushes them, and opens or updates its pull request. */
export async function openPullRequest(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { task } = await targetOf(services, subject, ({ runs }) => runs.length > 0);
  const description = t`commits and pushes only this task’s changes`;
  const rows =
    task.pullRequest?.state === 'open'
      ? [{ draft: undefined, label: t`Update pull request ${String(task.pullRequest.number)}`, description }]
      : [
          { draft: undefined, label: t`Open a pull request`, description },
          { draft: true, label: t`Open it as a draft` },
        ];
  const { draft } = await pick(rows, { title: taskName(task, 60) });
  const directory = directoryOf(services, task);
  await saveFirst(directory);
  const progress = { location: ProgressLocation.Notification, title: taskName(task, 40) };
  const { summary, warnings } = await withGitHub(services, { directory }, () =>
    withProgress(
      services,
      (id) => services.devam.call('pr.open', { id, task: task.number, draft }),
      progress,
    ),
  );
  for (const warning of warnings) toast('warning', warning);
  toast('info', summary, action(t`Show on GitHub`, 'devam.showPullRequest', { task: task.number }));
  services.tree.reveal(task.number);
}

export async function refreshPullRequest(services: Services, subject: Subject): Promise<void> {
  const { task } = await targetOf(services, subject, hasPullRequest);
  const pullRequest = await withGitHub(services, { directory: directoryOf(services, task) }, () =>
    services.devam.call('pr.refresh', { task: task.number }),
  );
  if (pullRequest) flash(t(describePullRequest(pullRequest)));
}

export async function showPullRequest(services: Services, subject: Subject): Promise<void> {
  const { pullRequest } = (await targetOf(services, subject, hasPullRequest)).task;
  if (pullRequest) await env.openExternal(Uri.parse(pullRequest.url, true));
}

function hasPullRequest({ pullRequest }: TaskSummary): boolean {
  return pullRequest !== undefined;
}
