import { commands, type Disposable } from 'vscode';
import { answer, deny } from '../attention/approvals';
import { showNext } from '../attention/show-next';
import { openFile } from '../diffs/open-file';
import {
  compareAttempts,
  showChanges,
  showNewChanges,
  showTaskChanges,
  showTurnChanges,
} from '../diffs/show-changes';
import { addComment, dismissFinding, tickFinding, untickFinding } from '../findings/edit-findings';
import { reviewAgain, sendFindings } from '../findings/send-findings';
import { showFinding } from '../findings/show-finding';
import { copyDescription, finishTask } from '../finish/finish-task';
import { installCommandLine } from '../command-line';
import { historyCommands } from '../history/history';
import { copyPage, showBrief, showRecord } from '../pages/pages';
import { phoneCommands } from '../phone/phone';
import { forgetProject, recoverStore } from '../projects/recover';
import { relinkProject } from '../projects/relink';
import { revert, undoRevert } from '../rewrites/revert';
import { handOff, retry, review } from '../runs/follow';
import { cancelMessage, interrupt, resume, showRun, stop, stopAll } from '../runs/steer';
import { newTaskFromSelection, sendSelection } from '../selection/from-selection';
import type { Services } from '../services';
import { continueTask, writeTo } from '../tasks/continue-task';
import { archiveTask, deleteTask, markDone, renameTask, reopenTask } from '../tasks/edit-task';
import { newTask } from '../tasks/new-task';
import { openTask } from '../tasks/open-task';
import { keepRun, runSideBySide } from '../worktrees/rivals';
import { applyWorktree, openWorktree, removeWorktree } from '../worktrees/use-worktree';
import { subjectOf, type Subject } from './subject';

/** `argument` is what the editor passed, for commands that it gives a file, a comment or the like. */
export type Command = (services: Services, subject: Subject, argument: unknown) => Promise<void> | void;

/** Every command. A test holds package.json against it. */
export const commandTable = {
  'devam.newTask': newTask,
  'devam.continueTask': continueTask,
  'devam.writeTo': writeTo,
  'devam.newTaskFromSelection': newTaskFromSelection,
  'devam.sendSelection': sendSelection,
  'devam.renameTask': renameTask,
  'devam.markDone': markDone,
  'devam.reopenTask': reopenTask,
  'devam.archiveTask': archiveTask,
  'devam.deleteTask': deleteTask,

  'devam.showRun': showRun,
  'devam.resume': resume,
  'devam.review': review,
  'devam.handOff': handOff,
  'devam.retry': retry,
  'devam.interrupt': interrupt,
  'devam.stop': stop,
  'devam.stopAll': stopAll,
  'devam.cancelMessage': cancelMessage,

  'devam.showNext': showNext,
  'devam.answer': answer,
  'devam.deny': deny,

  'devam.showChanges': showChanges,
  'devam.showTurnChanges': showTurnChanges,
  'devam.showTaskChanges': showTaskChanges,
  'devam.showNewChanges': showNewChanges,
  'devam.compareAttempts': compareAttempts,
  'devam.openFile': openFile,

  'devam.addComment': addComment,
  'devam.showFinding': showFinding,
  'devam.tickFinding': tickFinding,
  'devam.untickFinding': untickFinding,
  'devam.dismissFinding': dismissFinding,
  'devam.sendFindings': sendFindings,
  'devam.reviewAgain': reviewAgain,

  'devam.revert': revert,
  'devam.undoRevert': undoRevert,
  'devam.runSideBySide': runSideBySide,
  'devam.keepRun': keepRun,
  'devam.openWorktree': openWorktree,
  'devam.applyWorktree': applyWorktree,
  'devam.removeWorktree': removeWorktree,
  'devam.finishTask': finishTask,
  'devam.copyDescription': copyDescription,

  'devam.showBrief': showBrief,
  'devam.showRecord': showRecord,
  'devam.openTask': openTask,
  'devam.copyPage': copyPage,

  'devam.recoverStore': recoverStore,
  'devam.relinkProject': relinkProject,
  'devam.forgetProject': forgetProject,

  ...historyCommands,
  ...phoneCommands,

  'devam.installCommandLine': installCommandLine,
  'devam.showMore': ({ tree }, { list }): void => tree.showMore(list),
  'devam.showLog': ({ log }): void => log.show(),
} satisfies Record<string, Command>;

export type CommandId = keyof typeof commandTable;

export function registerCommands(services: Services): Disposable[] {
  return Object.entries<Command>(commandTable).map(([id, command]) =>
    commands.registerCommand(id, async (argument: unknown) => {
      try {
        await command(services, subjectOf(argument), argument);
      } catch (error) {
        services.errors.show(error);
      }
    }),
  );
}
