import type { OperationName } from '../contract/devam';
import type { Contract } from '../contract/operations/all';
import type { Handlers } from '../platform/rpc';
import { answerApproval } from './approvals/answer-approval';
import { listApprovals } from './approvals/list-approvals';
import { askingHandlers } from './asking/handlers';
import { showBrief } from './briefs/brief';
import type { Visitor } from './callers/audience';
import { checkAllowed } from './callers/permissions';
import { hello, noteSave, noteWindow, yieldOwnership } from './callers/presence';
import { chatHandlers } from './chat/handlers';
import { listChanges, makePatch, readContents } from './diffs/show-changes';
import { addFinding, listFindings, markFindings } from './findings/edit-findings';
import { reviewAgain } from './findings/review-again';
import { sendFindings } from './findings/send-findings';
import { historyHandlers } from './history/handlers';
import { listAgents } from './projects/agents';
import { doctor } from './projects/doctor';
import { forgetProject } from './projects/forget-project';
import { describeRecovery, recoverProject } from './projects/recover-project';
import { registerProject } from './projects/register-project';
import { relinkProject } from './projects/relink-project';
import { findWriter } from './reading/find-writer';
import { listTasks } from './reading/list-tasks';
import { overview } from './reading/overview';
import { findProject } from './reading/project-summary';
import { showTask } from './reading/task-record';
import { readSummary } from './reading/task-summary';
import { revert, undoRevert } from './rewrites/revert';
import { cancelMessage } from './runs/cancel-message';
import { continueRun } from './runs/continue-run';
import { findTerminal } from './runs/find-terminal';
import { followRun } from './runs/follow-run';
import { interrupt, stop } from './runs/stop-runs';
import { searchHandlers } from './search/handlers';
import { createTask } from './tasks/create-task';
import { deleteTask } from './tasks/delete-task';
import { describeTask } from './tasks/describe-task';
import { renameTask, writeProjectNotes, writeTaskNotes } from './tasks/edit-task';
import { finishTask } from './tasks/finish-task';
import { markSeen } from './tasks/mark-seen';
import { setStatus } from './tasks/set-status';
import { waitForTask } from './tasks/wait-for-task';
import { tidyHandlers } from './tidy/handlers';
import { transferHandlers } from './transfer/handlers';
import { webHandlers } from './web/handlers';
import { actOnChoice, say } from './words/act';
import { findByWords } from './words/decide';
import { readWords } from './words/read-words';
import type { Table, Work } from './work';
import { applyWorktree, keepRun, removeWorktree } from './worktrees/use-worktree';

/** The function behind each operation of the contract. */
const table: Table<Contract> = {
  'caller.hello': hello,
  'caller.state': noteWindow,
  'caller.saved': noteSave,
  'owner.pulse': () => undefined,
  'owner.yield': yieldOwnership,

  overview,
  doctor,
  'project.open': registerProject,
  'project.find': findProject,
  'project.relink': relinkProject,
  'project.forget': forgetProject,
  'project.notes': writeProjectNotes,
  'project.recovery': describeRecovery,
  'project.recover': recoverProject,
  'agent.list': listAgents,

  'task.list': listTasks,
  'task.find': findByWords,
  'task.summary': readSummary,
  'task.show': showTask,
  'task.create': createTask,
  'task.writing': findWriter,
  'task.rename': renameTask,
  'task.notes': writeTaskNotes,
  'task.status': setStatus,
  'task.delete': deleteTask,
  'task.seen': markSeen,
  'task.brief': showBrief,
  'task.wait': waitForTask,
  'task.finish': finishTask,
  'task.describe': describeTask,

  'run.continue': continueRun,
  'run.follow': followRun,
  'run.terminal': findTerminal,
  'run.interrupt': interrupt,
  'run.stop': stop,
  'run.keep': keepRun,
  'message.cancel': cancelMessage,
  'approval.list': listApprovals,
  'approval.answer': answerApproval,

  'words.read': readWords,
  'words.say': say,
  'words.act': actOnChoice,

  'changes.list': listChanges,
  'changes.patch': makePatch,
  'changes.read': readContents,
  'findings.list': listFindings,
  'findings.add': addFinding,
  'findings.mark': markFindings,
  'findings.send': sendFindings,
  'findings.recheck': reviewAgain,
  revert,
  'revert.undo': undoRevert,
  'worktree.apply': applyWorktree,
  'worktree.remove': removeWorktree,

  ...webHandlers,
  ...chatHandlers,
  ...historyHandlers,
  ...searchHandlers,
  ...tidyHandlers,
  ...transferHandlers,
  ...askingHandlers,
};

/** The contract, as one visitor may use it. */
export function handlersFor(work: Work, visitor: Visitor): Handlers<Contract> {
  const handlers = Object.entries(table).map(([name, operation]) => {
    const handle = (input: never) => {
      checkAllowed(name as OperationName, visitor.caller);
      return operation(work, input, visitor);
    };
    return [name, handle];
  });
  return Object.fromEntries(handlers) as Handlers<Contract>;
}
