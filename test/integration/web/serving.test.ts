import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';
import { siteOf } from '../../support/web/site';

async function occupy(port) {
  const server = net.createServer().listen(port, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server;
}

test('the page is off until turned on, and the next owner serves the same port and devices', async () => {
  const site = siteOf(await openOwner());
  const { owner } = site;
  expect(await owner.call('web.status')).toMatchObject({ on: false, host: '127.0.0.1', port: 0 });
  const token = await site.pair();
  await owner.restart();

  expect((await owner.call('web.status')).address).toBe(`http://127.0.0.1:${site.port}/`);
  expect((await site.request('/api/call/overview', { token, body: {} })).status).toBe(200);

  await owner.call('web.configure', { on: false });
  await occupy(site.port);
  expect(await owner.call('web.status')).toMatchObject({ on: false, port: site.port });
});

test('a port that is taken is reported, and is never swapped for another', async () => {
  const site = siteOf(await openOwner());
  const { owner } = site;
  await site.invite();
  const other = await occupy(0);
  const move = owner.call('web.configure', { port: other.address().port });
  await expect(move).rejects.toThrow('Another program is using that port');
  expect((await site.request('/')).status).toBe(200);
  await owner.stop();

  const squatter = await occupy(site.port);
  await owner.start();
  const status = () => owner.call('web.status');
  expect(await status()).toMatchObject({
    port: site.port,
    problem: expect.stringContaining('Another program'),
  });
  await once(squatter.close(), 'close');
  owner.clock.advance(2000);
  await until(async () => (await status()).address === `http://127.0.0.1:${site.port}/`);
});

test('a wider host and an unencrypted address come with warnings, and nonsense is refused', async () => {
  const owner = await openOwner();
  const configure = (change) => owner.call('web.configure', change);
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
  const owner = await openOwner({ registered: false });
  const file = path.join(owner.home.root, 'web.json');
  fs.writeFileSync(file, '{');
  await owner.restart();
  await expect(owner.call('web.pair')).rejects.toMatchObject({ code: 'store-damaged' });
  expect((await owner.call('overview')).projects).toEqual([]);
  expect(fs.readFileSync(file, 'utf8')).toBe('{');
});
