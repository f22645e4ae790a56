import fs from 'node:fs';
import path from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { runCommandLine } from '../../src/channels/cli/command-line';
import { connect } from '../../src/contract/connect';
import { keeperFolder } from '../../src/keeper/folder';
import { runKeeper } from '../../src/keeper/run-keeper';
import { claimOwnership } from '../../src/main/owning/claim-ownership';
import { newId } from '../../src/platform/ids';
import { homeAt } from '../../src/platform/paths';
import { SnapshotScheduler } from '../../src/store/snapshot-scheduler';
import { connectInProcess } from '../../src/work/handlers';
import { agentEnvironment } from './agent-home';
import { testClock } from './clock';
import { startModel } from './model/server';
import { dist, repository, scratch } from './scratch';
import { scriptedAgent, scriptedOffer } from './scripted-agent';

/**
 * All of Devam in the test's own process: an owner with its store and socket, keepers with their checkpoints, the
 * command line, and a real repository. Only the agents differ: `claude`, `codex` and `gemini` are the scripted agent.
 * With `realAgents` they are the pinned programs, on the scripted model.
 */
export async function openOwner({
  files = undefined,
  title = undefined,
  settings = undefined,
  extraEnvironment = {},
  registered = true,
  started = true,
  realAgents = false,
} = {}) {
  const root = scratch();
  const repo = repository(files, path.join(root, 'shop'));
  const home = homeAt(path.join(root, 'home/.devam'));
  const clock = testClock();
  const agents = await (realAgents ? pinnedAgents : scriptedAgents)(path.join(root, 'home'), {
    repo,
    title,
    clock,
  });
  const { model } = agents;
  const environment = { ...agents.environment, ...extraEnvironment };
  const keepers = [];
  const connections = [];
  const note = (line) => void (owner.log += `${line}\n`);
  const log = { info: note, warn: note };
  let owning;
  let isOver = false;

  async function endKeepers(reason) {
    const running = (await Promise.all(keepers.splice(0))).filter(Boolean);
    for (const keeper of running) keeper.end({ reason });
    await Promise.all(running.map(({ closed }) => closed));
  }

  async function startKeeper(_setting, spec) {
    // The end of one task lets the backlog start another, whose keeper would outlive the test's folder.
    if (isOver) throw new Error('The test is over.');
    fs.mkdirSync(keeperFolder(home, spec.id).root, { recursive: true });
    const adapter = agents.adapterFor(spec.agent);
    const starting = runKeeper({ home: home.root, runtime: dist, spec }, log, { adapter, clock });
    keepers.push(starting.catch(() => undefined));
    await starting;
  }

  const owner = {
    root,
    repo,
    home,
    environment,
    clock,
    /** What the scripted agents were sent, and the ways to steer them. */
    model,
    log: '',
    /** The first project's id. */
    project: undefined,

    get work() {
      return owning.work;
    },
    async start(kind = 'serve') {
      owning = await claimOwnership({
        home,
        dist,
        kind,
        log,
        now: clock.now,
        after: clock.after,
        environment,
        startKeeper,
      });
    },
    /** Ends the owner. Keepers and their agents go on. */
    stop: () => owning?.close(),
    async restart() {
      await owner.stop();
      await owner.start();
    },
    /** Cuts off every session, as a restart of the computer would. */
    async loseSessions() {
      await endKeepers('lost');
    },

    /** Calls an operation as the person at the desk, unless `caller` says otherwise. It has a new `id` unless given one. */
    async call(name, input = {}, caller = {}) {
      const devam = connectInProcess(owner.work, {
        channel: 'cli',
        trusted: true,
        timeZone: 'UTC',
        ...caller,
      });
      return devam.call(name, { id: newId(), ...input }).finally(devam.close);
    },
    show: (task) => owner.call('task.show', { task }),
    /** The task's record, once nothing of it is at work. */
    async settled(task) {
      await owner.call('task.wait', { task });
      return owner.show(task);
    },
    /** Starts a task and answers with its number. */
    async begin(prompt, options = {}) {
      return (await owner.call('task.create', { directory: repo, prompt, ...options })).task;
    },
    /** Sends `text` to a task's current run, and answers with the record once it has settled. */
    async turn(task, text, options = {}) {
      await owner.call('run.continue', { task, text, ...options });
      return owner.settled(task);
    },
    async addProject(folder, more = {}) {
      return (await owner.call('project.open', { folder, environment, settings, ...more })).project.id;
    },

    /** Runs `devam` and returns `{status, stdout, stderr}`, whatever the status. */
    async run(args, { cwd = repo, input = '', env = {}, encoding = 'utf8' } = {}) {
      const [stdout, stderr] = [new PassThrough(), new PassThrough()];
      const outputs = Promise.all([buffer(stdout), buffer(stderr)]);
      const stdin = input instanceof Readable ? input : Readable.from([Buffer.from(input)]);
      const io = { stdin, stdout, stderr, env: { ...environment, ...env }, cwd: () => cwd, exitCode: 0 };
      await runCommandLine(['node', 'devam', ...args.map(String)], { home, version: 'test', vsix: '' }, io);
      for (const stream of [stdout, stderr]) stream.end();
      const [out, error] = (await outputs).map((bytes) => (encoding === 'buffer' ? bytes : String(bytes)));
      return { status: io.exitCode, stdout: out, stderr: error };
    },
    /** Runs `devam --json`, which must succeed, and returns what it printed. */
    async devam(...args) {
      const { status, stdout, stderr } = await owner.run(['--json', ...args]);
      expect(status, `devam ${args.join(' ').slice(0, 200)}\n${stderr}\n${owner.log}`).toBe(0);
      return JSON.parse(stdout);
    },

    /** A connection over the socket, as a window has. `events` collects what it is told. */
    async connect(caller = {}) {
      const connection = await connect(home, { channel: 'editor', trusted: true, listens: true, ...caller });
      connections.push(connection);
      const events = [];
      connection.onEvent((event) => events.push(event));
      return { ...connection, events };
    },
  };

  onTestFinished(async () => {
    isOver = true;
    for (const connection of connections) connection.close();
    // With an owner to take their last events, keepers close at once.
    await endKeepers('stopped');
    // Nothing would read the snapshot that closing writes, and its worker is a good part of a short test's time.
    const skipped = vi.spyOn(SnapshotScheduler.prototype, 'snapshot').mockResolvedValue();
    await owner.stop();
    skipped.mockRestore();
  });
  if (started) await owner.start();
  if (started && registered) owner.project = await owner.addProject(repo);
  return owner;
}

/** The environment is built from nothing. The programs in it that stand for the agents only say their version and what they offer. */
function scriptedAgents(home, { title, clock }) {
  const names = ['claude', 'codex', 'gemini'];
  const offer = JSON.stringify({ type: 'control_response', response: { response: scriptedOffer } });
  const program = `#!/bin/sh\ncase "$*" in *stream-json*) echo '${offer}';; *) echo 999.0.0;; esac\n`;
  const bin = path.join(home, 'bin');
  fs.mkdirSync(bin, { recursive: true });
  for (const name of names) fs.writeFileSync(path.join(bin, name), program, { mode: 0o755 });
  const PATH = `${bin}:/usr/bin:/bin`;
  const { model, adapterFor } = scriptedAgent({ title, now: clock.now });
  return {
    model,
    environment: {
      HOME: home,
      PATH,
      SHELL: '/bin/sh',
      LANG: 'C.UTF-8',
      DEVAM_HOME: path.join(home, '.devam'),
    },
    adapterFor: (agent) => (names.includes(agent) ? adapterFor(agent) : undefined),
  };
}

async function pinnedAgents(home, { repo, title }) {
  const model = await startModel({ title });
  onTestFinished(model.close);
  const forget = () => {
    for (const folder of [
      '.claude/projects',
      '.codex/sessions',
      '.gemini/tmp',
      '.qwen/projects',
      '.local/share/opencode',
    ])
      fs.rmSync(path.join(home, folder), { recursive: true, force: true });
  };
  return {
    model: { ...model, forget },
    environment: agentEnvironment({ home, modelUrl: model.url, directories: [repo] }),
    adapterFor: () => undefined,
  };
}
