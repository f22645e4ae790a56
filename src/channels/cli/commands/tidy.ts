import type { Command } from 'commander';
import type { Shell } from '../shell';

export const addTidyCommands: (program: Command, shell: Shell) => void = () => undefined;
