import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { anthropic } from './anthropic';
import { gemini } from './gemini';
import { openai } from './openai';
import { directivesOf } from './script';

const done = { verb: 'SAY', text: 'Done.' };

const serverSent = (event) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;

/** A model on loopback that does what prompts tell it to (see `script.ts`), for the real agent CLIs to talk to. */
export async function startModel({ title = 'Scripted title' } = {}) {
  const requests = [];
  const strays = [];
  const scripts = [];
  const released = new Set();
  const releases = new EventEmitter().setMaxListeners(0);

  async function nextDirective({ prompt, results }) {
    const script = scripts.findLast(({ words }) => prompt.includes(words))?.script ?? prompt;
    let replies = 0;
    let tokens;
    for (const directive of directivesOf(script)) {
      if (directive.verb === 'BIG') tokens = replies === results.length ? Number(directive.name) : undefined;
      else if (directive.verb !== 'HOLD' && replies++ === results.length) return { ...directive, tokens };
      if (directive.verb === 'HOLD' && !released.has(directive.name)) await once(releases, directive.name);
    }
    return done;
  }

  async function answer(request, response) {
    const send = (status, value) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const path = new URL(request.url, 'http://model').pathname;
    const raw = await buffer(request);
    if (path.endsWith('/count_tokens')) return send(200, { input_tokens: 100 });
    const api = [...anthropic, openai, gemini].find(({ handles }) => handles(path));
    if (!api || request.method !== 'POST') return send(404, { error: { message: 'Not scripted.' } });

    const body = JSON.parse(request.headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw);
    const { aside, ...reading } = api.read(body, path);
    if (!aside) requests.push({ agent: api.agent, ...reading, body, whole: JSON.stringify(body) });
    const directive = aside ? { verb: 'SAY', text: JSON.stringify({ title }) } : await nextDirective(reading);
    if (directive.verb === 'FAIL') {
      const error = {
        type: 'invalid_request_error',
        code: Number(directive.name),
        message: directive.rest || 'Scripted failure.',
      };
      response.setHeader('x-should-retry', 'false');
      for (const header of Object.entries(api.failureHeaders?.(directive) ?? {}))
        response.setHeader(...header);
      return send(Number(directive.name), { type: 'error', error });
    }
    const { json, events } = api.reply(directive, body, path);
    if (json) return send(200, json);
    response.writeHead(200, { 'content-type': 'text/event-stream', ...api.headers });
    response.end(events.map(serverSent).join(''));
  }

  const server = http.createServer((request, response) => {
    answer(request, response).catch((error) => response.destroy(error));
  });
  server.on('connect', (request, socket) => {
    strays.push(request.url);
    socket.on('error', () => socket.destroy()).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** What the agents asked, title requests aside: `{agent, prompt, results, tools, body, whole}`. */
    requests,
    /** The hosts that an agent tried to reach through this server as its proxy. Each was refused. */
    strays,
    /** Each prompt once, in order of arrival. */
    prompts: () => requests.filter(({ results }) => results.length === 0).map(({ prompt }) => prompt),
    /** Follows `script` for prompts that contain `words`, so that a prompt can be plain language. The latest wins. */
    when: (words, script) => void scripts.push({ words, script }),
    release(name) {
      released.add(name);
      releases.emit(name);
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
