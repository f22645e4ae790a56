import { once } from 'node:events';
import http from 'node:http';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';

/** A reverse proxy on loopback, as a tunnel is one: it serves `port` under a prefix, rewrites Host, and can fail. */
export async function openTunnel(port) {
  const prefix = '/laptop/devam';
  const server = http.createServer((request, response) => {
    const badGateway = () =>
      response.headersSent ? response.destroy() : response.writeHead(502).end('<h1>502</h1>');
    if (tunnel.down || !request.url.startsWith(`${prefix}/`)) return badGateway();
    const { method, url } = request;
    if (tunnel.failsCalls && url.includes('/api/call/')) return badGateway();
    const headers = { ...request.headers, host: `127.0.0.1:${port}` };
    const onward = http.request({
      host: '127.0.0.1',
      port,
      path: url.slice(prefix.length),
      method,
      headers,
      agent: false,
    });
    onward.on('error', badGateway).on('response', (answer) => {
      if (tunnel.losesAnswerTo && url.endsWith(tunnel.losesAnswerTo))
        return answer.resume().on('end', badGateway);
      pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => undefined);
    });
    request.pipe(onward);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const tunnel = {
    url: `http://127.0.0.1:${server.address().port}${prefix}/`,
    down: false,
    /** Calls of this operation arrive, and their answers do not come back. */
    losesAnswerTo: undefined,
    /** No call arrives, though the event stream stays up. */
    failsCalls: false,
    cut() {
      tunnel.down = true;
      server.closeAllConnections();
    },
  };
  return tunnel;
}
