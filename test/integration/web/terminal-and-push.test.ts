import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { languageHeader, terminalCloseCodes, terminalProtocol } from '../../../src/contract/web-protocol';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';
import { siteOf } from '../../support/web/site';

function openTerminal({ port }, token, task, options = {}) {
  const socket = new WebSocket(
    `ws://127.0.0.1:${port}/api/terminal?task=${task}`,
    [terminalProtocol, token],
    options,
  );
  const terminal = { socket, screen: '', closed: once(socket, 'close').then(([code]) => code) };
  socket.on('open', () => socket.send(JSON.stringify({ columns: 40, rows: 20 })));
  socket.on('message', (data) => (terminal.screen += data));
  return terminal;
}

test('a device has the terminal only while it is granted at the desk', async () => {
  const owner = await openOwner();
  const site = siteOf(owner);
  const token = await site.pair();
  const [{ id }] = await owner.devam('devices');
  owner.model.useTerminal();
  const task = await owner.begin('@SAY Hello.');
  const working = async () => {
    const terminal = openTerminal(site, token, task);
    await until(() => terminal.screen);
    return terminal;
  };

  expect(await openTerminal(site, 'wrong', task).closed).toBe(terminalCloseCodes.unpaired);
  expect(await openTerminal(site, token, task).closed).toBe(terminalCloseCodes.notGranted);
  const ownGrant = await site.request('/api/call/device.terminal', {
    token,
    body: { device: id, allow: true },
  });
  expect(ownGrant.status).toBe(403);

  await owner.devam('devices', 'terminal', id);
  expect((await site.request('/api/device', { token })).json).toMatchObject({ terminal: true, push: false });
  await expect(openTerminal(site, token, task, { origin: 'https://other.example' }).closed).rejects.toThrow(
    '403',
  );
  expect(await openTerminal(site, token, 99).closed).toBe(terminalCloseCodes.notLive);
  const first = await working();
  await owner.settled(task);
  first.socket.send(Buffer.from('typed on the phone\r'));
  await until(() => owner.model.prompts().includes('typed on the phone'));
  await owner.devam('devices', 'terminal', id, '--off');
  expect(await first.closed).toBe(terminalCloseCodes.notGranted);

  await owner.devam('devices', 'terminal', id);
  const second = await working();
  await owner.devam('stop', task);
  expect(await second.closed).toBe(terminalCloseCodes.ended);
  await owner.turn(task, 'once more');
  const third = await working();
  await owner.devam('devices', 'revoke', id);
  expect(await third.closed).toBe(terminalCloseCodes.unpaired);
});

/** A push service on loopback, and the browser's half of the encryption in RFC 8291. */
async function pushService() {
  const [browser, auth] = [createECDH('prime256v1'), randomBytes(16)];
  const p256dh = browser.generateKeys();
  const service = { pushes: [], status: 201, subscription: undefined };
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request);
    const [salt, sender, sealed] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
    const info = Buffer.concat([Buffer.from('WebPush: info\0'), p256dh, sender]);
    const secret = Buffer.from(hkdfSync('sha256', browser.computeSecret(sender), auth, info, 32));
    const derive = (name, length) =>
      Buffer.from(hkdfSync('sha256', secret, salt, `Content-Encoding: ${name}\0`, length));
    const cipher = createDecipheriv('aes-128-gcm', derive('aes128gcm', 16), derive('nonce', 12));
    const plain = Buffer.concat([
      cipher.setAuthTag(sealed.subarray(-16)).update(sealed.subarray(0, -16)),
      cipher.final(),
    ]);
    service.pushes.push({ headers: request.headers, ...JSON.parse(plain.subarray(0, plain.lastIndexOf(2))) });
    response.writeHead(service.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const keys = { p256dh: p256dh.toString('base64url'), auth: auth.toString('base64url') };
  service.subscription = { endpoint: `http://127.0.0.1:${server.address().port}/push`, keys };
  return service;
}

function isSignedBy(pushKey, { authorization }) {
  const [, signed, signature] = /t=(.+)\.([\w-]+), k=/.exec(authorization);
  const point = Buffer.from(pushKey, 'base64url');
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'));
  const key = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } });
  return verify(
    'sha256',
    Buffer.from(signed),
    { key, dsaEncoding: 'ieee-p1363' },
    Buffer.from(signature, 'base64url'),
  );
}

test('a subscribed device is pushed what needs the person, until its push service forgets it', async () => {
  const [owner, service] = [await openOwner(), await pushService()];
  const site = siteOf(owner);
  const token = await site.pair();
  const state = async () => (await site.request('/api/device', { token })).json;
  const subscribe = (subscription) =>
    site.request('/api/push', { token, body: { subscription }, headers: { [languageHeader]: 'en' } });
  const { pushKey } = await state();
  expect((await subscribe({ ...service.subscription, endpoint: 'ftp://127.0.0.1/' })).refusal).toContain(
    'https',
  );
  await subscribe(service.subscription);
  await owner.restart();
  await owner.call('web.status');

  owner.model.when('Clean up', '@ASK rm -r build');
  const task = await owner.begin('Clean up');
  const push = await until(() => service.pushes[0], { describe: () => owner.log });
  expect(push).toMatchObject({ task, title: '#1 Clean up', body: expect.stringContaining('rm -r build') });
  expect([push.headers.urgency, isSignedBy(pushKey, push.headers)]).toEqual(['high', true]);

  service.status = 410;
  await owner.begin('@SAY Finished.');
  await until(async () => !(await state()).push);
});

test('the page names its manifest, whose icons and service worker are served', async () => {
  const site = siteOf(await openOwner());
  await site.invite();
  expect((await site.request('/')).body).toContain('rel="manifest"');
  const { icons, display } = (await site.request('/manifest.webmanifest')).json;
  expect(display).toBe('standalone');
  for (const { src, type } of [...icons, { src: 'service-worker.js', type: 'text/javascript' }])
    expect((await site.request(`/${src}`)).headers['content-type']).toContain(type);
});
