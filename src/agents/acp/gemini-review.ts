import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { LaunchRequest } from './definition';

/**
 * All of its tools but those that read files. They go by name: with every tool denied, reading would need a rule that
 * allows it, and that would outrank the person's own denials. A tool that is not listed has to ask, and is refused.
 */
const otherTools = `write_file replace run_shell_command list_background_processes read_background_output web_fetch
  google_web_search get_internal_docs activate_skill ask_user write_todos update_topic save_memory enter_plan_mode
  exit_plan_mode invoke_agent generalist browser_agent codebase_investigator cli_help read_mcp_resource list_mcp_resources
  tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize`;

/** Rules of the administrator's tier outrank the person's own rules, their allowed tools and `--yolo`. */
const policy = `
[[rule]]
toolName = ${JSON.stringify(otherTools.split(/\s+/))}
decision = "deny"
priority = 999
denyMessage = "A review only reads."
`;

const systemFolder =
  {
    darwin: '/Library/Application Support/GeminiCli',
    win32: 'C:\\ProgramData\\gemini-cli',
  }[process.platform as string] ?? '/etc/gemini-cli';

const Settings = z.object({
  adminPolicyPaths: z.array(z.string()).catch([]),
  tools: z.object({ discoveryCommand: z.string().optional() }).catch({}),
});

/** What keeps Gemini CLI from writing, and allows it nothing new. Throws where that cannot be done. */
export function reviewFlags({ scratch, directory, environment }: LaunchRequest): string[] {
  const policies = path.join(systemFolder, 'policies');
  if (fs.existsSync(policies) && fs.readdirSync(policies).some((name) => name.endsWith('.toml')))
    throw new DevamError(
      'refused',
      msg`Gemini CLI cannot be held read-only while ${policies} has policies. Choose another reviewer.`,
    );

  const home = environment.GEMINI_CLI_HOME || environment.HOME || environment.USERPROFILE || os.homedir();
  const system = environment.GEMINI_CLI_SYSTEM_SETTINGS_PATH || path.join(systemFolder, 'settings.json');
  const defaults =
    environment.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(path.dirname(system), 'system-defaults.json');
  const own = [defaults, path.join(home, '.gemini/settings.json'), system].flatMap(readSettings);
  const ofProject = readSettings(path.join(directory, '.gemini/settings.json'));
  const withTools = [...own, ...ofProject].find(({ tools }) => tools.discoveryCommand);
  if (withTools)
    throw new DevamError(
      'refused',
      msg`Gemini CLI cannot be held read-only while ${withTools.file} adds tools with a discoveryCommand. Choose another reviewer.`,
    );

  const file = path.join(scratch, 'read-only.toml');
  fs.writeFileSync(file, policy);
  // The flag takes the setting's place. Of two rules with one priority, the first wins.
  const files = [file, ...own.flatMap(({ adminPolicyPaths }) => adminPolicyPaths)];
  return [...files.map((each) => `--admin-policy=${each}`), '--allowed-mcp-server-names=devam'];
}

function readSettings(file: string) {
  const settings = fs.existsSync(file) && Settings.safeParse(parse(fs.readFileSync(file, 'utf8'))).data;
  return settings ? [{ ...settings, file }] : [];
}
