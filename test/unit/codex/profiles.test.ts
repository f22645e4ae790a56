import { expect, test } from 'vitest';
import { profilesWithin } from '../../../src/agents/codex/profiles';

const configured = (mine) => ({ config: { default_permissions: 'mine', permissions: { mine } } });

test('a built-in profile needs no stand-in', () => {
  expect(
    profilesWithin({ config: { default_permissions: ':workspace', permissions: null } }, {}),
  ).toBeUndefined();
});

test('a profile that reads only what it lists is given no more to read, and a review nothing to write', () => {
  const filesystem = { ':minimal': 'read', ':workspace_roots': 'write', '/cache': 'write' };
  const readable = { ':minimal': 'read', '/cache': 'read' };
  expect(profilesWithin(configured({ extends: null, filesystem }), {})).toEqual({
    readOnly: { filesystem: { ...readable, ':workspace_roots': { '.': 'read' } } },
    workspace: { filesystem: { ...readable, ':workspace_roots': { '.': 'write' } } },
  });
});

test("a denial that was kept off the server's command line counts too", () => {
  const more = { 'permissions.mine.filesystem': { '/shop/.env': 'deny' } };
  expect(profilesWithin(configured({ extends: ':workspace' }), more).readOnly).toEqual({
    extends: ':read-only',
    filesystem: { '/shop/.env': 'deny' },
  });
});
