import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { operations } from '../../../src/contract/operations/all';
import { webOperations } from '../../../src/contract/operations/web';
import { connectInProcess } from '../../../src/work/handlers';
import { openOwner } from '../../support/owner';
import { scratch } from '../../support/scratch';
import { until } from '../../support/until';
import { siteOf } from '../../support/web/site';

const pageOperations = Object.keys(operations).filter((name) => operations[name].access.includes('remote'));

async function pairedSite() {
  const site = siteOf(await openOwner());
  const { repo } = site.owner;
  const task = await site.owner.begin('the secret plan', { start: false });
  const token = await site.pair();
  const record = () => site.owner.call('task.list', { part: 'all' });
  const before = await record();
  /** Asks for the task to be marked done, in whatever wrong way `options` says. */
  const finish = (options = {}) =>
    site.request('/api/call/task.status', { token, body: { task, status: 'done' }, ...options });
  const expectNoChange = async () => expect(await record()).toEqual(before);
  return { site, repo, task, token, finish, expectNoChange };
}

const refused = (status, words) => ({ status, refusal: expect.stringContaining(words) });

test('an unpaired caller gets the page, under a strict policy, and nothing of the record', async () => {
  const { site, finish, expectNoChange } = await pairedSite();
  for (const token of [undefined, 'made-up']) {
    expect(await site.request('/api/events', { token })).toMatchObject(refused(401, 'not paired'));
    expect(await finish({ token })).toMatchObject(refused(401, 'not paired'));
    for (const name of pageOperations)
      expect((await site.request(`/api/call/${name}`, { token, body: {} })).status).toBe(401);
  }
  for (const target of ['/../devices.json', '/cli.js', '/constructor', '/api/call/overview'])
    expect(await site.request(target)).toMatchObject(refused(404, 'nothing at this address'));

  const page = await site.request('/');
  expect(page.body).toContain('src="web.js"');
  expect(page.headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(page.headers['cache-control']).toBe('no-store');
  await expectNoChange();
});

test('a code pairs once, for five minutes, and only its latest making counts', async () => {
  const { site, token } = await pairedSite();
  const pair = (code) => site.request('/api/pair', { body: { code, name: 'Phone' } });
  const wrong = refused(403, 'wrong, used or expired');

  const replaced = await site.invite();
  const { code, url } = await site.invite();
  expect(new URL(url).hash).toBe(`#pair=${code}`);
  expect(await pair(replaced.code)).toMatchObject(wrong);
  const race = await Promise.all([pair(code.toLowerCase().replaceAll('-', ' ')), pair(code)]);
  expect(race.map(({ status }) => status).sort()).toEqual([200, 403]);
  expect(await pair(code)).toMatchObject(wrong);

  const stale = await site.invite();
  site.owner.clock.advance(5 * 60_000);
  expect(await pair(stale.code)).toMatchObject(wrong);

  expect((await site.owner.call('device.list', {})).map(({ name }) => name)).toEqual(['Phone', 'Phone (2)']);
  const written = fs.readFileSync(path.join(site.owner.home.root, 'devices.json'), 'utf8') + site.owner.log;
  for (const secret of [token, code]) expect(written).not.toContain(secret);
});

test('after ten wrong codes even the right one waits a minute', async () => {
  const { site } = await pairedSite();
  const { code } = await site.invite();
  const pair = (code) => site.request('/api/pair', { body: { code, name: 'Tablet' } });
  for (let miss = 0; miss < 10; miss++) expect((await pair(`miss ${miss}`)).status).toBe(403);
  expect(await pair(code)).toMatchObject(refused(429, 'Try again in a minute'));
  site.owner.clock.advance(60_000);
  expect((await pair(code)).status).toBe(200);
});

test("revoking cuts that device's stream and its token, and no other's", async () => {
  const { site, task, token, finish, expectNoChange } = await pairedSite();
  const listen = async (token) => {
    const stream = { text: '', response: await site.open('/api/events', { token }) };
    stream.response.on('data', (data) => (stream.text += data)).on('error', () => undefined);
    return stream;
  };
  const [lost, kept] = [await listen(token), await listen(await site.pair('Tablet'))];

  const [phone] = await site.owner.call('device.list', {});
  await site.owner.call('device.revoke', { device: phone.id });
  await until(() => lost.response.destroyed);
  expect(await finish()).toMatchObject(refused(401, 'revoked'));
  await expectNoChange();

  await site.owner.call('task.rename', { task, title: 'Renamed' });
  await until(() => kept.text.includes(`"tasks":[${task}]`));
  await expect(site.owner.call('device.revoke', { device: phone.id })).rejects.toThrow('There is no device');
});

test('a device that has not called for 30 days is told that its pairing has expired', async () => {
  const { site, token, finish, expectNoChange } = await pairedSite();
  const used = await site.pair('Tablet');
  const look = (token) => site.request('/api/call/overview', { token, body: {} });
  const dayMs = 24 * 3600_000;
  site.owner.clock.advance(29 * dayMs);
  expect((await look(used)).status).toBe(200);
  site.owner.clock.advance(2 * dayMs);
  await site.owner.restart();

  expect((await site.owner.call('device.list')).map(({ name }) => name)).toEqual(['Tablet']);
  await site.owner.call('web.status');
  expect((await look(used)).status).toBe(200);
  expect(await site.request('/api/events', { token })).toMatchObject(refused(401, 'not used for 30 days'));
  expect(await finish()).toMatchObject({ status: 401, json: { error: { expired: true } } });
  await expectNoChange();
});

test('another site or host name is refused even with a token, until it is a public address', async () => {
  const { site, finish, expectNoChange } = await pairedSite();
  const tunnel = { host: 'laptop.example.test', origin: 'https://laptop.example.test' };
  for (const origin of [tunnel.origin, 'null', `http://127.0.0.1:${site.port + 1}`])
    expect(await finish({ headers: { origin } })).toMatchObject(refused(403, `pages of ${origin}`));
  for (const host of [tunnel.host, 'localhost.example.test'])
    expect(await finish({ headers: { host, 'x-forwarded-host': 'localhost' } })).toMatchObject(
      refused(403, host),
    );

  const { url, warnings } = await site.invite({ publicAddress: `${tunnel.origin}/devam` });
  expect([url.split('#')[0], warnings]).toEqual([`${tunnel.origin}/devam/`, []]);
  expect((await finish({ headers: { ...tunnel, origin: `http://${tunnel.host}` } })).status).toBe(403);
  await expectNoChange();

  expect((await site.request('/devam/', { headers: tunnel })).status).toBe(200);
  expect((await finish({ headers: tunnel })).status).toBe(200);
});

test('oversized and malformed requests say what is wrong', async () => {
  const { site, task, finish, expectNoChange } = await pairedSite();
  const padded = { task, status: 'done', padding: 'x'.repeat(2 * 1024 * 1024) };
  const keep = { connection: 'keep-alive' };
  expect(await finish({ body: padded, headers: keep })).toMatchObject(refused(413, '2048 KiB'));
  const chunked = { ...keep, 'transfer-encoding': 'chunked' };
  expect(await finish({ body: padded, headers: chunked })).toMatchObject(refused(413, '2048 KiB'));
  expect(await site.request('/api/pair', { body: 'x'.repeat(1025) })).toMatchObject(refused(413, '1 KiB'));

  for (const body of ['{"task":', '', Buffer.from([0x22, 0xff, 0x22])])
    expect(await finish({ body })).toMatchObject(refused(400, 'not JSON'));
  expect(await finish({ body: { task: -1, status: 'done' } })).toMatchObject(refused(400, 'task'));
  expect(await finish({ headers: { host: 'a b' } })).toMatchObject(refused(400, 'Host header'));
  expect(await finish({ body: 'null' })).toMatchObject(refused(400, 'not valid'));
  expect(await finish({ headers: { 'content-type': 'text/plain' } })).toMatchObject(refused(415, 'json'));
  expect(await site.request('/api/pair', { body: { code: 1 } })).toMatchObject(refused(400, 'code'));
  await expectNoChange();
});

test('a device is kept to its operations, to registered folders and away from the shell', async () => {
  const { site, repo, task, token, expectNoChange } = await pairedSite();
  const call = (name, body) => site.request(`/api/call/${name}`, { token, body });
  const barred = Object.keys(operations).filter((name) => !pageOperations.some((each) => each === name));
  expect(barred).toEqual(expect.arrayContaining(['run.terminal', 'project.open', 'task.delete', 'web.pair']));
  for (const name of [...barred, '__proto__'])
    expect(await call(name, { task })).toMatchObject(refused(403, 'cannot be done from the web page'));

  for (const directory of [scratch(), path.join(repo, '.git'), `${repo}/..`]) {
    const input = { id: 'a', directory, prompt: 'hi', intent: { action: 'new', instruction: 'hi' } };
    for (const name of ['task.create', 'words.act', 'agent.list'])
      expect(await call(name, input)).toMatchObject(refused(403, "one of Devam's projects"));
  }
  const shell = { id: 'b', directory: repo, agent: 'shell', prompt: 'touch x' };
  expect(await call('task.create', shell)).toMatchObject(refused(403, 'could run as a command'));
  await expectNoChange();
});

test('a run, an MCP client and a remote channel cannot manage the page or its devices', async () => {
  const { site } = await pairedSite();
  const [{ id }] = await site.owner.call('device.list', {});
  for (const caller of [
    { channel: 'cli', insideRun: true },
    { channel: 'mcp' },
    { channel: 'web' },
    { channel: 'telegram' },
  ]) {
    for (const name of Object.keys(webOperations)) {
      const answer = connectInProcess(site.owner.work, { trusted: true, ...caller }).call(name, {
        on: false,
        allow: true,
        device: id,
      });
      await expect(answer).rejects.toMatchObject({ code: 'refused' });
    }
  }
  expect(await site.owner.call('web.status', {})).toMatchObject({ on: true });
  expect(await site.owner.call('device.list', {})).toHaveLength(1);
});
