import type { changeOperations } from '../../contract/operations/changes';
import { previewRevert, revert, undoRevert } from '../rewrites/revert';
import { describeTask } from '../tasks/describe-task';
import { finishTask } from '../tasks/finish-task';
import type { Table } from '../work';
import { applyWorktree, keepRun, removeWorktree } from '../worktrees/use-worktree';
import { listChanges, makePatch, readContents } from './show-changes';

export const changeHandlers: Table<typeof changeOperations> = {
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
};
