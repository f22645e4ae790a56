import http from 'node:http';
import { text } from 'node:stream/consumers';
import { tokenHeader } from '../../../src/contract/web-protocol';
import { openOwner } from '../owner';

/** An owner in this process, and the ways to reach its web page. */
export async function openSite(options = {}) {
  const owner = await openOwner(options);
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
