import { execFile } from 'node:child_process';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { isInside } from '../../platform/paths';
import type { AgentStart } from '../adapter';
import type { Params } from './protocol';

const ConfigRead = z.looseObject({
  config: z.looseObject({
    projects: z.record(z.string(), z.looseObject({ trust_level: z.string().nullish() })),
  }),
});

/**
 * Codex gives a folder the trust that the person gave its checkout or its repository, but a TUI with `--remote` looks
 * for the exact folder only. This returns the server's reply to `config/read` with the inherited decision listed under
 * `directory`, or `undefined` if there is none to add. Nothing is saved.
 */
export function withInheritedTrust(reply: unknown, directory: string, roots: string[]): Params | undefined {
  const read = ConfigRead.safeParse(reply).data;
  if (!read) return undefined;
  const { projects } = read.config;
  const decisionFor = (folder: string) =>
    Object.entries(projects).find(
      ([key, { trust_level }]) => trust_level && path.relative(key, folder) === '',
    )?.[1];
  const decision = [directory, ...roots].map(decisionFor).find(Boolean);
  return (
    decision && { ...read, config: { ...read.config, projects: { ...projects, [directory]: decision } } }
  );
}

/**
 * The checkout that holds the run's directory, then its repository's main checkout. A folder whose `.git` only points
 * at a repository is not among that repository's worktrees, and gets neither.
 */
export async function trustRoots({
  directory,
  environment,
}: Pick<AgentStart, 'directory' | 'environment'>): Promise<string[]> {
  const git = async (...args: string[]) =>
    (await promisify(execFile)('git', args, { cwd: directory, env: environment, windowsHide: true })).stdout;
  try {
    const [top, listing] = await Promise.all([
      git('rev-parse', '--show-toplevel'),
      git('worktree', 'list', '--porcelain'),
    ]);
    const checkout = top.replace(/\n$/, '');
    const worktrees = [...listing.matchAll(/^worktree (.+)$/gm)].map(([, folder = '']) => folder);
    const belongs = worktrees.includes(checkout) && isInside(checkout, await fs.realpath(directory));
    return belongs ? [checkout, ...worktrees.slice(0, 1)] : [];
  } catch {
    // It is not in a repository.
    return [];
  }
}
