import type { Command } from 'commander';
import type { Shell } from '../shell';

export const addTransferCommands: (program: Command, shell: Shell) => void = () => undefined;
