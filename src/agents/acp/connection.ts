import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import * as acp from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { joined, msg, type Text } from '../../i18n/phrase';
import { DevamError, messageOf } from '../../model/errors';
import { oneLine, visible } from '../../model/text';
import type { Failure } from '../../model/turn';
import { withTimeout, type Clock } from '../../platform/clock';
import type { Place } from '../definition';
import type { AcpAgent, LaunchRequest } from './definition';

/** For anything but a prompt. A first start on a busy machine takes a quarter of this. */
const answerMs = 45_000;
/** Time for the last output of an agent that has exited, and for the exit of one whose output has ended. */
const lastOutputMs = 1000;
const lastWordsLength = 600;

const knownMethods = new Set(['session/update', 'session/request_permission', '$/cancel_request']);
const knownUpdates =
  /^((user|agent)_(message|thought)_chunk|tool_call|plan|notice|compaction_summary_chunk|(tool_call|available_commands|current_mode|config_option|session_info|usage|compaction)_update)$/;

export interface Client {
  clock: Clock;
  onSpawn(pid: number): void;
  onUpdate(notification: acp.SessionNotification): void;
  onPermission(
    request: acp.RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<acp.RequestPermissionResponse>;
  /** The agent sent something that was passed over. */
  onFault(fault: Text): void;
}

export type Connection = Awaited<ReturnType<typeof connect>>;

/** Starts an agent. The caller ends its processes. Devam offers it no files and no terminals: it uses its own tools. */
export async function connect(agent: AcpAgent, start: Place & LaunchRequest, client: Client) {
  const { name } = agent;
  const { args, environment } = await agent.launch(start);
  const child = spawn(start.command.file, [...start.command.args, ...args], {
    cwd: start.directory,
    env: { ...start.environment, ...environment },
    windowsHide: true,
  });
  if (child.pid !== undefined) client.onSpawn(child.pid);
  await once(child, 'spawn');
  // A write to an agent that has exited fails, and `ended` reports the exit.
  child.stdin.on('error', () => undefined);

  let lastWords = '';
  const remember = (text: string) => (lastWords = (lastWords + text).slice(-lastWordsLength));
  child.stderr.setEncoding('utf8').on('data', remember);

  const readable = new ReadableStream<acp.AnyMessage>({
    start: (stream) =>
      void (async () => {
        for await (const line of linesOf(child.stdout)) {
          const { noise, message } = splitLine(line);
          if (noise) {
            remember(`${noise}\n`);
            client.onFault(msg`${name} printed something that is not a message: ${oneLine(noise, 200)}`);
          }
          const unknown = message && unknownIn(message);
          if (unknown && !unknown.startsWith('_') && !agent.optionalMethods?.test(unknown))
            client.onFault(msg`${name} sent a message that Devam does not know: ${oneLine(unknown)}`);
          if (message) stream.enqueue(message);
        }
        stream.close();
      })().catch((error: unknown) => {
        remember(`${messageOf(error)}\n`);
        stream.error(error);
      }),
  });
  const writable = new WritableStream<acp.AnyMessage>({
    write: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
  });
  const connection = acp
    .client({ name: 'devam' })
    .onNotification('session/update', ({ params }) => client.onUpdate(params))
    .onRequest('session/request_permission', ({ params, signal }) => client.onPermission(params, signal))
    .connect({ readable, writable });

  const exited = new Promise((resolve) => child.once('exit', resolve));
  const closed = new Promise((resolve) => child.once('close', resolve));
  /** Resolves once the agent can say no more, with the cause for a person. */
  const ended = Promise.race([exited, connection.closed]).then(async () => {
    await withTimeout(lastOutputMs, Promise.all([closed, connection.closed]));
    connection.close();
    const how = child.exitCode ?? child.signalCode;
    const cause = how === null ? msg`${name} stopped speaking the protocol.` : msg`${name} exited (${how}).`;
    return { exitCode: child.exitCode ?? undefined, detail: withLastWords(cause) };
  });

  function withLastWords(cause: Text): Text {
    const words = visible(stripVTControlCharacters(lastWords).replaceAll('\r', '')).trim();
    return joined([cause, words !== '' && msg`Its last words: ${words}`]);
  }

  /** Rejects with the agent's `RequestError`, or with a `DevamError` if it exits or does not answer in time. */
  async function request(method: string, params: unknown, { patient = false } = {}): Promise<unknown> {
    let cancelTimer: (() => void) | undefined;
    const timeUp = new Promise<never>((_resolve, reject) => {
      const silent = () => msg`${name} did not answer "${method}" in ${answerMs / 1000} seconds.`;
      if (!patient)
        cancelTimer = client.clock.after(answerMs, () =>
          reject(new DevamError('unreachable', withLastWords(silent()))),
        );
    });
    try {
      return await Promise.race([connection.agent.request(method, params), timeUp]);
    } catch (error) {
      if (error instanceof acp.RequestError || error instanceof DevamError) throw error;
      throw new DevamError('unreachable', (await ended).detail);
    } finally {
      cancelTimer?.();
    }
  }

  return {
    ended,
    request,
    cancel: (sessionId: string) =>
      void connection.agent.notify('session/cancel', { sessionId }).catch(() => undefined),
    close: () => connection.close(),
    async initialize(): Promise<Partial<acp.InitializeResponse>> {
      const answer = (await request('initialize', {
        protocolVersion: acp.PROTOCOL_VERSION,
        clientCapabilities: { auth: { terminal: true }, session: { compaction: {}, notices: {} } },
      } satisfies acp.InitializeRequest)) as Partial<acp.InitializeResponse> | null;
      if (answer?.protocolVersion === acp.PROTOCOL_VERSION) return answer;
      const theirs = oneLine(String(answer?.protocolVersion));
      throw new DevamError(
        'version',
        msg`${name} speaks version ${theirs} of the Agent Client Protocol, and Devam version ${acp.PROTOCOL_VERSION}.`,
      );
    },
  };
}

/** Not `readline`, which would hold a line of any length. */
async function* linesOf(output: Readable): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of output.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = rest + (lines[0] ?? '');
    rest = lines.pop() ?? '';
    yield* lines;
    if (rest.length > acp.DEFAULT_MAX_MESSAGE_BYTES) throw new Error('One message was too long to read.');
  }
  yield rest;
}

/** Noise with no line break of its own, such as a spinner's, ends up in front of the next message. */
function splitLine(line: string): { noise: string; message?: acp.AnyMessage } {
  for (const at of new Set([line.indexOf('{'), line.indexOf('{"jsonrpc"')])) {
    const json = at < 0 ? undefined : readJson(line.slice(at));
    if (Envelope.safeParse(json).success)
      return { noise: line.slice(0, at).trim(), message: json as acp.AnyMessage };
  }
  return { noise: line.trim() };
}

/** The name of a method or an update that Devam did not offer to take. The SDK refuses it, or passes over it. */
function unknownIn(message: acp.AnyMessage): string | undefined {
  if (!('method' in message)) return undefined;
  if (!knownMethods.has(message.method)) return message.method;
  if (message.method !== 'session/update') return undefined;
  const kind = Update.safeParse(message.params).data?.update.sessionUpdate ?? message.method;
  return knownUpdates.test(kind) ? undefined : kind;
}

const Update = z.object({ update: z.object({ sessionUpdate: z.string() }) });
const Envelope = z.object({ jsonrpc: z.literal('2.0'), method: z.string().optional() });

function readJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const authRequired = -32000;
const Details = z.object({ details: z.string() });
const ProviderError = z.object({ error: z.object({ message: z.string() }) });

/** The protocol has a code only for a missing log-in. Agents pass the rest on as an HTTP status, or in words. */
export function failureOf(error: acp.RequestError): Failure {
  const words = Details.safeParse(error.data).data?.details ?? error.message.replace(/^Internal error: /, '');
  const body = ProviderError.safeParse(readJson(words.slice(words.indexOf('{')))).data;
  const message = (body?.error.message ?? words).slice(0, 2000);
  const status = /^\d{3}\b/.exec(words)?.[0] ?? String(error.code);
  if (status === '429' || /rate.?limit|usage limit|quota (is |was )?(exceeded|exhausted)/i.test(message))
    return { kind: 'usage-limit', message };
  const isAuth =
    status === '401' ||
    error.code === authRequired ||
    /unauthori[sz]ed|authenticat|\bapi.?key\b|(log|sign) ?in again/i.test(message);
  return { kind: isAuth ? 'log-in' : 'other', message };
}
