import { fold } from './fold';

export function asksToFixFindings(text: string): boolean {
  return /^(fix those|address the findings|bunlari duzelt)/.test(fold(text));
}
