import path from 'node:path';
import { DevamError } from '../../model/errors';
import type { AgentStart } from '../adapter';
import { configDirectory } from './config-directory';
import { named, readOptions, spell, type Option } from './options';
import { permissionsOf, readOnlyOptions, readOnlySettings, setsPermissions } from './permissions';
import { profileOptions } from './profile';
import type { Params } from './protocol';

/** The person's arguments, each given to the part of Codex that acts on it. */
export interface Shares {
  server: string[];
  tui: (remote: Option[]) => string[];
  /** What the TUI refuses beside `--remote`, as fields of the request that opens a conversation. */
  onOpening: Params;
  onResuming: Params;
}

const needsPlainTui = named('--remote', '--cloud', '--worktree', '--oss');
const forServer = named('--config', '--enable', '--disable', '--strict-config');

/** Throws, with the reason as a sentence, for arguments that only work without a separate server. */
export function shareArguments(start: AgentStart): Shares {
  const { launcher, options } = ownArguments(start);
  const obstacle = options.find(needsPlainTui);
  if (obstacle)
    throw new DevamError('refused', `Devam cannot follow Codex when it is given ${obstacle.name}.`);

  const profile = options.findLast(named('--profile'))?.value;
  const ofProfile = profile === undefined ? [] : profileOptions(configDirectory(start), profile);
  if (!ofProfile) {
    throw new DevamError('refused', `Codex's app-server cannot be given the profile "${profile ?? ''}".`);
  }
  const all = [...ofProfile, ...options, ...(start.readOnly ? readOnlySettings : [])];
  const forTui = start.resume
    ? all.filter((option) => !setsPermissions(option) && option.name !== '--profile')
    : options.filter((option) => !named('--add-dir')(option));
  const added = options
    .filter(named('--add-dir'))
    .map(({ value = '' }) => path.resolve(start.directory, value));

  return {
    server: [...launcher, 'app-server', ...spell(all.filter(forServer))],
    tui: (remote) => [
      ...launcher,
      ...tuiArguments(start, [...remote, ...forTui.filter(({ name }) => name !== '--no-daemon')]),
    ],
    onOpening: added.length > 0 ? { runtimeWorkspaceRoots: [start.directory, ...added] } : {},
    onResuming: permissionsOf(all),
  };
}

/** The arguments of a Codex that runs by itself, with `added` before the person's own. */
export function plainArguments(start: AgentStart, added: Option[]): string[] {
  const { launcher, options } = ownArguments(start);
  const fresh = added.filter(({ name }) => name === '--config' || !options.some(named(name)));
  return [...launcher, ...tuiArguments(start, [...fresh, ...options])];
}

/** `launcher` is what comes before the first option, as in `npx @openai/codex` or `node codex.js`. */
export function ownArguments({ command, readOnly }: AgentStart): { launcher: string[]; options: Option[] } {
  const at = command.args.findIndex((word) => word.startsWith('-'));
  const launcher = at < 0 ? command.args : command.args.slice(0, at);
  const options = readOptions(command.args.slice(launcher.length)).filter(({ name }) => name !== '--cd');
  if (!readOnly) return { launcher, options };
  return { launcher, options: [...options.filter((option) => !setsPermissions(option)), ...readOnlyOptions] };
}

/** Without `--cd`, a remote TUI skips its question about trust, and a resumed one asks which folder to use. */
function tuiArguments({ directory, resume }: AgentStart, options: Option[]): string[] {
  const words = spell([{ name: '--cd', value: directory }, ...options]);
  return resume ? ['resume', ...words, '--', resume] : words;
}
