import { execFile } from 'node:child_process';

/** Runs a pinned agent once, as a person does in a terminal of their own. Resolves to its output, whatever its status. */
export function runOutside(environment, cwd, [agent, ...args]) {
  let child;
  const done = new Promise<string>((resolve) => {
    child = execFile(agent, args, { cwd, env: environment }, (_error, output) => resolve(output));
    child.stdin.end();
  });
  return Object.assign(done, { child });
}

export const claudeOnce = (prompt, ...options) => ['claude', '-p', ...options, '--', prompt];
export const codexOnce = (prompt, ...command) => [
  'codex',
  'exec',
  '--json',
  '-s',
  'workspace-write',
  ...command,
  '--',
  prompt,
];
