import type { AgentDefinition } from '../definition';
import { codexHistory } from './history';
import { readCodexArguments } from './invocation';

export const codex: AgentDefinition = {
  traits: { id: 'codex', name: 'Codex', resumes: true, reviews: true, takesMessages: 'signals' },
  program: { name: () => 'codex', package: '@openai/codex' },
  parts: ['text', 'file', 'image', 'command'],
  options: ['model', 'effort', 'mode'],
  inspect: async (place) => (await import('./commands')).inspectCodex(place),
  readArguments: readCodexArguments,
  history: codexHistory,
  sessionVariables: () => ['CODEX_THREAD_ID'],
  adapter: async () => (await import('./adapter')).codexAdapter,
};
