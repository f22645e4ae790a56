import type { Disposable } from 'vscode';
import type { Command } from '../commands/command-table';
import type { Services } from '../services';

export const phoneCommands = {
  'devam.pairDevice': () => undefined,
  'devam.manageDevices': () => undefined,
  'devam.setUpTelegram': () => undefined,
} satisfies Record<string, Command>;

export const startPhone: (services: Services) => Disposable[] = () => [];
