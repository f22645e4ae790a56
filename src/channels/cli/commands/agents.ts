import type { Command } from 'commander';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline/promises';
import { connectUnchecked } from '../../../contract/connect';
import type { OutputOf } from '../../../contract/devam';
import type { Environment } from '../../../model/agent';
import { hasCode, textOf } from '../../../model/errors';
import type { Invocation } from '../../../model/invocation';

import { newId } from '../../../platform/ids';
import { attachHere } from '../attach-here';
import { exitCodes, type Shell, type TerminalAgent } from '../shell';

type Started = Extract<OutputOf<'terminal.start'>, { kind: 'started' }>;

const tasksOffered = 15;

/** `devam claude` and `devam codex`. Whatever Devam cannot record, the agent still does, as it would alone. */
export function addAgentCommands(program: Command, shell: Shell): void {
  for (const agent of shell.installation.agents ?? []) {
    program
      .command(agent.id)
      .description(shell.t`run ${agent.name} in this terminal, recorded as a task`)
      .argument('[arguments...]', shell.t`its own arguments`)
      .helpOption(false)
      .allowUnknownOption()
      .action(async () => {
        // Commander has taken `--json` and `--` out of what it parsed, and both are the agent's.
        const given = (program as Command & { rawArgs: string[] }).rawArgs.slice(2);
        shell.io.exitCode = await runAgent(shell, agent, given.slice(given.indexOf(agent.id) + 1));
      });
  }
}

/** Resolves to the agent's exit status. */
export async function runAgent(shell: Shell, agent: TerminalAgent, args: string[]): Promise<number> {
  const invocation = agent.read(args);
  const isNew = invocation.kind === 'bare' || !invocation.resume;
  const started = await startTask(shell, agent, invocation).catch((error: unknown) => {
    // A conversation that cannot be resumed here may be open elsewhere, so it is not resumed without Devam either.
    if (!isNew) throw error;
    return unrecorded(shell, shell.t(textOf(error)));
  });
  const status = started && (await follow(shell, started));
  return status ?? (started && !isNew ? exitCodes.failed : await runBare(shell, agent, args));
}

/** Nothing, when the agent is to run by itself. */
async function startTask(
  shell: Shell,
  agent: TerminalAgent,
  invocation: Invocation,
): Promise<Started | undefined> {
  const { t, io } = shell;
  if (!io.stdin.isTTY || !io.stdout.isTTY || io.env.DEVAM_RUN) return undefined;
  if (invocation.kind === 'bare') {
    return invocation.because ? unrecorded(shell, t`Devam cannot follow ${invocation.because}.`) : undefined;
  }

  try {
    await shell.connect(connectUnchecked);
  } catch (error) {
    return unrecorded(shell, t(textOf(error)));
  }
  const resume = invocation.resume === 'pick' ? await pickTask(shell, agent) : invocation.resume;
  if (invocation.resume && !resume) return unrecorded(shell, t`No task was chosen.`);

  const { args, limits } = invocation;
  const [directory, environment] = [io.cwd(), { ...io.env } as Environment];
  const prompt = invocation.prompt?.trim() ? invocation.prompt : undefined;
  const request = { id: newId(), agent: agent.id, directory, environment, args, limits, prompt, resume };
  let outcome = await shell.call('terminal.start', request);
  if (outcome.kind === 'no-project') {
    if (!(await mayAddProject(shell))) return undefined;
    await shell.call('project.open', { folder: directory, environment });
    outcome = await shell.call('terminal.start', request);
  }
  if (outcome.kind !== 'started') return unrecorded(shell, t`This project has no such conversation.`);
  if (outcome.wasLive && args.length > 0)
    shell.warn(
      t`devam: #${outcome.task} is already running, so these arguments are not used: ${args.join(' ')}`,
    );
  return outcome;
}

function unrecorded(shell: Shell, reason: string): Started | undefined {
  shell.warn(shell.t`devam: this conversation is not recorded. ${reason}`);
  return undefined;
}

/** Asks once for each folder if the answer is "never". A home folder is not offered, as its changes cannot be tracked. */
async function mayAddProject(shell: Shell): Promise<boolean> {
  const { t, io } = shell;
  const folder = io.cwd();
  const declined = path.join(shell.installation.home.root, 'not-projects.txt');
  const never = fs.existsSync(declined) ? fs.readFileSync(declined, 'utf8').trim().split(/\r?\n/) : [];
  if ([...never, os.homedir(), path.parse(folder).root].includes(folder)) return false;
  const answer = await ask(shell, t`Record the work in ${folder} as Devam tasks? [Y/n/never]`);
  if (/^(never|asla)$/i.test(answer)) fs.appendFileSync(declined, `${folder}\n`, { mode: 0o600 });
  return /^(y|yes|e|evet|)$/i.test(answer);
}

async function pickTask(shell: Shell, agent: TerminalAgent): Promise<{ name: string } | undefined> {
  const project = await shell.call('project.find', { folder: shell.io.cwd() });
  const recent = project
    ? await shell.call('task.list', { project: project.id, part: 'recent', limit: 200 })
    : [];
  const tasks = recent.filter(({ runs }) =>
    runs.some((run) => run.agent === agent.id && run.role === 'work'),
  );
  if (tasks.length === 0) return undefined;
  const { labelOf } = await import('../../../model/task');
  shell.warn(...tasks.slice(0, tasksOffered).map(labelOf));
  const name = await ask(shell, shell.t`Task number, or Enter for the list of ${agent.name}:`);
  return name ? { name } : undefined;
}

async function ask({ io }: Shell, question: string): Promise<string> {
  // The terminal's own line editing is enough, and leaves Ctrl-C to end the command.
  const lines = readline.createInterface({ input: io.stdin, output: io.stderr, terminal: false });
  const unanswered = once(lines, 'close').then(() => 'n');
  return (
    await Promise.race([lines.question(`${question} `), unanswered]).finally(() => lines.close())
  ).trim();
}

/** Shows the run here until its agent exits, and resolves to its exit status, or to nothing if Devam could not start it. */
async function follow(shell: Shell, { task, run, wasLive, ...first }: Started): Promise<number | undefined> {
  for (let { launch, address } = first, fresh = !wasLive; ; fresh = false) {
    const outcome =
      address &&
      (await attachHere(address, { fresh }).catch((error: unknown) => {
        // The agent has exited already.
        if (!hasCode(error, 'unreachable')) throw error;
      }));
    if (outcome === 'detached') {
      shell.warn(shell.t`Detached. \`devam attach ${task}\` comes back to it.`);
      return 0;
    }
    await shell.call('task.seen', { task, run });
    const { next, status, problem } = await shell.call('terminal.exit', { task, run, launch });
    if (problem) shell.warn(`devam: ${problem}`);
    if (!next) return status;
    ({ launch, address } = next);
  }
}

async function runBare({ io }: Shell, agent: TerminalAgent, args: string[]): Promise<number> {
  const command = await agent.find({ ...io.env } as Environment);
  const env = { ...io.env, ELECTRON_RUN_AS_NODE: undefined };
  const child = spawn(command.file, [...command.args, ...args], { stdio: 'inherit', env, cwd: io.cwd() });
  // The terminal sends Ctrl-C to both processes. Any other signal is meant for the agent.
  process.on('SIGINT', () => io.stdin.isTTY || child.kill('SIGINT'));
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [status, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return status ?? 128 + os.constants.signals[signal];
}
