import type { Context } from '../context';
import type { Language } from '../languages/language';
import { agentNames } from './agent-names';
import { Lexicon } from './lexicon';
import { loansTo } from './phrases-of';

/** The agents change only with settings, so few are ever built. */
const built = new Map<string, Lexicon>();
const mostKept = 8;

/** Building one takes tens of milliseconds. A caller that must not stall can ask for each ahead of time. */
export function lexiconOf(language: Language, agents: Context['agents']): Lexicon {
  const names = agentNames(agents);
  const key = JSON.stringify([language.code, ...names]);
  const lexicon = built.get(key) ?? new Lexicon(language, names, loansTo(language));
  if (built.size >= mostKept) built.clear();
  built.set(key, lexicon);
  return lexicon;
}
