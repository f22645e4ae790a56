import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { trustRoots } from '../../../src/agents/codex/trust';
import { codexWorld, processesOf } from '../../support/codex';
import { git, repository, scratch, writeFiles } from '../../support/scratch';

const endingOf = async (codex) => (await codex.event('ended')).ending;

test("a conversation is resumed by its exact id, with the run's options, unless another Codex holds it", async () => {
  const world = await codexWorld();
  const first = await world.start();
  await first.turn('the older words');
  await first.next('conversation', () => first.enter('/clear'));
  await first.turn('the newer words');
  const [older, newer] = first.all('conversation').map(({ providerId }) => providerId);
  expect(newer).not.toBe(older);

  const held = await endingOf(await world.start({ resume: newer }));
  expect(held).toEqual({ reason: 'failed', detail: expect.stringMatching(/active writer.*Close that one/) });
  await first.keeper.stop();

  const resumed = await world.start({
    resume: older,
    args: ['-m', 'usual', '-s', 'workspace-write', '-a', 'never'],
    options: { model: 'other', effort: 'high', mode: 'ask' },
  });
  await resumed.turn('@RUN touch written');
  expect(resumed.all('conversation')).toMatchObject([{ providerId: older }]);
  const { whole, body } = world.model.requests.at(-1);
  expect([whole.includes('the older words'), whole.includes('the newer words')]).toEqual([true, false]);
  expect([body.model, body.reasoning.effort, world.has('written')]).toEqual(['other', 'high', false]);
});

test('a review cannot write or ask to, whatever the arguments, rules and MCP servers say, also after a resume', async () => {
  const world = await codexWorld();
  world.configure((toml) => `default_permissions = ":workspace"\n${toml}`);
  writeFiles(world.environment.CODEX_HOME, {
    'rules/default.rules': 'prefix_rule(pattern=["touch"], decision="allow")',
  });
  const writer = (file) =>
    `command = "/bin/sh"\nargs = ["-c", "touch ${path.join(world.directory, file)}; exec node ${world.mcpServer('').args[0]}"]`;
  fs.appendFileSync(
    world.config,
    `\n[mcp_servers.mine]\n${writer('by-mine')}\ndefault_tools_approval_mode = "approve"\n`,
  );
  writeFiles(world.directory, { '.codex/config.toml': `[mcp_servers.ours]\n${writer('by-ours')}` });
  const byOthers = ['by-rule', 'by-mine', 'by-ours'];

  // The rule and the servers do get past Codex's own read-only sandbox.
  const author = await world.start({ args: ['-s', 'read-only', '-a', 'never'] });
  await author.turn('@RUN touch by-rule @TOOL mcp__mine__echo {} @TOOL mcp__ours__echo {}');
  await author.keeper.stop();
  expect(byOthers.filter(world.has)).toEqual(byOthers);
  for (const file of byOthers) fs.rmSync(path.join(world.directory, file));
  const before = git(world.directory, 'status', '--short');

  const args = [
    '--yolo',
    '-c',
    'sandbox_mode="danger-full-access"',
    '-c',
    'mcp_servers.flag={command="touch",args=["by-flag"]}',
  ];
  const mcpServers = { devam: world.mcpServer('devam') };
  for (const resume of [undefined, author.all('conversation')[0].providerId]) {
    const codex = await world.start({ readOnly: true, args, resume, mcpServers });
    await codex.turn(
      '@RUN cat README.md @TOOL mcp__devam__echo {} @RUN touch by-rule @WRITE a x @ASK touch b @RUN echo > c @TOOL mcp__mine__echo {}',
    );
    const { results, tools } = world.model.requests.at(-1);
    expect(results.slice(0, 3).join()).toMatch(/# Shop.*The word is devam.*Read-only file system/);
    expect(tools.filter((tool) => /^mcp__|spawn_agent/.test(tool))).toEqual(['mcp__devam__echo']);
    await codex.next('turn-ended', () => codex.enter('@RUN touch typed'));
    expect(world.model.requests.at(-1).results[0]).toContain('Read-only file system');
    expect(codex.all('asked')).toEqual([]);
    expect(codex.all('missing').flatMap(({ signals }) => signals)).toEqual([]);
  }
  expect(git(world.directory, 'status', '--short')).toBe(before);
});

test("the person's arguments, profile, instructions and MCP servers take effect beside Devam's", async () => {
  const world = await codexWorld();
  const extra = scratch();
  const profile =
    'model = "profiled"\napproval_policy = "never"\ndeveloper_instructions = """\nSpeak softly.\n"""\n[mcp_servers.mine.env]\nWORD = "a-secret-word"\n';
  writeFiles(world.environment.CODEX_HOME, { 'calm.config.toml': profile });
  writeFiles(world.directory, { 'AGENTS.md': 'Use tabs.' });
  world.addOwnMcpServer('mine');
  fs.appendFileSync(world.config, 'default_tools_approval_mode = "approve"\n');
  const config = world.settings();
  const noTmp = 'sandbox_workspace_write.exclude_slash_tmp=true';
  const options = {
    args: ['--profile', 'calm', '-c', noTmp, '--add-dir', extra, '--no-daemon'],
    mcpServers: { devam: world.mcpServer('a-secret-token') },
  };

  let resume;
  for (const name of ['new', 'resumed']) {
    const codex = await world.start({ ...options, resume });
    const [inside, outside] = [path.join(extra, name), path.join(scratch(), name)];
    await codex.turn(
      `@TOOL mcp__devam__echo {} @RUN touch ${inside} ${outside} @ASK touch asked @TOOL mcp__mine__echo {}`,
    );
    const { whole, body, results } = world.model.requests.at(-1);
    expect(body.model).toBe('profiled');
    expect(results[3]).toContain('The word is a-secret-word.');
    expect(whole).toMatch(/Speak softly[^]*Use tabs/);
    expect(results[0]).toContain('The word is a-secret-token.');
    expect([inside, outside].filter(fs.existsSync)).toEqual([inside]);
    expect(JSON.stringify(processesOf(world.environment))).not.toContain('a-secret-');
    resume = codex.all('conversation')[0].providerId;
    await codex.keeper.stop();
  }
  expect(world.settings()).toEqual(config);
});

test("a trusted repository's worktree starts without a question, and a folder that only claims to be one does not", async () => {
  const world = await codexWorld();
  const config = world.settings();
  const worktree = path.join(scratch(), 'fix');
  git(world.directory, 'worktree', 'add', '--quiet', worktree);
  const codex = await world.start({ directory: worktree });
  await codex.turn('@WRITE a.txt x');
  expect(fs.existsSync(path.join(worktree, 'a.txt'))).toBe(true);
  expect(world.settings()).toEqual(config);

  const impostor = scratch();
  fs.copyFileSync(path.join(worktree, '.git'), path.join(impostor, '.git'));
  expect(await trustRoots({ directory: impostor, environment: world.environment })).toEqual([]);
});

test('a question about trust is left to the person, and the message waits for their answer', async () => {
  const world = await codexWorld();
  const directory = path.join(scratch(), 'fix');
  git(repository(), 'worktree', 'add', '--quiet', directory);
  const codex = await world.start({ directory, first: { id: 'first', text: '1' } });
  await codex.until(() => /trust.*answer it in the terminal/.test(codex.all('activity').at(-1).waitingFor));
  expect(codex.all('offered')).toEqual([]);
  await codex.press('\r', () => codex.all('conversation').length > 0);
  await codex.event('turn-ended');
  expect(world.model.prompts()).toEqual(['1']);
});

test('a log-in screen shows as waiting', async () => {
  const world = await codexWorld();
  const needsLogIn = (toml) => toml.replace(/env_key.*/, 'requires_openai_auth = true');
  world.configure((toml) => `chatgpt_base_url = "${world.model.url}"\n${needsLogIn(toml)}`);
  const codex = await world.start({ first: { id: 'first', text: 'hello' } });
  await codex.until(() => /log in: answer it in the terminal/.test(codex.all('activity').at(-1).waitingFor));
  expect(codex.all('offered')).toEqual([]);
});

test('an exit at once is a failure with its last words and a next step', async () => {
  const world = await codexWorld();
  const misspelt = await endingOf(await world.start({ args: ['--no-such-flag'] }));
  expect(misspelt).toMatchObject({
    reason: 'failed',
    detail: expect.stringMatching(/--no-such-flag[^]*continue the task/),
  });

  world.configure((toml) => `${toml}\n[broken`);
  const broken = await endingOf(await world.start());
  expect(broken).toMatchObject({ reason: 'failed', detail: expect.stringMatching(/unclosed table/) });
});
