import type { runOperations } from '../../contract/operations/runs';
import { answerApproval } from '../approvals/answer-approval';
import { listApprovals } from '../approvals/list-approvals';
import type { Table } from '../work';
import { continueRun } from './continue-run';
import { findTerminal } from './find-terminal';
import { followRun } from './follow-run';
import { interrupt, stop } from './stop-runs';

export const runHandlers: Table<typeof runOperations> = {
  'run.continue': continueRun,
  'run.follow': followRun,
  'run.terminal': findTerminal,
  'run.interrupt': interrupt,
  'run.stop': stop,
  'approval.list': listApprovals,
  'approval.answer': answerApproval,
};
