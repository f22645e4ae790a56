import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import { DevamError, messageOf } from '../../model/errors';
import type { Ending } from '../../model/session';
import { isAtLeast } from '../../model/version';
import type { AgentStart, TerminalCommand } from '../adapter';
import { hookEvents, type HookEndpoint } from './hooks';
import { optionFlags } from './options';
import { reminderHooks } from './reminder';
import { configDirectoryOf } from './status';
import { statusLineSetting } from './status-line';

/** All that a reviewer may use. Plan mode would not do: it only asks the model not to write. */
export const readingTools = ['Read', 'Grep', 'Glob'];

/** An approval may wait over a long weekend. Its dialog stays usable after that. */
const hookTimeoutSeconds = 7 * 24 * 60 * 60;

/** Past this age Claude Code offers to resume a long conversation from a summary, in a dialog that only the terminal can answer. */
const resumeWhole = { CLAUDE_CODE_RESUME_THRESHOLD_MINUTES: String(100 * 365 * 24 * 60) };

const conversationFlags = ['--continue', '-c', '--resume', '-r', '--session-id', '--fork-session'];
const Settings = z.looseObject({
  hooks: z.record(z.string(), z.array(z.unknown())).default({}),
  permissions: z.looseObject({ additionalDirectories: z.array(z.string()).optional() }).optional(),
});

/** The person's command with Devam's additions. Secrets go in private files, since arguments are public. */
export function claudeCommand(
  start: AgentStart,
  id: string,
  endpoint: HookEndpoint,
  mcp: 'with-mcp' | 'without-mcp',
): TerminalCommand {
  const clash = start.command.args.find((arg) => conversationFlags.includes(flagOf(arg)));
  if (clash) {
    throw new DevamError(
      'bad-input',
      msg`Devam chooses the conversation, so remove ${flagOf(clash)} from Claude Code's arguments in the settings.`,
    );
  }
  const save = (name: string, value: unknown) => {
    const file = path.join(start.scratch, name);
    fs.writeFileSync(file, JSON.stringify(value), { mode: 0o600 });
    return file;
  };

  // Claude Code reads only the last `--settings`, so the person's own is folded into ours.
  const { rest, values } = takeOption(start.command.args, '--settings', 'one');
  const args = start.readOnly ? readOnly(rest) : rest;
  // Nothing tells which of the person's MCP tools write, so a reviewer gets none of them.
  if (start.readOnly)
    args.push(...(mcp === 'with-mcp' ? ['--strict-mcp-config'] : ['--disallowedTools', 'mcp__*']));
  const own = ownSettings(values.at(-1), start.directory);
  const settings = {
    ...withHooks(own, endpoint, start.scratch),
    ...statusLineSetting(start, configDirectoryOf(start), own),
    ...directoriesSetting(own, start.addDirs),
  };
  // The agent view moves the conversation to another process, and can show any other session in this terminal.
  args.push('--settings', save('claude-settings.json', { ...settings, disableAgentView: true }));

  const servers = Object.entries(start.mcpServers);
  if (mcp === 'with-mcp' && servers.length > 0) {
    const mcpServers = Object.fromEntries(
      servers.map(([name, { file, args, environment, http }]) => [
        name,
        http ? { type: 'http', ...http } : { command: file, args, env: environment },
      ]),
    );
    args.push('--mcp-config', save('claude-mcp.json', { mcpServers }));
    args.push('--allowedTools', servers.map(([name]) => `mcp__${name}`).join(','));
  }

  args.push(...optionFlags(start.options));
  args.push(start.resume ? '--resume' : '--session-id', id);
  const environment = start.resume ? { ...resumeWhole, ...start.environment } : undefined;
  return { file: start.command.file, args, environment };
}

/** Whether Claude Code's last words say that a managed install refused `--mcp-config` or `--strict-mcp-config`. */
export function mcpForbidden(screen: string): boolean {
  return /enterpriseMCPconfig|disableSideloadFlags/.test(screen.replace(/\s/g, ''));
}

function readOnly(args: string[]): string[] {
  const { rest } = takeOption(takeOption(args, '--tools', 'many').rest, '--mcp-config', 'many');
  return [...rest, '--tools', readingTools.join(',')];
}

function withHooks(settings: z.infer<typeof Settings>, { url, token }: HookEndpoint, scratch: string) {
  const headers = { Authorization: `Bearer ${token}` };
  const ours = { hooks: [{ type: 'http', url, headers, timeout: hookTimeoutSeconds }] };
  const added = [
    ...hookEvents.map((event) => [event, ours] as const),
    ['SessionStart', reminderHooks(scratch)] as const,
  ];
  const hooks = added.map(([event, hook]) => [event, [...(settings.hooks[event] ?? []), hook]] as const);
  return { ...settings, hooks: { ...settings.hooks, ...Object.fromEntries(hooks) } };
}

/** Access to their files and no more. `--add-dir` would also load their skills and commands. */
function directoriesSetting({ permissions }: z.infer<typeof Settings>, added: string[] = []) {
  const additionalDirectories = [...(permissions?.additionalDirectories ?? []), ...added];
  return added.length > 0 && { permissions: { ...permissions, additionalDirectories } };
}

function ownSettings(value: string | undefined, directory: string): z.infer<typeof Settings> {
  if (value === undefined) return { hooks: {} };
  const inline = value.trimStart().startsWith('{');
  try {
    const text = inline ? value : fs.readFileSync(path.resolve(directory, value), 'utf8');
    return Settings.parse(JSON.parse(text.trim()));
  } catch (error) {
    // A parser's message quotes the text, which may hold keys.
    const unparsed = error instanceof SyntaxError || error instanceof z.ZodError;
    const cause = unparsed ? msg`it is not a JSON object of settings` : messageOf(error);
    const flag = inline ? '--settings' : `--settings ${value}`;
    throw new DevamError(
      'bad-input',
      msg`${flag} in Claude Code's arguments cannot be read (${cause}). Correct or remove it.`,
    );
  }
}

const flagOf = (arg: string) => arg.replace(/=.*/s, '');

/** Takes every use of an option out of `args`. One that takes `many` values has all up to the next option. */
function takeOption(args: string[], flag: string, takes: 'one' | 'many') {
  const [rest, values]: [string[], string[]] = [[], []];
  let taking = false;
  for (const arg of args) {
    if (flagOf(arg) === flag) {
      taking = arg === flag;
      if (!taking) values.push(arg.slice(flag.length + 1));
    } else if (taking && !arg.startsWith('-')) {
      values.push(arg);
      taking = takes === 'many';
    } else {
      rest.push(arg);
      taking = false;
    }
  }
  return { rest, values };
}

/** The first version whose Stop hook names the background work that is still running. */
const minimumVersion = '2.1.145';
/** Claude Code answers at once. A wrapper that does not is left to start in its own time. */
const answerMs = 5000;

/** Refuses a Claude Code that is too old to follow. One that does not say its version is given a try. */
export async function requireVersion({ command, directory, environment }: AgentStart): Promise<void> {
  const printed = await new Promise<string>((resolve) => {
    const options = { cwd: directory, env: environment, timeout: answerMs, windowsHide: true };
    execFile(command.file, [...command.args, '--version'], options, (_, stdout) =>
      resolve(stdout),
    ).stdin?.end();
  });
  const version = /(\d+\.\d+\.\d+)\S* \(Claude Code\)/.exec(printed)?.[1];
  if (version && !isAtLeast(version, minimumVersion)) {
    throw new DevamError(
      'agent-missing',
      msg`Claude Code ${version} is too old: Devam needs ${minimumVersion} or later. Run "claude update", then continue.`,
    );
  }
}

/** Enough for an error and its hint, and little enough for a notification. */
const lastLines = 8;
const lastCharacters = 800;

/** Reads an exit that Devam did not ask for. */
export function endingOf(exitCode: number, screen: string, hadBeenReady: boolean): Ending {
  if (hadBeenReady && exitCode === 0) return { reason: 'quit' };
  if (!hadBeenReady && screen.replace(/\s/g, '').includes('Noconversationfound')) {
    return { reason: 'forgotten', detail: String(msg`Claude Code no longer has this conversation.`) };
  }
  if (!hadBeenReady && /trust this folder/i.test(screen)) {
    const detail = String(
      msg`Claude Code was not told to trust this folder. Continue the task to be asked again.`,
    );
    return { reason: 'failed', detail };
  }
  const lines = screen.split('\n').filter((line) => /[\p{L}\p{N}]/u.test(line));
  const words = lines.slice(-lastLines).join('\n').trim().slice(-lastCharacters);
  const [what, next] = hadBeenReady
    ? ['ended unexpectedly', 'Continue the task to resume the conversation.']
    : [
        'exited as it started',
        'Check that it runs in a terminal, and its executable and arguments in the settings.',
      ];
  const said = words ? ` Its last words:\n${words}\n` : ' ';
  return { reason: 'failed', detail: `Claude Code ${what} (exit code ${exitCode}).${said}${next}` };
}
