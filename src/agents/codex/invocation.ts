import type { Invocation } from '../../model/invocation';
import { named, readOptions, spell } from './options';

const subcommands = new Set(
  `a agents app app-server apply archive cloud completion debug delete doctor e exec exec-server features help login logout
  mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control review sandbox unarchive update`.split(
    /\s+/,
  ),
);
/** Codex does not take these beside the server that Devam starts. */
const unrecordable = named('--oss', '--worktree', '--remote', '--cloud', '--cd');
const narrowing =
  /^--(sandbox=(read-only|workspace-write)|ask-for-approval=(untrusted|on-request)|disable=.*|config=(sandbox_mode="?read-only|approval_policy="?untrusted)"?)$/;
/** These only choose among conversations. */
const forPicker = named('--last', '--all', '--include-non-interactive');

/** `--continue` and `--resume` are Claude Code's spellings. They work here too. */
const respelled = new Map([
  ['--continue', ['resume', '--last']],
  ['--resume', ['resume']],
]);

export function readCodexArguments([first, ...others]: string[]): Invocation {
  const given = first === undefined ? [] : [...(respelled.get(first) ?? [first]), ...others];
  const end = given.includes('--') ? given.indexOf('--') : given.length;
  const all = readOptions(given.slice(0, end));
  const words = all.filter(named('')).map(({ value = '' }) => value);
  const options = all.filter(({ name }) => name !== '');
  const asksForText = given.slice(0, end).some((word) => /^(-h|--help|-V|--version)$/.test(word));
  if (asksForText || subcommands.has(words[0] ?? '')) return { kind: 'bare' };
  const because = words[0] === 'fork' ? 'fork' : options.find(unrecordable)?.name;
  if (because) return { kind: 'bare', because };

  const limits = spell(options).filter((word) => narrowing.test(word));
  const resumes = words[0] === 'resume';
  const image = given.slice(0, end).find((word) => /^(-i|--image)/.test(word));
  // Codex sends its images with its own first prompt, so the arguments go to it whole. A flag must come first.
  if (image && !resumes) return { kind: 'session', args: ['--no-daemon', ...given], limits };
  if (image) return { kind: 'bare', because: image };

  const rest = [...words.slice(resumes ? 1 : 0), ...given.slice(end + 1)];
  const name = resumes && !options.some(named('--last')) ? rest.shift() : undefined;
  // Codex has its own error for a flag that it does not know, or a second prompt.
  if (rest.length > 1 || words.some((word) => word.startsWith('-'))) return { kind: 'bare' };
  const which = options.some(named('--last')) ? 'last' : name === undefined ? 'pick' : { name };
  const args = spell(options.filter((option) => !forPicker(option)));
  return { kind: 'session', args, limits, prompt: rest[0], resume: resumes ? which : undefined };
}
