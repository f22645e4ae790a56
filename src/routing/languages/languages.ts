import { english } from './en/english';
import type { Language } from './language';
import { turkish } from './tr/turkish';

/** The first is assumed when the words do not tell. */
export const languages: readonly [Language, ...Language[]] = [english, turkish];
