import type { Context } from '../context';
import { fold } from '../fold';

/**
 * With what dictation makes of them. Known whether or not they are installed, so that asking for a missing one gets
 * an answer that says so.
 */
const nicknames = {
  claude: [
    'claude',
    'claude code',
    'claudecode',
    'claude cli',
    'cc',
    'klod',
    'klaud',
    'clod',
    'claud',
    'cloud code',
    'clawed',
  ],
  codex: ['codex', 'codex cli', 'openai codex', 'kodeks', 'kodex', 'codecs', 'code x', 'codeks'],
  gemini: ['gemini', 'gemini cli', 'cemini', 'jemini', 'gemini ai'],
  opencode: ['opencode', 'open code', 'oc', 'open kod', 'opencod'],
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
