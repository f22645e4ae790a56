import type { ChatServiceId } from '../../contract/operations/chat';
import { telegram } from '../telegram/telegram';
import type { ChatServiceDefinition } from './service';

/** Every chat service, under its value in `Channel`. Its command, token variable and state file are named after that. */
export const chatServices: Record<ChatServiceId, ChatServiceDefinition> = { telegram };
