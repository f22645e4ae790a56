import type { Command } from 'commander';
import type { Shell } from '../shell';

export const addWebCommands: (program: Command, shell: Shell) => void = () => undefined;
