import type { Disposable } from 'vscode';
import type { Command } from '../commands/command-table';
import type { Services } from '../services';

export const historyCommands = {
  'devam.search': () => undefined,
  'devam.showFileTasks': () => undefined,
  'devam.importSessions': () => undefined,
  'devam.watchSessions': () => undefined,
  'devam.moveRun': () => undefined,
  'devam.splitTask': () => undefined,
  'devam.mergeTasks': () => undefined,
  'devam.undoTidying': () => undefined,
  'devam.showUsage': () => undefined,
  'devam.export': () => undefined,
  'devam.restoreProject': () => undefined,
} satisfies Record<string, Command>;

export const startHistory: (services: Services) => Disposable[] = () => [];
