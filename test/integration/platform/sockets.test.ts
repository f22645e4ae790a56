import fc from 'fast-check';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { createRpcPeer } from '../../../src/platform/rpc';
import { connectToSocket, listenOnSocket, newSocketPath } from '../../../src/platform/sockets';
import { scratch } from '../../support/scratch';
import { until } from '../../support/until';

const operations = {
  double: { input: z.object({ n: z.number() }), output: z.number() },
  hang: { input: z.object({}), output: z.void() },
};
const handlers = { double: ({ n }) => n * 2, hang: () => new Promise(() => {}) };

async function doubler() {
  const server = await listenOnSocket({
    math: (socket) => createRpcPeer(socket, { ours: operations, handlers, theirs: {} }),
  });
  onTestFinished(() => server.close());
  const connect = async () =>
    createRpcPeer(await connectToSocket(server.address, 'math'), {
      ours: {},
      handlers: {},
      theirs: operations,
    });
  return { ...server, connect, works: async () => (await (await connect()).call('double', { n: 2 })) === 4 };
}

/** A connection past the handshake, on which the test writes a WebSocket's bytes itself. */
async function upgraded({ socket, token }) {
  const stream = net.connect(socket);
  const headers = ['GET /math HTTP/1.1', 'Host: devam', 'Connection: Upgrade', 'Upgrade: websocket'];
  headers.push('Sec-WebSocket-Version: 13', `Sec-WebSocket-Key: ${'A'.repeat(22)}==`);
  stream.write([...headers, `Authorization: Bearer ${token}`, '', ''].join('\r\n'));
  expect(String((await once(stream, 'data'))[0])).toContain('101');
  return stream.on('error', () => stream.destroy());
}

test('a server accepts only its token and its routes, and leaves no socket', async () => {
  const server = await doubler();
  const { address } = server;
  for (const token of ['', 'wrong', `${address.token}x`]) {
    await expect(connectToSocket({ ...address, token }, 'math')).rejects.toThrow('401');
  }
  await expect(connectToSocket(address, 'math/2')).rejects.toMatchObject({ code: 'version' });
  server.close();
  await expect(connectToSocket(address, 'math')).rejects.toMatchObject({ code: 'unreachable' });
  expect(fs.existsSync(address.socket)).toBe(false);
});

test('a caller leaves a server that cannot prove itself, as one that took over its name cannot', async () => {
  const { address } = await doubler();
  await expect(connectToSocket({ ...address, proof: 'another' }, 'math')).rejects.toMatchObject({
    code: 'unreachable',
  });
});

test('a socket path stays within the 104 bytes of macOS, however long the temporary folder is', () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const base = scratch();
  for (const length of [49, 60, 61, 200]) {
    vi.stubEnv('TMPDIR', path.join(base, 'ç'.repeat(Math.ceil((length - base.length) / 2))));
    expect(Buffer.byteLength(newSocketPath())).toBeLessThan(104);
  }
});

test('a bad request gets an error that names the cause, and a dropped connection fails what waits', async () => {
  const server = await doubler();
  const peer = await server.connect();
  await expect(peer.call('double', { n: 'two' })).rejects.toMatchObject({ code: 'bad-input' });
  await expect(peer.call('constructor', {})).rejects.toMatchObject({ code: 'version' });
  const waiting = peer.call('hang', {});
  server.close();
  await expect(waiting).rejects.toMatchObject({ code: 'unreachable' });
});

test('malformed messages get an error or are ignored, and the connection still answers', async () => {
  const socket = await connectToSocket((await doubler()).address, 'math');
  const answers = [];
  socket.on('message', (data) => answers.push(JSON.parse(data))).resume();
  const method = fc.oneof(
    fc.constantFrom('double', '$/cancelRequest', '$/progress', '$/logTrace'),
    fc.jsonValue(),
  );
  const [id, params, result, error] = Array(4).fill(fc.jsonValue({ maxDepth: 1 }));
  const shape = { jsonrpc: fc.constant('2.0'), method, id, params, result, error };
  const nearMisses = fc.sample(fc.record(shape, { requiredKeys: ['jsonrpc'] }), { seed: 4, numRuns: 500 });

  for (const frame of ['', '{"jsonrpc":', 'null', ...nearMisses.map((each) => JSON.stringify(each))])
    socket.send(frame);
  socket.send(JSON.stringify({ jsonrpc: '2.0', id: 'last', method: 'double', params: { n: 4 } }));
  expect((await until(() => answers.find((answer) => answer.id === 'last'))).result).toBe(8);
  expect(answers.slice(0, 3).map((answer) => answer.error.code)).toEqual([-32700, -32700, -32700]);
});

test.each([
  ['an oversized frame', (stream) => stream.write(Buffer.from([0x81, 0xff, 0, 0, 0, 1, 0, 0, 0, 0]))],
  ['a truncated frame', (stream) => stream.end(Buffer.from([0x81, 0x85, 0, 0, 0, 0, 0x7b]))],
  ['bytes that are no frame', (stream) => stream.write('\xff not a frame')],
])('%s ends its own connection and no other', async (_, write) => {
  const server = await doubler();
  const stream = await upgraded(server.address);
  write(stream);
  await once(stream.resume(), 'close');
  expect(await server.works()).toBe(true);
});
