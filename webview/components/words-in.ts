import { turkish } from './turkish';
import { english, type Words } from './words';

/** The words for someone whose editor or browser gives this tag, such as `tr-TR`. */
export function wordsIn(tag: string): Words {
  return /^tr\b/i.test(tag) ? turkish : english;
}
