import { expect, test, vi } from 'vitest';
import { probeEnvironment } from '../../../src/editor/connection/probe-environment';
import { TerminalEnvironments } from '../../../src/editor/connection/terminal-environments';

// A real editor cannot be made to start slowly at will.
vi.mock('../../../src/editor/connection/probe-environment', () => ({ probeEnvironment: vi.fn() }));
vi.mock('../../../src/editor/connection/terminal-environment', () => ({ terminalEnvironment: () => ({}) }));

const folder = { uri: { fsPath: '/shop' } };
const whole = { PATH: '/bin', GIT_ASKPASS: 'askpass.sh' };

test.each([
  ['got no answer', undefined, whole],
  ["came before Git's variables", { PATH: '/bin' }, whole],
  ['is the only one that was answered', whole, undefined],
])('agents get the whole environment when the reading at start-up %s', async (_, atStartUp, later) => {
  vi.mocked(probeEnvironment).mockReset().mockResolvedValueOnce(atStartUp).mockResolvedValueOnce(later);
  const environments = new TerminalEnvironments('environment.js', { warn: vi.fn() }, vi.fn());

  for (const ahead of [true, true, false, true, false]) await environments.read(folder, { ahead });

  expect(environments.of(folder)).toMatchObject(whole);
  expect(probeEnvironment).toHaveBeenCalledTimes(2);
});
