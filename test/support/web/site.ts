import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { tokenHeader } from '../../../src/contract/web-protocol';
import { startWeb } from '../../../src/main/owning/start-web';
import { homeAt, makePrivateDirectory } from '../../../src/platform/paths';
import { connectInProcess } from '../../../src/work/handlers';
import { openWork } from '../../../src/work/open-work';

/** An owner in this process, with the page wired as in the product and a clock that can be moved on. */
export function openSite(root) {
  const home = homeAt(makePrivateDirectory(path.join(root, 'devam')));
  const clock = { aheadMs: 0 };
  const lines = [];
  const work = openWork({
    home,
    dist: path.join(__dirname, '../../../dist'),
    version: '0',
    kind: 'serve',
    log: { info: (line) => lines.push(line), warn: (line) => lines.push(line) },
    now: () => Date.now() + clock.aheadMs,
  });
  const stop = startWeb(work);
  const desk = connectInProcess(work, { channel: 'cli', trusted: true });
  let closing;

  return Object.assign(siteOf(desk), {
    work,
    home,
    clock,
    lines,
    desk,
    close: () => (closing ??= stop().then(() => work.close())),

    /** Registers `folder` with a PATH that holds no agent, and writes down one task in it. */
    async addTask(folder, prompt) {
      await desk.call('project.open', { folder, environment: { PATH: root, HOME: root } });
      const id = Math.random().toString(36).slice(2);
      return (
        await desk.call('task.create', { id, directory: folder, prompt, agent: 'claude', start: false })
      ).task;
    },
  });
}

/** The ways to reach the web page of an owner from `openOwner`. */
export function siteOf(owner) {
  const site = {
    owner,
    port: undefined,

    async invite(input = {}) {
      const pairing = await owner.call('web.pair', input);
      site.port = (await owner.call('web.status', {})).port;
      return pairing;
    },

    /** Pairs a device, and returns its token. */
    async pair(name = 'Phone') {
      const { code } = await site.invite();
      return (await site.request('/api/pair', { body: { code, name } })).json.token;
    },

    /** The response, unread. A `body` that is not a string or bytes is sent as JSON. */
    open(target, { token = undefined, body = undefined, headers = {} } = {}) {
      const request = http.request({
        host: '127.0.0.1',
        port: site.port,
        path: target,
        agent: false,
        method: body === undefined ? 'GET' : 'POST',
        headers: { 'content-type': 'application/json', ...(token && { [tokenHeader]: token }), ...headers },
      });
      request.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
      return new Promise((resolve, reject) => request.on('response', resolve).on('error', reject));
    },

    async request(target, options = {}) {
      const response = await site.open(target, options);
      const body = await text(response);
      const json = response.headers['content-type']?.includes('json') ? JSON.parse(body) : undefined;
      return {
        status: response.statusCode,
        headers: response.headers,
        body,
        json,
        refusal: json?.error?.message,
      };
    },
  };
  return site;
}
