import path from 'node:path';
import { DevamError } from '../../model/errors';
import type { AgentStart } from '../adapter';
import { configDirectory, readProfile } from './config';
import { named, readOptions, settingOf, spell, type Option } from './options';
import type { Params } from './protocol';
import { readOnlyServerOptions, readOnlyTuiOptions } from './read-only';

/** The person's arguments, each given to the part of Codex that acts on it. */
export interface CodexArguments {
  server: string[];
  tui: (remote: Option[]) => string[];
  /** What the TUI refuses beside `--remote`, as fields of the request that opens a conversation. */
  onOpening: Params;
  onResuming: Params;
  /** Settings that must not show on a command line, by their dotted keys. */
  privateConfig: Params;
}

/** Flags that Codex does not take beside its own app-server, with what to do instead. */
const unsupported = new Map([
  ['--oss', 'Set model_provider to "ollama" or "lmstudio" in Codex\'s config instead.'],
  ['--worktree', "Start the task in a worktree of Devam's instead."],
  ['--remote', 'Devam starts a server of its own.'],
  ['--cloud', 'Devam follows only work on this machine.'],
]);
export const forServer = named('--config', '--enable', '--disable', '--strict-config');

/** Throws for arguments that cannot work with a separate server. */
export function splitArguments(start: AgentStart): CodexArguments {
  const { launcher, options } = ownArguments(start);
  for (const { name } of options) {
    const advice = unsupported.get(name);
    if (advice) throw new DevamError('refused', `Remove ${name} from devam.codex.arguments. ${advice}`);
  }

  const name = options.findLast(named('--profile'))?.value;
  const profile = name === undefined ? undefined : readProfile(configDirectory(start), name);
  const ofProfile = (profile?.options ?? []).filter((option) => !start.readOnly || suitsReview(option));
  const all = [...ofProfile, ...options];
  const forTui = start.resume
    ? all.filter((option) => !setsPermissions(option) && option.name !== '--profile')
    : options.filter((option) => option.name !== '--add-dir' && !(start.readOnly && namesProfile(option)));
  const added = options
    .filter(named('--add-dir'))
    .map(({ value = '' }) => path.resolve(start.directory, value))
    .concat(start.readOnly ? [] : (start.addDirs ?? []));

  return {
    server: [
      ...launcher,
      'app-server',
      ...spell([...all.filter(forServer), ...(start.readOnly ? readOnlyServerOptions : [])]),
    ],
    tui: (remote) => [
      ...launcher,
      ...tuiArguments(start, [...remote, ...forTui.filter(({ name }) => name !== '--no-daemon')]),
    ],
    onOpening: added.length > 0 ? { runtimeWorkspaceRoots: [start.directory, ...added] } : {},
    onResuming: permissionsOf(all),
    privateConfig: profile?.privateConfig ?? {},
  };
}

/** `launcher` is what comes before the first option, as in `npx @openai/codex` or `node codex.js`. */
export function ownArguments({ command, readOnly }: Pick<AgentStart, 'command' | 'readOnly'>): {
  launcher: string[];
  options: Option[];
} {
  const at = command.args.findIndex((word) => word.startsWith('-'));
  const launcher = at < 0 ? command.args : command.args.slice(0, at);
  const options = readOptions(command.args.slice(launcher.length)).filter(({ name }) => name !== '--cd');
  if (!readOnly) return { launcher, options };
  // `--enable` outranks any setting, so it could switch a review's plugins back on.
  const kept = options.filter((option) => suitsReview(option) && option.name !== '--enable');
  return { launcher, options: [...kept, ...readOnlyTuiOptions] };
}

/** Without `--cd`, a remote TUI skips its question about trust, and a resumed one asks which folder to use. */
function tuiArguments({ directory, resume }: AgentStart, options: Option[]): string[] {
  const words = spell([{ name: '--cd', value: directory }, ...options]);
  return resume ? ['resume', ...words, '--', resume] : words;
}

const bypass = '--dangerously-bypass-approvals-and-sandbox';
const permissionFlags = named(
  '--sandbox',
  '--ask-for-approval',
  '--approve-for-me',
  '--full-auto',
  '--add-dir',
  bypass,
);
const permissionKeys =
  /^(approval_policy|approvals_reviewer|sandbox_mode|sandbox_workspace_write|default_permissions|permissions|network)(\.|$)/;

/** Whether an option says what Codex may do. */
function setsPermissions(option: Option): boolean {
  return permissionFlags(option) || permissionKeys.test(settingOf(option)?.key ?? '');
}

const namesProfile = (option: Option) =>
  /^(default_permissions|permissions)(\.|$)/.test(settingOf(option)?.key ?? '');

/** A review has a permission profile of its own, which takes from the person's what must not be read. */
const suitsReview = (option: Option) => !setsPermissions(option) || namesProfile(option);

const fieldOfKey = new Map([
  ['approval_policy', 'approvalPolicy'],
  ['approvals_reviewer', 'approvalsReviewer'],
  ['sandbox_mode', 'sandbox'],
]);

/** What the options say, in the fields of `thread/resume`. A flag wins over a setting, as it does in Codex. */
function permissionsOf(options: Option[]): Params {
  const fields: Params = {};
  for (const { key, toml } of options.flatMap((option) => settingOf(option) ?? [])) {
    const field = fieldOfKey.get(key);
    const word = /^["']?([\w-]+)/.exec(toml)?.[1];
    if (field && word) fields[field] = word;
  }
  for (const { name, value } of options) {
    if (name === '--sandbox') fields.sandbox = value;
    if (name === '--ask-for-approval') fields.approvalPolicy = value;
    if (name === bypass) Object.assign(fields, { sandbox: 'danger-full-access', approvalPolicy: 'never' });
    if (name === '--approve-for-me') {
      Object.assign(fields, {
        sandbox: 'workspace-write',
        approvalPolicy: 'on-request',
        approvalsReviewer: 'auto_review',
      });
    }
  }
  return fields;
}
