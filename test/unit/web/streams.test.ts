import { once } from 'node:events';
import http from 'node:http';
import { setImmediate as yieldToSockets } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { EventStreams } from '../../../src/channels/web/event-streams';
import { Listeners } from '../../../src/platform/listeners';
import { until } from '../../support/until';

/** Real sockets into `Streams`, all of one device. `sent` holds the server's end of each. */
async function serveStreams() {
  const [streams, events, sent] = [new EventStreams(), new Listeners(), []];
  const visits = { closed: 0 };
  const server = http.createServer((_request, response) => {
    sent.push(response);
    streams.add('phone', response, { onEvent: events.add, close: () => visits.closed++ });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const connect = async () => {
    const [page] = await once(
      http.get({ host: '127.0.0.1', port: server.address().port, agent: false }),
      'response',
    );
    return page.on('error', () => undefined);
  };
  return { events, sent, visits, connect };
}

test('a page that stops reading costs one buffer, and is told to read everything when it wakes', async () => {
  const { events, sent, connect } = await serveStreams();
  const page = await connect();
  const event = { type: 'changed', tasks: Array.from({ length: 2000 }, (_, at) => 1000 + at) };
  let mostHeld = 0;
  // 40 MB, which is several times what the operating system holds for a socket.
  for (let count = 0; count < 4000; count++) {
    events.emit(event);
    mostHeld = Math.max(mostHeld, sent[0].writableLength);
    await yieldToSockets();
  }
  expect(sent[0].writableNeedDrain).toBe(true);
  expect(mostHeld).toBeLessThan(100_000);

  let tail = '';
  page.on('data', (data) => (tail = (tail + data).slice(-100)));
  await until(() => tail.endsWith(']}\n\ndata: {"type":"changed"}\n\n'));
});

test("a device's oldest stream makes way for its seventeenth", async () => {
  const { sent, visits, connect } = await serveStreams();
  for (let count = 0; count < 17; count++) await connect();
  await until(() => visits.closed === 1);
  expect(sent.map(({ destroyed }) => destroyed)).toEqual([true, ...Array(16).fill(false)]);
});
