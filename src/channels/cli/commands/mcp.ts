import type { Command } from 'commander';
import type { Shell } from '../shell';

export const addMcpCommands: (program: Command, shell: Shell) => void = () => undefined;
