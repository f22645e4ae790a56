import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { openSite } from '../support/web/site';
import { median } from './measure';

const pages = 50;
const rounds = 300;

/** From the request that changes a task, with its sync to disk, until the last of 50 pages has been told. */
export default async function () {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  const site = openSite(root);
  const bare = await bareBroadcast();
  try {
    fs.mkdirSync(path.join(root, 'shop'));
    const task = await site.addTask(path.join(root, 'shop'), 'Measure the page');
    const streams = [];
    for (let page = 0; page < pages; page++) {
      streams.push(await site.open('/api/events', { token: await site.pair() }));
      await once(streams.at(-1), 'data');
    }

    const [ours, baseline] = [[], []];
    for (let round = 0; round < rounds; round++) {
      ours.push(await reach(streams, () => site.desk.call('task.rename', { task, title: `Round ${round}` })));
      baseline.push(
        await reach(bare.streams, () => bare.send(`data: {"type":"changed","tasks":[${task}]}\n\n`)),
      );
    }
    for (const stream of streams) stream.destroy();
    return {
      broadcast: { ours: median(ours), baseline: median(baseline), unit: 'ms', target: 5 },
    };
  } finally {
    bare.close();
    await site.close();
    fs.rmSync(root, { recursive: true, force: true });
  }
}

async function reach(streams, change) {
  const told = Promise.all(streams.map((stream) => once(stream, 'data')));
  const start = performance.now();
  await Promise.all([change(), told]);
  return performance.now() - start;
}

/** Node's own HTTP server, writing one string to as many loopback connections. */
async function bareBroadcast() {
  const [responses, streams] = [[], []];
  const server = http.createServer((_request, response) => {
    responses.push(response);
    response.flushHeaders();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  for (let page = 0; page < pages; page++) {
    const [stream] = await once(
      http.get({ host: '127.0.0.1', port: server.address().port, agent: false }),
      'response',
    );
    streams.push(stream);
  }
  return {
    streams,
    send: (text) => responses.forEach((response) => response.write(text)),
    close() {
      for (const stream of streams) stream.destroy();
      server.close();
    },
  };
}
