import { newToken } from '../../platform/ids';
import { acpAgent } from './definition';

export const openCode = acpAgent({
  id: 'opencode',
  name: 'OpenCode',
  command: 'opencode',
  package: 'opencode-ai',
  launch: async (start) => ({
    args: ['acp'],
    environment: {
      ...(!start.isVisit && {
        OPENCODE_CONFIG_CONTENT: await (await import('./opencode-permissions')).openCodeConfig(start),
      }),
      // It also serves its whole interface on a loopback port, to anyone unless it has a password.
      OPENCODE_SERVER_PASSWORD: start.environment.OPENCODE_SERVER_PASSWORD || newToken(),
    },
  }),
  logIn: ['auth', 'login'],
  review: { mode: 'devam-review' },
  modes: { plan: 'plan', ask: 'devam-ask', edits: 'devam-edits', auto: 'build' },
  takesAddDirs: true,
  reportsWrites: true,
  commands: (listed) => [...listed, { name: 'compact', description: 'Compact the conversation' }],
  // It writes an approved edit itself, and offers the client a copy.
  optionalMethods: /^fs\/write_text_file$/,
});
