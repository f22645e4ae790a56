import type { Disposable } from 'vscode';
import type { Command } from '../commands/command-table';
import type { Services } from '../services';
import { supplyBotToken } from './bot-token';
import { manageWebPage } from './manage-web-page';
import { pairDevice } from './pair-device';
import { setUpTelegram } from './set-up-telegram';

export const phoneCommands = {
  'devam.pairDevice': pairDevice,
  'devam.manageDevices': manageWebPage,
  'devam.setUpTelegram': setUpTelegram,
} satisfies Record<string, Command>;

export const startPhone: (services: Services) => Disposable[] = supplyBotToken;
