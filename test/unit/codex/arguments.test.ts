import { expect, test } from 'vitest';
import { splitArguments } from '../../../src/agents/codex/arguments';
import { scratch, writeFiles } from '../../support/scratch';

const start = (args, more = {}) => ({
  command: { file: 'codex', args },
  directory: '/shop',
  environment: {},
  options: {},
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
  '--enable plugins',
])('a read-only run drops %s', (words) => {
  const shares = splitArguments(
    start(['-m', 'x', ...words.split(' ')], { readOnly: true, scratch: scratch() }),
  );
  expect(shares.tui([])).toEqual([
    '--cd=/shop',
    '--model=x',
    '--sandbox=read-only',
    '--ask-for-approval=never',
  ]);
});

test('a launcher stays in front, and a resume takes its permissions in the request', () => {
  const shares = splitArguments(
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

test.each(['--oss', '--worktree', '--cloud'])('%s is refused by name', (flag) => {
  expect(() => splitArguments(start([flag]))).toThrow(flag);
});

test("a profile's settings go to the server", () => {
  const toml = '# Mine\nmodel = "x"\n\n[mcp_servers.docs]\nargs = [\n  "a",\n]\n';
  expect(splitArguments(withProfile(toml)).server).toEqual([
    'app-server',
    '--config=model="x"',
    '--config=mcp_servers.docs.args=["a"]',
  ]);
});

test.each([
  ['[mcp_servers.docs.env]\nTOKEN = "secret"', { 'mcp_servers.docs.env.TOKEN': 'secret' }],
  [
    '[mcp_servers]\n"a.b" = { env = { TOKEN = "secret" } }',
    { mcp_servers: { 'a.b': { env: { TOKEN: 'secret' } } } },
  ],
  [
    '[model_providers.x]\nexperimental_bearer_token = "secret"',
    { 'model_providers.x.experimental_bearer_token': 'secret' },
  ],
])("a profile's secret stays off the command lines: %j", (toml, privateConfig) => {
  const shares = splitArguments({ ...withProfile(toml), resume: 'id' });
  expect(shares.privateConfig).toEqual(privateConfig);
  expect([...shares.server, ...shares.tui([])].join(' ')).not.toContain('secret');
});

test("a profile's paths stay relative to it, and its quoted keys stay whole", () => {
  const launch = withProfile(
    'model_instructions_file = "beside.md"\n[projects."/a.b"]\ntrust_level = "trusted"',
  );
  expect(splitArguments(launch).server.slice(1)).toEqual([
    `--config=model_instructions_file="${launch.environment.CODEX_HOME}/beside.md"`,
    '--config=projects={"/a.b"={"trust_level"="trusted"}}',
  ]);
});

test('a profile that is not TOML is refused by name, without quoting it', () => {
  expect(() => splitArguments(withProfile('token = "secret'))).toThrow(
    /^(?![^]*secret).*mine\.config\.toml cannot be read/,
  );
});
