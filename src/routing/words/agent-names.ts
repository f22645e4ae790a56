import type { Context } from '../context';
import { fold } from '../fold';

/** Known whether or not they are installed, so that asking for a missing one gets an answer that says so. */
const nicknames = {
  claude: ['claude', 'claude code', 'claudecode', 'claude cli', 'cc', 'klod'],
  codex: ['codex', 'codex cli', 'openai codex', 'kodeks', 'kodex'],
  gemini: ['gemini', 'gemini cli'],
  opencode: ['opencode', 'open code', 'oc'],
};

/** Each name that an agent goes by, with its id. The shell takes no messages, so "use the shell" is a follow-up. */
export function agentNames(agents: Context['agents']): Map<string, string> {
  const names = new Map(
    Object.entries(nicknames).flatMap(([id, list]) => list.map((name) => [name, id] as const)),
  );
  for (const { id, name } of agents.filter((agent) => agent.id !== 'shell'))
    for (const written of [name, id]) {
      const words = fold(written).match(/[\p{L}\p{N}]+/gu);
      if (words) names.set(words.join(' '), id);
    }
  return names;
}
