import type { runOperations } from '../../contract/operations/runs';
import type { HandlerTable } from '../core/work';
import { answerApproval } from './answer-approval';
import { continueRun, findTerminal } from './continue-run';
import { followRun } from './follow-run';
import { listApprovals } from './list-approvals';
import { interrupt, stop } from './stop-runs';

export const runHandlers: HandlerTable<typeof runOperations> = {
  'run.continue': continueRun,
  'run.follow': followRun,
  'run.terminal': findTerminal,
  'run.interrupt': interrupt,
  'run.stop': stop,
  'approval.list': listApprovals,
  'approval.answer': answerApproval,
};
