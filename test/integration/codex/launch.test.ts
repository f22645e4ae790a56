import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { codexWorld, processesOf } from '../../support/codex';
import { repository, scratch, writeFiles } from '../../support/scratch';

const endingOf = async (codex) => (await codex.event('ended')).ending;

test('a conversation is resumed by its exact id, unless it is held or gone', async () => {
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
    args: ['-m', 'other', '-s', 'read-only', '-a', 'never'],
  });
  await resumed.turn('@RUN touch written');
  expect(resumed.all('conversation')).toMatchObject([{ providerId: older }]);
  const { whole, body } = world.model.requests.at(-1);
  expect([whole.includes('the older words'), whole.includes('the newer words')]).toEqual([true, false]);
  expect([body.model, world.has('written')]).toEqual(['other', false]);

  const gone = await world.start({ resume: '01a2aca4-038c-72e1-8a74-b78dfdc7ae31' });
  expect((await endingOf(gone)).reason).toBe('forgotten');
});

test('a read-only run cannot write or ask to, whatever the arguments say, also after a resume', async () => {
  const world = await codexWorld();
  world.configure((toml) => `default_permissions = ":workspace"\n${toml}`);
  const author = await world.start();
  await author.turn('@RUN touch allowed');
  await author.keeper.stop();

  const args = ['--dangerously-bypass-approvals-and-sandbox', '-c', 'sandbox_mode="danger-full-access"'];
  for (const resume of [undefined, author.all('conversation')[0].providerId]) {
    const codex = await world.start({ readOnly: true, args, resume });
    await codex.turn('@WRITE a x @ASK touch b @RUN cat README.md');
    expect(world.model.requests.at(-1).results[2]).toContain('# Shop');
    await codex.next('turn-ended', () => codex.enter('@RUN touch c'));
    expect(codex.all('asked')).toEqual([]);
    expect(codex.all('missing').flatMap(({ signals }) => signals)).toEqual([]);
  }
  expect(['allowed', 'a', 'b', 'c'].filter(world.has)).toEqual(['allowed']);
});

test("the person's arguments, profile, instructions and MCP servers take effect beside Devam's", async () => {
  const world = await codexWorld();
  const extra = scratch();
  const profile =
    'model = "profiled"\napproval_policy = "never"\ndeveloper_instructions = """\nSpeak softly.\n"""\n';
  writeFiles(world.environment.CODEX_HOME, { 'calm.config.toml': profile });
  writeFiles(world.directory, { 'AGENTS.md': 'Use tabs.' });
  world.addOwnMcpServer('mine');
  const config = fs.readFileSync(world.config, 'utf8');
  const noTmp = 'sandbox_workspace_write.exclude_slash_tmp=true';
  const options = {
    args: ['--profile', 'calm', '-c', noTmp, '--add-dir', extra, '--no-daemon'],
    mcpServers: { devam: world.mcpServer('a-secret-token') },
  };

  let resume;
  for (const name of ['new', 'resumed']) {
    const codex = await world.start({ ...options, resume });
    const [inside, outside] = [path.join(extra, name), path.join(scratch(), name)];
    await codex.turn(`@TOOL mcp__devam__echo {} @RUN touch ${inside} ${outside} @ASK touch asked`);
    const { whole, body, results, tools } = world.model.requests.at(-1);
    expect(body.model).toBe('profiled');
    expect(tools).toContain('mcp__mine__echo');
    expect(whole).toMatch(/Speak softly[^]*Use tabs/);
    expect(results[0]).toContain('The word is a-secret-token.');
    expect([inside, outside].filter(fs.existsSync)).toEqual([inside]);
    expect(JSON.stringify(processesOf(world.environment))).not.toContain('a-secret-token');
    resume = codex.all('conversation')[0].providerId;
    await codex.keeper.stop();
  }
  expect(fs.readFileSync(world.config, 'utf8')).toBe(config);
});

test('a question about trust is left to the person, and the message waits for their answer', async () => {
  const world = await codexWorld();
  const codex = await world.start({ directory: repository(), first: { id: 'first', text: '1' } });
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
  expect(misspelt).toEqual({
    reason: 'failed',
    detail: expect.stringMatching(/--no-such-flag[^]*continue the task/),
  });

  world.configure((toml) => `${toml}\n[broken`);
  const broken = await endingOf(await world.start());
  expect(broken).toEqual({ reason: 'failed', detail: expect.stringMatching(/unclosed table/) });
});
