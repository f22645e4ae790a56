import type { Invocation } from '../../model/invocation';

const subcommands = new Set(
  `accept-program agents attach auth auto-mode config doctor gateway import install kill logs mcp migrate-installer plugin
  plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`.split(/\s+/),
);
const nonInteractive = /^(--(print|help|version|bg|background|desktop|init-only)|-[cd]*[phv][cdphv]*)$/;
/** These choose the conversation's id or its place, or turn off the hooks that Devam listens to. */
const unrecordable =
  /^(-w|--(worktree|tmux|session-id|fork-session|from-pr|teleport|cloud|remote|environment|bare|safe-mode))$/;
const withoutValue = /^--((allow-)?dangerously-skip-permissions|(no-)?chrome|ide|verbose|strict-mcp-config)$/;
const withOneValue = /^(-n|--(model|effort|permission-mode|agent|name|settings|(append-)?system-prompt))$/;

const narrowing =
  /^--(disallowedTools|disallowed-tools|tools|restricted|strict-mcp-config|disable-slash-commands|permission-mode[ =](plan|manual|default|dontAsk))([ =]|$)/;

/** Words after a flag that is not listed here stay with it, so that Claude Code reads them as it would without Devam. */
export function readClaudeArguments(given: string[]): Invocation {
  const end = given.includes('--') ? given.indexOf('--') : given.length;
  const words = given.slice(0, end);
  const flags = words.map((word) => word.replace(/=.*/s, ''));
  if (flags.some((flag) => nonInteractive.test(flag))) return { kind: 'bare' };
  const because = flags.find((flag) => unrecordable.test(flag));

  const session: Invocation = { kind: 'session', args: [], limits: [] };
  const positional: string[] = [];
  let takes = 0;
  for (let word; (word = words.shift()) !== undefined;) {
    if (word === '-c' || word === '--continue') {
      [session.resume, takes] = ['last', 0];
    } else if (/^(-r|--resume(=.*)?)$/s.test(word)) {
      const name = word.includes('=')
        ? word.replace(/.*?=/, '')
        : words[0]?.startsWith('-')
          ? ''
          : words.shift();
      [session.resume, takes] = [name ? { name } : 'pick', 0];
    } else if (word.startsWith('-') && takes !== 1) {
      session.args.push(word);
      takes = withoutValue.test(word) || word.includes('=') ? 0 : withOneValue.test(word) ? 1 : Infinity;
    } else if (takes !== 1 && positional.length === 0 && subcommands.has(word)) {
      return { kind: 'bare' };
    } else if (takes > 0) {
      session.args.push(word);
      takes--;
    } else {
      positional.push(word);
    }
  }
  if (because) return { kind: 'bare', because };
  // Claude Code, too, takes only the first as its prompt.
  return { ...session, limits: limitsIn(session.args), prompt: [...positional, ...given.slice(end + 1)][0] };
}

function limitsIn(args: string[]): string[] {
  const options: string[][] = [];
  for (const word of args) {
    if (word.startsWith('-')) options.push([word]);
    else options.at(-1)?.push(word);
  }
  return options.filter((option) => narrowing.test(option.join(' '))).flat();
}
