import { expect, test, vi } from 'vitest';
import { withGitHub } from '../../../src/editor/connection/github-log-in';
import { DevamError } from '../../../src/model/errors';

// The editor's own log-in would open GitHub's real site.
const { getSession } = vi.hoisted(() => ({ getSession: vi.fn() }));
vi.mock('vscode', () => ({
  env: { language: 'en' },
  authentication: { getSession },
  workspace: { isTrusted: true, getConfiguration: () => ({ get: () => 'https://git.acme.test/' }) },
}));

/** Makes a request that only the token `good` satisfies. Returns how the editor was asked, and what the owner was given. */
async function request(host, { held = undefined, signsInAs = undefined, ownerHas = undefined }) {
  const asked = [];
  const given = [];
  getSession.mockImplementation((provider, _scopes, options) => {
    asked.push(`${provider} ${Object.keys(options)}`);
    if (options.silent) return Promise.resolve(held && { accessToken: held });
    return signsInAs ? Promise.resolve({ accessToken: signsInAs }) : Promise.reject(new Error('Cancelled'));
  });
  const call = (name, input) => Promise.resolve(name === 'forge.host' ? host : void given.push(input));
  const parts = { devam: { call }, windowState: { get: () => [], set: () => undefined } };
  const outcome = await withGitHub(parts, { directory: '/shop' }, () =>
    (given.at(-1)?.token ?? ownerHas) === 'good'
      ? Promise.resolve('done')
      : Promise.reject(new DevamError('log-in', 'No log-in.')),
  ).catch((error) => error.code);
  return { outcome, asked, given };
}

test('nobody is asked to sign in while the owner has a token that works, and that token stays', async () => {
  expect(await request('github.com', { ownerHas: 'good' })).toEqual({
    outcome: 'done',
    asked: ['github silent'],
    given: [],
  });
});

test('the person signs in when there is no session, and again when it has expired', async () => {
  expect(await request('github.com', { signsInAs: 'good' })).toEqual({
    outcome: 'done',
    asked: ['github silent', 'github createIfNone'],
    given: [{ host: 'github.com', token: 'good' }],
  });
  expect(await request('git.acme.test', { held: 'expired', signsInAs: 'good' })).toMatchObject({
    outcome: 'done',
    asked: ['github-enterprise silent', 'github-enterprise forceNewSession'],
  });
});

test('a session that has gone is taken from the owner, and declining to sign in leaves the owner’s advice', async () => {
  await request('github.com', { held: 'good' });
  expect(await request('github.com', {})).toMatchObject({
    outcome: 'log-in',
    given: [{ host: 'github.com', token: undefined }],
  });
});

test('no token of the editor goes to another host', async () => {
  expect(await request('github.com.evil.test', { held: 'good' })).toEqual({
    outcome: 'log-in',
    asked: [],
    given: [],
  });
});
