import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as z from 'zod';
import type { AgentOffer } from '../../model/agent';
import type { AgentStart } from '../adapter';
import { optional } from './hooks';

/** It answers within a second, or a few on a busy machine. */
const answerMs = 20_000;

/** The Agent SDK's opening request, which makes no call to the model. */
const request = { type: 'control_request', request_id: 'devam', request: { subtype: 'initialize' } };
const flags = [
  '-p',
  '--verbose',
  '--no-session-persistence',
  '--input-format',
  'stream-json',
  '--output-format',
  'stream-json',
];

/** Built-in commands that open a dialog in the terminal, or change the person's own settings. */
const terminalOnly = new Set(
  'agents auto-mode-setup autocompact color config effort fast focus heapdump mcp model output-style usage workflow-launch-exec'.split(
    ' ',
  ),
);

const text = optional(z.string());
const Answer = z.object({
  models: z.array(
    z.object({
      value: z.string(),
      displayName: z.string(),
      description: text,
      supportedEffortLevels: z.array(z.string()).catch([]),
    }),
  ),
  commands: z.array(
    z.object({
      name: z.string(),
      description: z.string().catch(''),
      argumentHint: text,
      builtin: optional(z.boolean()),
    }),
  ),
});
const Reply = z.object({ response: z.object({ response: Answer }) });

/** Asks Claude Code for its models and for the commands that it can run with no dialog. The person's hooks stay out of it. */
export async function inspectClaude({
  command,
  directory,
  environment,
}: Pick<AgentStart, 'command' | 'directory' | 'environment'>): Promise<AgentOffer> {
  const args = [...command.args, ...flags, '--settings', '{"disableAllHooks":true}', '--strict-mcp-config'];
  const options = {
    cwd: directory,
    env: environment,
    timeout: answerMs,
    maxBuffer: 16 * 1024 * 1024,
    windowsHide: true,
  };
  const running = promisify(execFile)(command.file, args, options);
  running.child.stdin?.on('error', () => undefined).end(`${JSON.stringify(request)}\n`);
  const line = (await running).stdout.split('\n').find((each) => each.includes('"control_response"'));
  const { models, commands } = Reply.parse(JSON.parse(line ?? '')).response.response;
  return {
    models: models.map(({ value, displayName, description, supportedEffortLevels }) => ({
      id: value,
      name: displayName,
      description,
      efforts: supportedEffortLevels,
    })),
    commands: commands
      .filter(({ name, builtin }) => !builtin || !(terminalOnly.has(name) || name.startsWith('_')))
      .map(({ name, description, argumentHint }) => ({
        name,
        description,
        hint: argumentHint || undefined,
      })),
  };
}
