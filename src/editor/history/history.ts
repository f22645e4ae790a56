import type { Disposable } from 'vscode';
import type { Command } from '../commands/command-table';
import type { Services } from '../services';
import { offerProfiles } from '../terminals/profiles';
import { showFileTasks } from './file-tasks';
import { importSessions, offerImports } from './import-sessions';
import { search } from './search';
import { showUsage } from './show-usage';
import { mergeTasks, moveRun, splitTask, undoTidying } from './tidy';
import { exportRecord, restoreProject } from './transfer';
import { watchSessions } from './watch-sessions';

export const historyCommands = {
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
} satisfies Record<string, Command>;

export function startHistory(services: Services): Disposable[] {
  return [...offerImports(services), ...offerProfiles(services)];
}
