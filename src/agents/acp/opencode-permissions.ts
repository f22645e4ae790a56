import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import type { LaunchRequest } from './definition';

/** As long as an agent may take to answer. */
const answerMs = 45_000;

/** OpenCode masks the action of a pattern with a word such as "secret" in it. */
const Action = z.union([z.enum(['allow', 'ask', 'deny']), z.literal('***').transform(() => 'deny' as const)]);
type Action = z.infer<typeof Action>;
/** For each tool, an action or one for each pattern. Both may have wildcards, and the last rule that fits wins. */
const Permission = z.union([
  Action.transform((action) => ({ '*': action })),
  z.record(z.string(), z.union([Action, z.record(z.string(), Action)])),
]);
type Permission = z.infer<typeof Permission>;
const Config = z.looseObject({
  permission: Permission.optional(),
  default_agent: z.string().optional(),
  agent: z.record(z.string(), z.looseObject({ permission: Permission.optional() })).optional(),
});

/**
 * `OPENCODE_CONFIG_CONTENT` for one process. To OpenCode a mode is an agent with permissions, so Devam adds three. An
 * agent's rules outrank the person's, so those of each are the person's own, made stricter.
 */
export async function openCodeConfig(start: LaunchRequest): Promise<string> {
  const config = await resolvedConfig(start);
  const ofAgent = (name: string) => config.agent?.[name]?.permission ?? {};
  const usual = config.default_agent ?? 'build';
  const changed = (tools: string[], change: (action: Action, pattern: string) => Action): Permission =>
    Object.fromEntries(
      tools.map((tool) => {
        const rules = rulesFor(tool, [defaults, config.permission ?? {}, ofAgent(usual)]);
        // Under its plain name, this one takes no patterns.
        const name = tool === 'webfetch' ? 'webfetch*' : tool;
        return [
          name,
          Object.fromEntries(rules.map(([pattern, action]) => [pattern, change(action, pattern)])),
        ];
      }),
    );
  const asking = (...tools: string[]) => changed(tools, (action) => (action === 'allow' ? 'ask' : action));
  const outside = (name: string) =>
    outsideRules(start.addDirs ?? [], [config.permission ?? {}, ofAgent(name)]);
  const added = (...layers: Permission[]) => ({
    mode: 'primary',
    permission: lastWins([...layers, outside(usual)].flatMap((layer) => Object.entries(layer))),
  });

  const given = Config.parse(parse(start.environment.OPENCODE_CONFIG_CONTENT || '{}'));
  const extended = (name: string) => {
    const own = given.agent?.[name];
    return { ...own, permission: { ...own?.permission, ...outside(name) } };
  };
  const agent = {
    ...given.agent,
    build: extended('build'),
    plan: extended('plan'),
    // A sub-agent has permissions of its own, so starting one is asked about too.
    'devam-ask': added(ofAgent(usual), asking('edit', 'bash', 'task', 'webfetch')),
    'devam-edits': added(ofAgent(usual), asking('bash', 'task')),
    'devam-review': added(
      { '*': 'deny' },
      // A review can do without a file that is singled out for asking, as `.env` is, and so need not wait for anyone.
      changed(['read', 'grep', 'glob', 'list'], (action, pattern) =>
        action === 'ask' && pattern !== '*' ? 'deny' : action,
      ),
      changed(['devam_*'], (action) => (action === 'ask' ? 'allow' : action)),
    ),
  };
  return JSON.stringify({ ...given, agent });
}

/** OpenCode's own, as far as they bear on the tools above. */
const defaults: Permission = {
  '*': 'allow',
  read: { '*.env': 'ask', '*.env.*': 'ask', '*.env.example': 'allow' },
};

/** A tool's rules in all of `layers`, in their order. */
function rulesFor(tool: string, layers: Permission[]): [pattern: string, action: Action][] {
  const fits = (name: string) =>
    new RegExp(
      `^${name
        .replace(/[^\w*?]/g, '\\$&')
        .replaceAll('*', '.*')
        .replaceAll('?', '.')}$`,
    ).test(tool);
  const rules = layers
    .flatMap((layer) => Object.entries(layer))
    .filter(([name]) => fits(name))
    .flatMap(([, rule]) => Object.entries(typeof rule === 'string' ? { '*': rule } : rule));
  return Object.entries(lastWins(rules));
}

/** Of two entries with one key, the later stays, and in its own place. */
function lastWins<Value>(entries: [string, Value][]): Record<string, Value> {
  return Object.fromEntries(
    entries.filter(([key], at) => entries.findLastIndex(([each]) => each === key) === at),
  );
}

/** Opens the task's further directories, less what the person has denied by name. */
function outsideRules(addDirs: string[], layers: Permission[]): Permission {
  if (addDirs.length === 0) return {};
  const own = rulesFor('external_directory', layers);
  const opened = addDirs.map((folder): [string, Action] => [path.join(folder, '*'), 'allow']);
  const denied = own.filter(([pattern, action]) => action === 'deny' && pattern !== '*');
  return { external_directory: lastWins([...own, ...opened, ...denied]) };
}

/** The person's settings come from many files and from plugins, so only OpenCode can say what they are. */
async function resolvedConfig({ command, directory, environment, scratch }: LaunchRequest) {
  const firstOption = command.args.findIndex((word) => word.startsWith('-'));
  const launcher = command.args.filter(
    (word, at) => firstOption < 0 || at < firstOption || word === '--pure',
  );
  // It may exit before a pipe has taken all of a long answer.
  const file = path.join(scratch, 'opencode-config.json');
  const output = fs.openSync(file, 'w', 0o600);
  try {
    const child = spawn(command.file, [...launcher, 'debug', 'config'], {
      cwd: directory,
      env: environment,
      stdio: ['ignore', output, 'ignore'],
      timeout: answerMs,
      killSignal: 'SIGKILL',
      windowsHide: true,
    });
    await once(child, 'exit');
    const text = fs.readFileSync(file, 'utf8');
    return Config.parse(JSON.parse(text.slice(text.search(/^\{/m))));
  } catch {
    // Its output, and a parser's words about that, may hold keys.
    throw new DevamError(
      'launch-failed',
      msg`OpenCode did not say what its settings allow. Run "opencode debug config" in ${directory} to see why.`,
    );
  } finally {
    fs.closeSync(output);
    fs.rmSync(file, { force: true });
  }
}
