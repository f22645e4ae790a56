import type { Adapter } from '../adapter';
import { relayedLink } from './relayed-link';

export const codexAdapter: Adapter = relayedLink;
