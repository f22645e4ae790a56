import path from 'node:path';
import { newToken } from '../../platform/ids';
import { acpAgent, type LaunchRequest } from './definition';

/** To OpenCode a mode is an agent with permissions. These are added for one process, and the last rule that fits wins. */
const permissionsOf = {
  build: {},
  plan: {},
  // A sub-agent has permissions of its own, so starting one is asked about too.
  'devam-ask': { edit: 'ask', bash: 'ask', task: 'ask', webfetch: 'ask' },
  'devam-edits': { bash: 'ask', task: 'ask' },
  'devam-review': {
    '*': 'deny',
    read: { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny' },
    grep: 'allow',
    glob: 'allow',
    list: 'allow',
    'devam_*': 'allow',
  },
};

async function configFor({ environment, addDirs = [] }: LaunchRequest): Promise<string> {
  const { parse } = await import('jsonc-parser/lib/esm/main.js');
  const theirs = parse(environment.OPENCODE_CONFIG_CONTENT ?? '{}') as
    | { agent?: Record<string, { permission?: object | string } | undefined> }
    | undefined;
  const outside = addDirs.length > 0 && {
    external_directory: Object.fromEntries(addDirs.map((folder) => [path.join(folder, '*'), 'allow'])),
  };
  const agents = Object.entries(permissionsOf).map(([name, rules]) => {
    const own = name.startsWith('devam-') ? { mode: 'primary', permission: {} } : theirs?.agent?.[name];
    const permission = typeof own?.permission === 'string' ? { '*': own.permission } : own?.permission;
    return [name, { ...own, permission: { ...permission, ...rules, ...outside } }] as const;
  });
  return JSON.stringify({ ...theirs, agent: { ...theirs?.agent, ...Object.fromEntries(agents) } });
}

export const openCode = acpAgent({
  id: 'opencode',
  name: 'OpenCode',
  command: 'opencode',
  package: 'opencode-ai',
  launch: async (start) => ({
    args: ['acp'],
    environment: {
      OPENCODE_CONFIG_CONTENT: await configFor(start),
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
