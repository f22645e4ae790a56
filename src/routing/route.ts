import type { Context } from './context';
import type { Decision } from './decision';

export function route(text: string, { focus }: Context): Decision {
  const rest = { language: 'en' as const, candidates: [] };
  if (!text.trim()) return { action: 'ask', because: 'empty', why: 'nothing was typed', ...rest };
  if (focus === undefined) return { action: 'new', instruction: text, why: 'no current task', ...rest };
  return { action: 'continue', task: focus, instruction: text, why: 'a follow-up', ...rest };
}
