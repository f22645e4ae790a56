import { commands, type Disposable } from 'vscode';
import { copyPage } from '../documents/text-pages';
import type { Services } from '../services';
import { subjectOf, type CommandId, type Subject } from '../ui/subject';
import { answer, deny, showRules } from './approvals';
import {
  acceptProposal,
  deleteSchedule,
  moveInBacklog,
  pauseSchedule,
  planToTasks,
  startAfter,
  stopBacklog,
  stopWaiting,
  workBacklog,
} from './backlog';
import {
  compareAttempts,
  openFile,
  showChanges,
  showNewChanges,
  showTaskChanges,
  showTurnChanges,
} from './changes';
import { setUpChat } from './chat';
import { runCheck, showCheck } from './checks';
import { installCommandLine } from './command-line';
import { continueTask, writeTo } from './continue-task';
import { exportRecord, restoreProject, showUsage } from './export';
import {
  addComment,
  dismissFinding,
  reviewAgain,
  sendFindings,
  showFinding,
  tickFinding,
  untickFinding,
} from './findings';
import { copyDescription, finishTask } from './finish';
import { newTaskFromIssue, openPullRequest, refreshPullRequest, showPullRequest } from './github';
import { importSessions, watchSessions } from './import-sessions';
import { actOnOffer } from './intents';
import { remember, why } from './memory';
import { finishMessage } from './message-tab';
import { cancelMessage, showUnsent } from './messages';
import { newTask } from './new-task';
import { setOptions } from './options';
import { forgetProject, recoverStore, relinkProject } from './projects';
import { revert, undoRevert } from './revert';
import { interrupt, logIn, resume, showNext, showRun, stop, stopAll } from './runs';
import { search, showFileTasks } from './search';
import { handOff, keepRun, retry, review, runSideBySide } from './second-runs';
import { newTaskFromSelection, sendSelection } from './selection';
import {
  archiveTask,
  deleteTask,
  markDone,
  openTask,
  renameTask,
  reopenTask,
  showBrief,
  showRecord,
} from './tasks';
import { mergeTasks, moveRun, splitTask, undoTidying } from './tidy';
import { manageWebPage, pairDevice } from './web-page';
import {
  applyWorktree,
  openWorktree,
  removeWorktree,
  startPreview,
  stopPreview,
  updateWorktree,
} from './worktrees';

/** `argument` is what the editor passed, for commands that it gives a file, a comment or the like. */
type Command = (services: Services, subject: Subject, argument: unknown) => Promise<void> | void;

/** Every command. A test holds package.json against it. */
export const commandTable = {
  'devam.newTask': (services, subject): void => newTask(services, subject),
  'devam.continueTask': continueTask,
  'devam.writeTo': writeTo,
  'devam.act': actOnOffer,
  'devam.finishMessage': finishMessage,
  'devam.newTaskFromSelection': newTaskFromSelection,
  'devam.sendSelection': sendSelection,
  'devam.renameTask': renameTask,
  'devam.markDone': markDone,
  'devam.reopenTask': reopenTask,
  'devam.archiveTask': archiveTask,
  'devam.deleteTask': deleteTask,

  'devam.addToBacklog': (services, subject): void => newTask(services, subject, { start: false }),
  'devam.workBacklog': workBacklog,
  'devam.stopBacklog': stopBacklog,
  'devam.startNow': resume,
  'devam.startAfter': startAfter,
  'devam.stopWaiting': stopWaiting,
  'devam.moveUp': (services, subject): Promise<void> => moveInBacklog(services, subject, -1),
  'devam.moveDown': (services, subject): Promise<void> => moveInBacklog(services, subject, 1),
  'devam.acceptProposal': acceptProposal,
  'devam.declineProposal': archiveTask,
  'devam.planToTasks': planToTasks,
  'devam.pauseSchedule': (services, subject): Promise<void> => pauseSchedule(services, subject, true),
  'devam.resumeSchedule': (services, subject): Promise<void> => pauseSchedule(services, subject, false),
  'devam.deleteSchedule': deleteSchedule,

  'devam.runCheck': runCheck,
  'devam.showCheck': showCheck,

  'devam.showRun': showRun,
  'devam.logIn': logIn,
  'devam.resume': resume,
  'devam.review': review,
  'devam.handOff': handOff,
  'devam.retry': retry,
  'devam.setOptions': setOptions,
  'devam.interrupt': interrupt,
  'devam.stop': stop,
  'devam.stopAll': stopAll,
  'devam.showUnsent': showUnsent,
  'devam.cancelMessage': cancelMessage,

  'devam.showNext': showNext,
  'devam.answer': answer,
  'devam.deny': deny,
  'devam.showRules': showRules,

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
  'devam.startPreview': startPreview,
  'devam.stopPreview': stopPreview,
  'devam.updateWorktree': updateWorktree,
  'devam.applyWorktree': applyWorktree,
  'devam.removeWorktree': removeWorktree,
  'devam.finishTask': finishTask,
  'devam.copyDescription': copyDescription,

  'devam.newTaskFromIssue': newTaskFromIssue,
  'devam.openPullRequest': openPullRequest,
  'devam.refreshPullRequest': refreshPullRequest,
  'devam.showPullRequest': showPullRequest,

  'devam.remember': remember,
  'devam.why': why,
  'devam.showBrief': showBrief,
  'devam.showRecord': showRecord,
  'devam.openTask': openTask,
  'devam.copyPage': copyPage,

  'devam.recoverStore': recoverStore,
  'devam.relinkProject': relinkProject,
  'devam.forgetProject': forgetProject,

  'devam.search': search,
  'devam.showFileTasks': showFileTasks,
  'devam.importSessions': importSessions,
  'devam.watchSessions': watchSessions,
  'devam.moveRun': moveRun,
  'devam.splitTask': splitTask,
  'devam.mergeTasks': mergeTasks,
  'devam.undoTidying': undoTidying,
  'devam.showUsage': showUsage,
  'devam.export': exportRecord,
  'devam.restoreProject': restoreProject,

  'devam.pairDevice': pairDevice,
  'devam.manageDevices': manageWebPage,
  'devam.setUpTelegram': (services): Promise<void> => setUpChat(services, 'telegram'),

  'devam.installCommandLine': installCommandLine,
  'devam.showMore': ({ tree }, subject): Promise<void> => tree.showMore(subject),
  'devam.showLog': ({ log }): void => log.show(),
} satisfies Record<CommandId, Command>;

export function registerCommands(services: Services): Disposable[] {
  return Object.entries<Command>(commandTable).map(([id, command]) =>
    commands.registerCommand(id, async (...given: unknown[]) => {
      const [argument] = given;
      // While the tree is being redrawn, a click on a row's button or menu passes `undefined`. The palette passes nothing.
      const subject = given.length > 0 && !argument ? { lostRow: true } : subjectOf(argument);
      services.activeTask.moved();
      try {
        await command(services, subject, argument);
      } catch (error) {
        services.errors.show(error);
      }
    }),
  );
}
