import { expect, test } from 'vitest';
import { plainArguments, shareArguments } from '../../../src/agents/codex/command-lines';
import { scratch, writeFiles } from '../../support/scratch';

const start = (args, more = {}) => ({
  command: { file: 'codex', args },
  directory: '/shop',
  environment: {},
  ...more,
});

function withProfile(toml) {
  const CODEX_HOME = scratch();
  writeFiles(CODEX_HOME, { 'mine.config.toml': toml });
  return start(['-p', 'mine'], { environment: { CODEX_HOME } });
}

test.each([
  '-s danger-full-access',
  '-sdanger-full-access',
  '-s=danger-full-access',
  '--sandbox=danger-full-access',
  '--yolo',
  '--approve-for-me',
  '-a on-request',
  '--add-dir /',
  '-c sandbox_mode=danger-full-access',
  '--config default_permissions=":workspace"',
  '-C /elsewhere',
])('a read-only run drops %s', (words) => {
  expect(plainArguments(start(['-m', 'x', ...words.split(' ')], { readOnly: true }), [])).toEqual([
    '--cd=/shop',
    '--model=x',
    '--sandbox=read-only',
    '--ask-for-approval=never',
  ]);
});

test('a launcher stays in front, and a resume takes its permissions in the request', () => {
  const shares = shareArguments(
    start(['codex.js', '--yolo', '--enable', 'goals', '--search'], { resume: 'id' }),
  );
  expect(shares.server).toEqual(['codex.js', 'app-server', '--enable=goals']);
  expect(shares.tui([])).toEqual([
    'codex.js',
    'resume',
    '--cd=/shop',
    '--enable=goals',
    '--search',
    '--',
    'id',
  ]);
  expect(shares.onResuming).toEqual({ sandbox: 'danger-full-access', approvalPolicy: 'never' });
});

test.each(['--oss', '--worktree', '--cloud'])('%s needs the plain TUI', (flag) => {
  expect(() => shareArguments(start([flag]))).toThrow(flag);
});

test("a profile's settings go to the server", () => {
  const toml = '# Mine\nmodel = "x"\n\n[mcp_servers.docs]\nargs = [\n  "a",\n]\n';
  expect(shareArguments(withProfile(toml)).server).toEqual([
    'app-server',
    '--config=model="x"',
    '--config=mcp_servers.docs.args=[\n  "a",\n]',
  ]);
});

test.each([
  '[mcp_servers.docs.env]\nTOKEN = "secret"',
  '[mcp_servers]\ndocs = { env = { TOKEN = "secret" } }',
  '[model_providers.x]\nexperimental_bearer_token = "secret"',
  'model_instructions_file = "beside.md"',
  '[projects."/shop"]\ntrust_level = "trusted"',
])('a profile that cannot go on a command line needs the plain TUI: %j', (toml) => {
  expect(() => shareArguments(withProfile(toml))).toThrow('profile "mine"');
});
