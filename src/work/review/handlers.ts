import type { changeOperations } from '../../contract/operations/changes';
import type { findingOperations } from '../../contract/operations/findings';
import { listChanges, makePatch, readContents } from '../changes/diffs';
import { startPreview, stopPreview } from '../changes/preview';
import type { HandlerTable } from '../core/work';
import { addFinding, listFindings, markFindings } from './edit-findings';
import { describeTask, finishTask } from './finish-task';
import { previewRevert, revert, undoRevert } from './revert';
import { reviewAgain } from './review-again';
import { sendFindings } from './send-findings';
import { updateWorktree } from './update-worktree';
import { applyWorktree, keepRun, removeWorktree } from './use-worktree';

export const changeHandlers: HandlerTable<typeof changeOperations> = {
  'task.finish': finishTask,
  'task.describe': describeTask,
  'run.keep': keepRun,
  'changes.list': listChanges,
  'changes.patch': makePatch,
  'changes.read': readContents,
  revert,
  'revert.preview': previewRevert,
  'revert.undo': undoRevert,
  'worktree.apply': applyWorktree,
  'worktree.remove': removeWorktree,
  'worktree.update': updateWorktree,
  'preview.start': startPreview,
  'preview.stop': stopPreview,
};

export const findingHandlers: HandlerTable<typeof findingOperations> = {
  'findings.list': listFindings,
  'findings.add': addFinding,
  'findings.mark': markFindings,
  'findings.send': sendFindings,
  'findings.recheck': reviewAgain,
};
