import type { ApprovalSummary } from '../../contract/summaries';
import { msg } from '../../i18n/phrase';
import type { Approval } from '../../model/approval';
import { DevamError } from '../../model/errors';
import { visible } from '../../model/text';
import { recordedAgent } from '../core/agents';
import { describeAsk } from '../core/describe-ask';
import type { OpenProject } from '../core/projects';
import type { Operation } from '../core/work';

export const listApprovals: Operation<'approval.list'> = async (work) => {
  const open = (project: OpenProject) =>
    project.store
      .find('approval', { state: ['pending', 'answer-sent'] })
      .map((approval) => summariseApproval(project, approval));
  return (await work.projects.all()).flatMap(open).sort((a, b) => a.askedAt - b.askedAt);
};

export function summariseApproval(project: OpenProject, approval: Approval): ApprovalSummary {
  const { id, ask, state, askedAt, answered } = approval;
  const task = project.store.get('task', approval.taskId);
  const run = project.store.get('run', approval.runId);
  if (!task || !run) throw new DevamError('not-found', msg`The task that asked was deleted.`);
  return {
    id,
    ask,
    state,
    askedAt,
    answered,
    task: task.number,
    title: task.title,
    project: project.entry().name,
    run: run.number,
    agentName: recordedAgent(project.entry(), run.agent).name,
    command: describeAsk(ask),
    directory: visible(ask.kind === 'command' ? ask.directory : run.directory),
  };
}
