import type { Command } from 'commander';
import type { Shell } from '../shell';

export const addHistoryCommands: (program: Command, shell: Shell) => void = () => undefined;
