import type { runOperations } from '../../contract/operations/runs';
import type { HandlerTable } from '../core/work';
import { answerApproval } from './answer-approval';
import { completeCommands, completeFiles } from './completion';
import { continueRun, findTerminal } from './continue-run';
import { followRun } from './follow-run';
import { listApprovals } from './list-approvals';
import { moveMessage } from './messages';
import { interrupt, stop } from './stop-runs';

export const runHandlers: HandlerTable<typeof runOperations> = {
  'run.continue': continueRun,
  'run.follow': followRun,
  'message.move': moveMessage,
  'completion.commands': completeCommands,
  'completion.files': completeFiles,
  'run.terminal': findTerminal,
  'run.interrupt': interrupt,
  'run.stop': stop,
  'approval.list': listApprovals,
  'approval.answer': answerApproval,
};
