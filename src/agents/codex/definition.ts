import type { AgentDefinition } from '../definition';
import { codexHistory } from './history';

export const codex: AgentDefinition = {
  traits: { id: 'codex', name: 'Codex', resumes: true, reviews: true, takesMessages: 'signals' },
  program: { name: () => 'codex', package: '@openai/codex' },
  parts: ['text', 'file', 'image'],
  options: ['model', 'effort', 'mode'],
  history: codexHistory,
  sessionVariables: () => ['CODEX_THREAD_ID'],
  adapter: async () => (await import('./adapter')).codexAdapter,
};
