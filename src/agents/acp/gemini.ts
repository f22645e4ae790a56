import fs from 'node:fs';
import path from 'node:path';
import { isInside, realPath } from '../../platform/paths';
import { acpAgent, type LaunchRequest } from './definition';

/** Gemini CLI trusts by path, so it would distrust every new worktree of a repository that the person has trusted. */
async function inheritsTrust(start: LaunchRequest): Promise<boolean> {
  const { GEMINI_CLI_TRUSTED_FOLDERS_PATH, GEMINI_CLI_HOME, HOME, USERPROFILE } = start.environment;
  const home = GEMINI_CLI_HOME || HOME || USERPROFILE;
  const file = GEMINI_CLI_TRUSTED_FOLDERS_PATH || (home && path.join(home, '.gemini/trustedFolders.json'));
  if (!file || !fs.existsSync(file)) return false;
  const [{ parse }, { trustRoots }] = await Promise.all([
    import('jsonc-parser/lib/esm/main.js'),
    import('../codex/trust'),
  ]);
  const rules = Object.entries((parse(fs.readFileSync(file, 'utf8')) as object | undefined) ?? {});
  const levelOf = (folder: string): unknown =>
    rules
      .filter(([name, level]) =>
        isInside(realPath(level === 'TRUST_PARENT' ? path.dirname(name) : name), realPath(folder)),
      )
      .sort(([a], [b]) => b.length - a.length)[0]?.[1];
  if (levelOf(start.directory) !== undefined) return false;
  const repository = (await trustRoots(start)).at(-1);
  const level = repository && levelOf(repository);
  return level === 'TRUST_FOLDER' || level === 'TRUST_PARENT';
}

const ownFiles = /[/\\]\.gemini[/\\]tmp[/\\]/;

export const gemini = acpAgent({
  id: 'gemini',
  name: 'Gemini CLI',
  command: 'gemini',
  package: '@google/gemini-cli',
  launch: async (start) => ({
    args: [
      '--acp',
      ...(start.addDirs ?? []).map((directory) => `--include-directories=${directory}`),
      ...(start.readOnly ? (await import('./gemini-review')).reviewFlags(start) : []),
    ],
    environment: (await inheritsTrust(start))
      ? { GEMINI_CLI_TRUST_WORKSPACE: start.environment.GEMINI_CLI_TRUST_WORKSPACE ?? 'true' }
      : undefined,
  }),
  logIn: [],
  review: { mode: 'default' },
  modes: { plan: 'plan', ask: 'default', edits: 'autoEdit' },
  hasEffort: false,
  takesAddDirs: true,
  reportsWrites: true,
  forgetsUnfinished: true,
  titlesAreCommands: true,
  toolOf: ({ toolCallId, _meta }) => ({
    name: toolCallId.split('__')[0],
    server: (_meta?.['gemini-cli'] as { mcp?: { server_name?: string } } | undefined)?.mcp?.server_name,
  }),
  planOf({ title }) {
    const file = /^Requesting plan approval for: (.+\.md)$/.exec(title ?? '')?.[1];
    return file && ownFiles.test(file) && fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
  },
  ownFiles,
  savedOptions: /_and_save$/,
  commands: (listed) => listed.filter(({ name }) => ['about', 'init', 'memory'].includes(name)),
  isInternal: (update) =>
    update.sessionUpdate === 'agent_message_chunk' &&
    update.content.type === 'text' &&
    /^\[MODE_UPDATE\] \w+$/.test(update.content.text),
});
