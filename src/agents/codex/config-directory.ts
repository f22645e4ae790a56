import os from 'node:os';
import path from 'node:path';
import type { AgentStart } from '../adapter';

/** Where Codex keeps its settings and its conversations. */
export function configDirectory({
  environment,
  directory,
}: Pick<AgentStart, 'environment' | 'directory'>): string {
  const home = environment.HOME ?? environment.USERPROFILE ?? os.homedir();
  return path.resolve(directory, environment.CODEX_HOME || path.join(home, '.codex'));
}
