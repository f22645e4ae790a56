import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { msg } from '../../i18n/phrase';
import type { AgentOffer } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { AgentStart } from '../adapter';
import { forServer, ownArguments } from './arguments';
import { spell } from './options';
import { maybe, readFrame, type Params } from './protocol';
import type { Connection } from './relay';
import { tuiCommands } from './tui-commands';

/** A new version first migrates its databases. */
const inspectMs = 20_000;

/** Codex's other commands open a dialog, or only show something in its terminal. */
const builtIn = [
  { name: 'compact', description: String(msg`Summarise the conversation, to make room in its context`) },
  { name: 'review', description: String(msg`Review the uncommitted changes, or what you describe`) },
  ...tuiCommands,
];

const Skills = z
  .object({
    data: z.array(
      z.object({
        skills: z.array(
          z.object({ name: z.string(), description: z.string(), path: z.string(), enabled: z.boolean() }),
        ),
      }),
    ),
  })
  .transform(({ data }) => data.flatMap(({ skills }) => skills).filter(({ enabled }) => enabled));

const Models = z.object({
  data: z.array(
    z.object({
      model: z.string(),
      displayName: z.string(),
      description: z.string(),
      isDefault: z.boolean(),
      supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })),
    }),
  ),
});

const Config = z.object({ config: z.object({ model: maybe(z.string()) }) });

/** The request that runs a slash command or a skill. */
export async function commandRequest(
  connection: Connection,
  directory: string,
  { name, args }: { name: string; args: string },
): Promise<{ method: string; params: Params }> {
  if (name === 'compact') {
    if (args) throw new DevamError('refused', msg`Codex's /compact takes no instructions.`);
    return { method: 'thread/compact/start', params: {} };
  }
  if (name === 'review') {
    const target = args ? { type: 'custom', instructions: args } : { type: 'uncommittedChanges' };
    return { method: 'review/start', params: { target } };
  }
  const skills = Skills.parse(await connection.call('skills/list', { cwds: [directory], forceReload: true }));
  const skill = skills.find((each) => each.name === name);
  if (!skill) throw new DevamError('refused', msg`Codex has no command or skill /${name} here.`);
  const input = [
    { type: 'text', text: `$${name} ${args}`.trim(), text_elements: [] },
    { type: 'skill', name, path: skill.path },
  ];
  return { method: 'turn/start', params: { input } };
}

/** Asks a server of its own, which opens no conversation. */
export async function inspectCodex(
  place: Pick<AgentStart, 'command' | 'directory' | 'environment'>,
): Promise<AgentOffer> {
  const [listed, skills, configured] = await askServer(place, [
    { method: 'model/list', params: {} },
    { method: 'skills/list', params: { cwds: [place.directory] } },
    { method: 'config/read', params: { cwd: place.directory } },
  ]);
  const { data } = Models.parse(listed);
  const models = data.map(({ model: id, displayName: name, description, supportedReasoningEfforts }) => {
    return { id, name, description, efforts: supportedReasoningEfforts.map((each) => each.reasoningEffort) };
  });
  const usual = Config.parse(configured).config.model ?? data.find(({ isDefault }) => isDefault)?.model;
  // Another provider's model is not in Codex's list.
  const efforts = [...new Set(models.flatMap((model) => model.efforts))];
  const first = models.find(({ id }) => id === usual) ?? (usual && { id: usual, name: usual, efforts });
  return {
    models: first ? [first, ...models.filter((model) => model !== first)] : models,
    commands: [...builtIn, ...Skills.parse(skills).map(({ name, description }) => ({ name, description }))],
  };
}

async function askServer(
  { command, directory: cwd, environment: env }: Pick<AgentStart, 'command' | 'directory' | 'environment'>,
  requests: { method: string; params: Params }[],
): Promise<unknown[]> {
  const { launcher, options } = ownArguments({ command, readOnly: false });
  const args = [...launcher, 'app-server', ...spell(options.filter(forServer))];
  const server = spawn(command.file, args, {
    cwd,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: inspectMs,
    windowsHide: true,
  });
  // Whatever goes wrong ends its output, and is reported below.
  for (const source of [server, server.stdin]) source.on('error', () => undefined);
  const send = (frame: Params) => server.stdin.write(`${JSON.stringify(frame)}\n`);
  send({ id: 'hello', method: 'initialize', params: { clientInfo: { name: 'devam', version: '1' } } });

  const results = new Map<unknown, unknown>();
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, method, result } = readFrame(line) ?? {};
    if (id === 'hello') requests.forEach((request, at) => send({ id: at, ...request }));
    else if (id !== undefined && method === undefined) results.set(id, result);
    if (results.size === requests.length) break;
  }
  server.stdin.end();
  server.kill();
  if (results.size < requests.length)
    throw new DevamError('launch-failed', "Codex's app-server gave no answer.");
  return requests.map((_, at) => results.get(at));
}
