import type { Command } from 'commander';
import type { Shell } from '../shell';

export const addChatCommands: (program: Command, shell: Shell) => void = () => undefined;
