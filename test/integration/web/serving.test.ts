import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../support/scratch';
import { until } from '../../support/until';
import { openSite } from '../../support/web/site';

function own(root) {
  const site = openSite(root);
  onTestFinished(site.close);
  return site;
}

async function occupy(port) {
  const server = net.createServer().listen(port, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server;
}

test('the page is off until turned on, and the next owner serves the same port and devices', async () => {
  const root = scratch();
  const first = own(root);
  expect(await first.desk.call('web.status', {})).toMatchObject({ on: false, host: '127.0.0.1', port: 0 });
  const token = await first.pair();
  await first.close();

  const next = Object.assign(own(root), { port: first.port });
  expect((await next.desk.call('web.status', {})).address).toBe(`http://127.0.0.1:${first.port}/`);
  expect((await next.request('/api/call/overview', { token, body: {} })).status).toBe(200);

  await next.desk.call('web.configure', { on: false });
  await occupy(first.port);
  expect(await next.desk.call('web.status', {})).toMatchObject({ on: false, port: first.port });
});

test('a port that is taken is reported, and is never swapped for another', async () => {
  const root = scratch();
  const first = own(root);
  await first.invite();
  const other = await occupy(0);
  const move = first.desk.call('web.configure', { port: other.address().port });
  await expect(move).rejects.toThrow('another program is using that port');
  expect((await first.request('/')).status).toBe(200);
  await first.close();

  const squatter = await occupy(first.port);
  const next = own(root);
  const status = () => next.desk.call('web.status', {});
  expect(await status()).toMatchObject({
    port: first.port,
    problem: expect.stringContaining('another program'),
  });
  squatter.close();
  await until(async () => (await status()).address === `http://127.0.0.1:${first.port}/`);
});

test('a wider host and an unencrypted address come with warnings, and nonsense is refused', async () => {
  const { desk } = own(scratch());
  const configure = (change) => desk.call('web.configure', change);
  const { warnings } = await configure({ host: '0.0.0.0', publicAddresses: ['http://laptop.example.test'] });
  expect(warnings).toEqual([
    expect.stringContaining('beyond this machine, without encryption'),
    expect.stringContaining('http://laptop.example.test/ is not encrypted'),
  ]);
  await expect(configure({ host: 'everywhere' })).rejects.toThrow('must be an IP address');
  await expect(configure({ publicAddresses: ['javascript:1'] })).rejects.toThrow('http or https');
  await expect(configure({ publicAddresses: ['https://me:pw@example.test'] })).rejects.toThrow('password');
});

test('unreadable settings cost the page alone, and are not replaced', async () => {
  const root = scratch();
  const file = path.join(root, 'devam', 'web.json');
  fs.mkdirSync(path.dirname(file));
  fs.writeFileSync(file, '{');
  const { desk } = own(root);
  await expect(desk.call('web.pair', {})).rejects.toMatchObject({ code: 'store-damaged' });
  expect((await desk.call('overview', {})).projects).toEqual([]);
  expect(fs.readFileSync(file, 'utf8')).toBe('{');
});
