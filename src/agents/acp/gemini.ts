import fs from 'node:fs';
import path from 'node:path';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { acpAgent } from './definition';

/** Rules of the administrator's tier outrank the person's own rules, their allowed tools and `--yolo`. */
const readOnlyPolicy = `
[[rule]]
toolName = "*"
decision = "deny"
priority = 998
denyMessage = "A review only reads."

[[rule]]
toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999

[[rule]]
toolName = "*"
mcpName = "devam"
decision = "allow"
priority = 999
`;

const systemPolicies =
  {
    darwin: '/Library/Application Support/GeminiCli/policies',
    win32: 'C:\\ProgramData\\gemini-cli\\policies',
  }[process.platform as string] ?? '/etc/gemini-cli/policies';

function readOnlyFlags(scratch: string): string[] {
  if (fs.existsSync(systemPolicies) && fs.readdirSync(systemPolicies).some((name) => name.endsWith('.toml')))
    throw new DevamError(
      'refused',
      msg`Gemini CLI cannot be held read-only while ${systemPolicies} has policies. Choose another reviewer.`,
    );
  const policy = path.join(scratch, 'read-only.toml');
  fs.writeFileSync(policy, readOnlyPolicy);
  return [`--admin-policy=${policy}`, '--allowed-mcp-server-names=devam'];
}

export const gemini = acpAgent({
  id: 'gemini',
  name: 'Gemini CLI',
  command: 'gemini',
  package: '@google/gemini-cli',
  launch: ({ addDirs = [], readOnly, scratch }) => ({
    args: [
      '--acp',
      ...addDirs.map((directory) => `--include-directories=${directory}`),
      ...(readOnly ? readOnlyFlags(scratch) : []),
    ],
  }),
  logIn: [],
  review: {},
  modes: { plan: 'plan', ask: 'default', edits: 'autoEdit' },
  hasEffort: false,
  takesAddDirs: true,
  reportsWrites: true,
  titlesAreCommands: true,
  toolOf: ({ toolCallId, _meta }) => ({
    name: toolCallId.split('__')[0],
    server: (_meta?.['gemini-cli'] as { mcp?: { server_name?: string } } | undefined)?.mcp?.server_name,
  }),
  savedOptions: /_and_save$/,
  commands: (listed) => listed.filter(({ name }) => ['about', 'init', 'memory'].includes(name)),
  isInternal: (update) =>
    update.sessionUpdate === 'agent_message_chunk' &&
    update.content.type === 'text' &&
    /^\[MODE_UPDATE\] \w+$/.test(update.content.text),
});
