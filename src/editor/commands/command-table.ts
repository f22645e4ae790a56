import { commands, type Disposable } from 'vscode';
import { answer, deny } from '../attention/approvals';
import { showNext } from '../attention/show-next';
import { showChanges } from '../diffs/show-changes';
import { installCommandLine } from '../command-line';
import { historyCommands } from '../history/history';
import { copyPage, showBrief, showRecord } from '../pages/pages';
import { phoneCommands } from '../phone/phone';
import { forgetProject, recoverStore } from '../projects/recover';
import { relinkProject } from '../projects/relink';
import { handOff, retry, review } from '../runs/follow';
import { cancelMessage, interrupt, resume, showRun, stop, stopAll } from '../runs/steer';
import type { Services } from '../services';
import { continueTask, writeTo } from '../tasks/continue-task';
import { archiveTask, deleteTask, markDone, renameTask, reopenTask } from '../tasks/edit-task';
import { newTask } from '../tasks/new-task';
import { openTask } from '../tasks/open-task';
import { Subject } from './subject';

/** `argument` is what the editor passed, for commands that it gives a file, a comment or the like. */
export type Command = (services: Services, subject: Subject, argument: unknown) => Promise<void> | void;

/** Every command. A test holds package.json against it. */
export const commandTable = {
  'devam.newTask': newTask,
  'devam.continueTask': continueTask,
  'devam.writeTo': writeTo,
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
        await command(services, Subject.safeParse(argument).data ?? {}, argument);
      } catch (error) {
        services.errors.show(error);
      }
    }),
  );
}
