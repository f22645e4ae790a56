import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { parse } from '../../model/errors';
import type { AgentStart } from '../adapter';
import { setting, type Option } from './options';
import type { Profiles } from './profiles';
import type { Params } from './protocol';

const reviewProfile = 'devam-review';

/** What can act outside the sandbox. A sub-agent's role can bring MCP servers of its own. */
const switchedOff = [
  'features.apps',
  'features.plugins',
  'features.skill_mcp_dependency_install',
  'agents.enabled',
];

export const readOnlyTuiOptions: Option[] = [
  { name: '--sandbox', value: 'read-only' },
  { name: '--ask-for-approval', value: 'never' },
];

export const readOnlyServerOptions: Option[] = [
  setting('approval_policy', 'never'),
  ...switchedOff.map((key) => setting(key, false)),
];

/** Replaces whatever the TUI asks for when it opens a thread, starts a turn or changes `/permissions`. */
export const readOnlyFields: Params = {
  approvalPolicy: 'never',
  permissions: reviewProfile,
  sandbox: undefined,
  sandboxPolicy: undefined,
};

const ConfigRead = z.object({
  config: z.object({
    mcp_servers: z
      .record(z.string(), z.object({ command: z.string().optional(), url: z.string().optional() }))
      .nullish(),
  }),
});

/**
 * Codex runs a command that one of the person's rules allows outside the sandbox, unless the sandbox forbids reading
 * something. So the review's profile forbids reading one empty folder, beside what the person's own forbids.
 */
export function reviewProfileConfig({ scratch }: AgentStart, within: Profiles | undefined): Params {
  const unreadable = path.join(scratch, 'unreadable');
  fs.mkdirSync(unreadable, { recursive: true });
  const profile = within?.readOnly ?? { extends: ':read-only', filesystem: {} };
  return {
    default_permissions: reviewProfile,
    [`permissions.${reviewProfile}`]: {
      ...profile,
      filesystem: { ...profile.filesystem, [unreadable]: 'deny' },
    },
  };
}

/**
 * A review's thread `config`: the given one with `own` as its only MCP servers, since those run outside the sandbox.
 * `configured` is the server's reply to `config/read`.
 */
export function readOnlyConfig(config: Params, configured: unknown, own: Params): Params {
  const servers = parse(ConfigRead, configured, "Codex's list of MCP servers").config.mcp_servers ?? {};
  // Even a disabled server needs its command or URL.
  const disabled = Object.entries(servers).map(
    ([name, server]) => [name, { ...server, enabled: false }] as const,
  );
  const rest = Object.entries(config).filter(([key]) => !/^(mcp_servers|features|agents)(\.|$)/.test(key));
  return { ...Object.fromEntries(rest), mcp_servers: { ...Object.fromEntries(disabled), ...own } };
}
