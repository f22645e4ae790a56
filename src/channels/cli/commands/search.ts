import type { Command } from 'commander';
import type { Shell } from '../shell';

export const addSearchCommands: (program: Command, shell: Shell) => void = () => undefined;
