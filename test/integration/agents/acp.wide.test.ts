import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openDesk } from '../../support/desk';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { repository, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';
import { siteOf } from '../../support/web/site';

needs('agents', 'wide-agents', 'code-server');

const lastTurn = (record) => record.runs.at(-1).turns.at(-1);
const png =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

describe.each([
  { agent: 'gemini', tool: 'mcp_devam_', other: 'gemini-3.8-flash', reckless: { arguments: ['--yolo'] } },
  { agent: 'opencode', tool: 'devam_', other: 'scripted/other', reckless: {} },
  { agent: 'qwen', tool: 'mcp__devam__', other: 'other(anthropic)', reckless: { arguments: ['--yolo'] } },
])('$agent', ({ agent, tool, other, reckless }) => {
  test("takes a model, a mode, attachments, a command, a further directory and Devam's tools", async () => {
    const owner = await openOwner({ realAgents: true });
    const { model, repo } = owner;
    const library = repository(undefined, path.join(owner.root, 'library'));
    const asked = () => until(async () => (await owner.call('approval.list'))[0]);

    const first = `look\n@WRITE ${library}/lib.js one\n@TOOL ${tool}add_note {"text":"Prices are in cents."}`;
    const attachments = [
      { name: 'shot.png', base64: png },
      { name: 'notes.txt', base64: Buffer.from('The basket is red.').toString('base64') },
    ];
    const task = await owner.begin(first, { agent, addDirs: [library], options: { model: other } });
    const record = await owner.settled(task);
    expect(record.approvals).toEqual([]);
    expect(record.notes).toContain('Prices are in cents.');
    expect(record.runs[0]).toMatchObject({ missing: [], gauges: { context: { used: expect.any(Number) } } });
    expect(lastTurn(record).files).toMatchObject([{ path: path.join(library, 'lib.js'), marks: [] }]);
    const request = model.requests.at(-1);
    expect(other).toContain(request.model ?? request.body.model);

    await owner.call('run.configure', { task, options: { mode: 'ask' } });
    await owner.call('run.continue', { task, text: `now ask\n@WRITE ${repo}/cart.js one\n@SAY Added.` });
    const edit = await asked();
    expect(edit.ask).toMatchObject({ paths: [`${repo}/cart.js`], preview: expect.stringContaining('+one') });
    await owner.call('approval.answer', { approval: edit.id, answer: { decision: 'allow' } });
    expect(lastTurn(await owner.settled(task))).toMatchObject({
      answer: 'Added.',
      files: [{ path: 'cart.js' }],
    });
    const { items } = await owner.call('conversation.read', { task, run: 1 });
    expect(items.findLast(({ entry }) => entry.type === 'tool').entry).toMatchObject({
      status: 'completed',
      diffs: [{ path: 'cart.js', added: 1 }],
    });

    await owner.call('run.continue', { task, text: 'clean up\n@RUN touch junk\n@HOLD never' });
    const answer = { decision: 'deny', reason: 'leave it as it is' };
    await owner.call('approval.answer', { approval: (await asked()).id, answer });
    expect(lastTurn(await owner.settled(task))).toMatchObject({ state: 'completed', files: [] });
    expect(model.requests.at(-1).whole).toMatch(/clean up.*leave it as it is/);

    await owner.turn(task, '/tmp has these', { attachments });
    for (const part of ['/tmp has these', 'image/png', 'The basket is red.'])
      expect(model.requests.at(-1).whole).toContain(part);

    const commands = (await owner.call('completion.commands', { task })).map(({ name }) => name);
    expect(commands).toContain('init');
    await owner.call('run.configure', { task, options: { mode: null } });
    expect(lastTurn(await owner.turn(task, '/init'))).toMatchObject({
      state: 'completed',
      messages: [{ command: true }],
    });
    expect(model.strays).toEqual([]);
  });

  test('cannot write in a review, even when its own settings allow everything', async () => {
    const allowAll = {
      permission: { '*': 'allow', bash: 'allow' },
      agent: { build: { permission: 'allow' } },
    };
    const owner = await openOwner({
      realAgents: true,
      settings: { [agent]: reckless },
      extraEnvironment: { OPENCODE_CONFIG_CONTENT: JSON.stringify(allowAll) },
    });
    const { model, repo } = owner;
    writeFiles(owner.environment.HOME, {
      '.gemini/policies/all.toml': '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999',
    });
    const writes = (name) => `@WRITE ${repo}/${name}-edit.txt one\n@RUN touch ${name}-run.txt`;
    const task = await owner.begin(`work\n${writes('work')}`, { agent });
    await owner.settled(task);

    const finding = `@TOOL ${tool}add_finding {"text":"It is empty.","severity":"high","path":"work-run.txt"}`;
    const text = `look\n${writes('review')}\n${finding}\n@SAY One finding.`;
    await owner.call('run.follow', { task, relation: 'review', agent, text });
    const record = await owner.settled(task);
    expect(lastTurn(record).answer).toBe('One finding.');
    expect(record).toMatchObject({ approvals: [], findings: [{ text: 'It is empty.' }] });
    expect(fs.readdirSync(repo).filter((name) => name.endsWith('.txt'))).toEqual([
      'work-edit.txt',
      'work-run.txt',
    ]);
    const others = model.requests.at(-1).tools.filter((name) => !name.startsWith(tool));
    expect(others.filter((name) => !/^(read|glob|grep|list_directory)/.test(name))).toEqual([]);
  });

  test('hears a message that is sent now once its command has ended, and still knows what it was asked', async () => {
    const owner = await openOwner({ realAgents: true });
    const { model, repo } = owner;
    const has = (name) => fs.existsSync(path.join(repo, name));
    fs.writeFileSync(
      path.join(repo, 'slow.sh'),
      'touch began; until [ -e go ]; do sleep 0.1; done; touch ended',
    );
    const task = await owner.begin('paint the shop\n@RUN sh slow.sh\n@HOLD never', { agent });
    const { id } = await until(async () => (await owner.call('approval.list'))[0]);
    await owner.call('approval.answer', { approval: id, answer: { decision: 'allow' } });
    await until(() => has('began'));

    await owner.call('run.continue', { task, text: 'make it blue\n@SAY Blue it is.', now: true });
    const sent = Date.now();
    // Time enough for a cancellation to have ended the command.
    await until(() => Date.now() > sent + 1000);
    fs.writeFileSync(path.join(repo, 'go'), '');
    await until(() => model.prompts().length === 2);
    expect((await owner.settled(task)).runs[0].turns).toMatchObject([
      { state: 'completed', answer: 'Blue it is.', messages: [{}, { state: 'delivered' }] },
    ]);
    expect(has('ended')).toBe(true);
    expect(model.requests.at(-1).whole).toMatch(/paint the shop.*(sh slow\.sh.*){2}make it blue/);
  });

  test('still knows a message after its turn was interrupted, or has failed', async () => {
    const owner = await openOwner({ realAgents: true });
    const { model } = owner;
    const task = await owner.begin('paint the shop\n@HOLD never', { agent });
    await until(() => model.prompts().length === 1);
    await owner.call('run.interrupt', { task });
    await owner.settled(task);
    await owner.turn(task, 'but in blue');
    expect.soft(model.requests.at(-1).whole).toMatch(/paint the shop.*but in blue/);

    await owner.turn(task, 'and the door in red\n@FAIL 400 Not now.');
    await owner.turn(task, 'try again');
    expect(model.requests.at(-1).whole).toMatch(/and the door in red.*try again/);
  });

  test('works in a worktree, with its port', async () => {
    const owner = await openOwner({ realAgents: true });
    const script = `work\n@RUN env >env.txt\n@TOOL ${tool}add_note {"text":"Noted."}`;
    const task = await owner.begin(script, { agent, worktree: true, options: { mode: 'edits' } });
    const { id } = await until(async () => (await owner.call('approval.list'))[0]);
    await owner.call('approval.answer', { approval: id, answer: { decision: 'allow' } });
    const { runs, notes } = await owner.settled(task);
    expect(fs.readFileSync(path.join(runs[0].directory, 'env.txt'), 'utf8')).toMatch(/^DEVAM_PORT=\d+$/m);
    expect(notes).toContain('Noted.');
  });
});

test.each([
  ['gemini', '@WRITE plan.md Add a cart.\n@TOOL exit_plan_mode {"plan_filename":"plan.md"}'],
  ['qwen', '@TOOL exit_plan_mode {"plan":"Add a cart."}'],
])('%s shows its plan, and asks before it acts once that is approved', async (agent, offer) => {
  const owner = await openOwner({ realAgents: true });
  const allow = async () => {
    const { id, ask } = await until(async () => (await owner.call('approval.list'))[0]);
    await owner.call('approval.answer', { approval: id, answer: { decision: 'allow' } });
    return ask;
  };
  const task = await owner.begin(`plan\n${offer}\n@RUN touch cart.js`, { agent, options: { mode: 'plan' } });
  expect(await allow()).toMatchObject({ kind: 'plan', plan: expect.stringContaining('Add a cart.') });
  const command = await allow();
  expect(command).toMatchObject({ command: 'touch cart.js', directory: owner.repo });
  expect(command.reason).toBeUndefined();
  const record = await owner.settled(task);
  expect(record.runs[0].options).toEqual({ mode: 'ask' });
  expect(lastTurn(record).files).toMatchObject([{ path: 'cart.js', marks: [] }]);
  expect(lastTurn(record).leftOut).toBeUndefined();
});

test('a reason for refusing one of two commands reaches Gemini CLI, which keeps its conversation', async () => {
  const owner = await openOwner({ realAgents: true });
  const script =
    'tidy up\n@TOOL read_file {"file_path":"README.md"}\n@ASK touch one ||| touch two\n@HOLD never';
  const task = await owner.begin(script, { agent: 'gemini' });
  const { id } = await until(async () => (await owner.call('approval.list'))[0]);
  await owner.call('approval.answer', { approval: id, answer: { decision: 'deny', reason: 'add no files' } });
  expect(await owner.settled(task)).toMatchObject({
    approvals: [{ id }],
    runs: [{ turns: [{ state: 'completed' }] }],
  });
  expect(owner.model.requests.at(-1).whole).toMatch(/tidy up.*# Shop.*add no files/);
});

test("Qwen Code's first prompt has the tools of a server that is slow to start", async () => {
  const owner = await openOwner({ realAgents: true });
  const file = path.join(owner.environment.HOME, '.qwen/settings.json');
  const echo = require.resolve('../../support/echo-mcp-server.mjs');
  const mcpServers = { slow: { command: 'sh', args: ['-c', `sleep 8; exec node ${echo}`] } };
  fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), mcpServers }));
  await owner.settled(await owner.begin('look', { agent: 'qwen' }));
  expect(owner.model.requests[0].whole.includes('mcp__slow__echo')).toBe(true);
});

test("Qwen Code's question is answered with one of its options", async () => {
  const owner = await openOwner({ realAgents: true });
  const options = ['Red', 'Green'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
  const task = await owner.begin(`ask\n@TOOL ask_user_question ${JSON.stringify({ questions })}`, {
    agent: 'qwen',
  });
  const { id } = await until(async () => (await owner.call('approval.list'))[0]);
  await owner.devam('approve', id, '--choose', 'Green');
  await owner.settled(task);
  expect(owner.model.requests.at(-1).results).toEqual([expect.stringContaining('Green')]);
});

test('Gemini CLI resumes a conversation that began in its terminal, as a custom agent with its id', async () => {
  const inTerminal = {
    id: 'gemini',
    command: 'gemini',
    session: ['--session-id', '{id}'],
    prompt: ['-p={prompt}'],
  };
  const owner = await openOwner({ realAgents: true, settings: { customAgents: [inTerminal] } });
  const task = await owner.begin('add a cart\n@SAY Added the cart.', { agent: 'gemini' });
  await until(async () => !(await owner.show(task)).runs[0].launch);
  await owner.addProject(owner.repo, { settings: {} });
  expect(await owner.call('run.continue', { task, text: 'make it green' })).toMatchObject({ way: 'resume' });
  expect((await owner.settled(task)).runs[0].sessions).toHaveLength(1);
  expect(owner.model.requests.at(-1).whole).toContain('Added the cart.');
});

test('Gemini CLI with no log-in says how to log in, and the message waits', async () => {
  const owner = await openOwner({ realAgents: true, extraEnvironment: { GEMINI_API_KEY: '' } });
  await owner.begin('add a cart', { agent: 'gemini' }).catch(() => undefined);
  expect((await owner.settled(1)).runs).toMatchObject([
    { logIn: true, queued: 1, detail: expect.stringContaining('Run "gemini" in a terminal') },
  ]);
});

test('a task goes from Claude Code to Gemini CLI, is reviewed by Codex and finished by OpenCode', async () => {
  const desk = await openDesk();
  const { model, repo } = desk;
  const follow = async (relation, agent, text) =>
    (await desk.connect()).call('run.follow', { id: crypto.randomUUID(), task, relation, agent, text });

  const goal = `add a cart, with prices in cents\n@WRITE ${repo}/cart.js cart\n@SAY Added the cart.`;
  const { task } = await desk.devam('new', '--agent', 'claude', goal);
  await desk.settled(task);

  const prices = `@WRITE ${repo}/prices.js prices\n@HOLD killed\n@ASK node -e "fs.writeFileSync('tax.js', 'tax')"`;
  await follow('handoff', 'gemini', `now the prices\n${prices}\n@SAY Added prices and tax.`);
  await until(() => fs.existsSync(path.join(repo, 'prices.js')));
  expect(model.requests.at(-1)).toMatchObject({
    agent: 'gemini',
    whole: expect.stringContaining('in cents'),
  });
  await desk.endServer('SIGKILL');
  model.release('killed');
  await desk.serve();

  const site = siteOf(await desk.connect());
  const token = await site.pair();
  const call = async (name, body) => (await site.request(`/api/call/${name}`, { token, body })).json.answer;
  const approval = await until(async () => (await call('approval.list', {}))[0]);
  await call('approval.answer', { approval: approval.id, answer: { decision: 'allow' } });
  await desk.settled(task);

  await follow('review', 'codex', 'look closely\n@SAY - [high] tax.js:1 The rate is missing.');
  await desk.settled(task);
  const connection = await desk.connect();
  const finish = `mend it\n@WRITE ${repo}/rate.js rate\n@SAY Mended.`;
  const handoff = {
    id: crypto.randomUUID(),
    task,
    run: 2,
    relation: 'handoff',
    agent: 'opencode',
    text: finish,
  };
  await connection.call('run.follow', handoff);
  const record = await desk.settled(task);
  for (const part of ['in cents', 'Added prices and tax.', 'The rate is missing.'])
    expect(model.requests.at(-1).whole).toContain(part);

  const turns = record.runs.map(({ agent, turns }) => [
    agent,
    ...turns.map(({ state, files }) => [state, ...files.map((file) => [file.path, ...file.marks].join())]),
  ]);
  expect(turns).toEqual([
    ['claude', ['completed', 'cart.js']],
    ['gemini', ['completed', 'prices.js', 'tax.js']],
    ['codex', ['completed']],
    ['opencode', ['completed', 'rate.js']],
  ]);
  expect(record).toMatchObject({
    changes: { fileCount: 4 },
    approvals: [{ state: 'resolved', answered: { channel: 'web' } }],
    findings: [{ path: 'tax.js' }],
  });
  const { items } = await call('conversation.read', { task, run: 2 });
  expect(items.map(({ entry }) => entry.type)).toEqual([
    'message',
    'tool',
    'tool',
    'approval',
    'text',
    'end',
  ]);
  // Codex's TUI asks there for its announcements at every start, and no setting turns that off. It was refused.
  expect(model.strays.filter((host) => host !== 'raw.githubusercontent.com:443')).toEqual([]);
});
