import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { withTimeout } from '../platform/clock';
import { isInside, realPath } from '../platform/paths';
import { Attributor, type FileStep, type TurnEvidence } from './attribution';
import { inSlices } from './change-detector';
import type { Claims } from './claims';
import { Disk } from './disk';
import { changedAt } from './folder-watch';
import { unlessGitFails } from './git';
import { isHomeOrRoot, listIgnoredFolders, listRepository } from './listing';
import type { Timeline } from './timeline';

const mostNamed = 50;
const mostRepositories = 10;
/** A huge repository that a command merely named must not cost the turn its diff. */
const searchMs = 10_000;

/**
 * The files that the agent changed where no checkpoint looks: whatever its edit tools wrote, and what its commands wrote
 * in a repository that they named or that is nested and ignored. All paths are absolute.
 */
export async function leftOut(timelines: Timeline[], evidence: TurnEvidence): Promise<string[]> {
  const isTracked = (file: string) =>
    timelines.some(({ opening, latest }) => {
      const name = path.relative(opening.folder, file).replaceAll(path.sep, '/');
      return [opening, latest].some(
        ({ files }) => (files.get(name) ?? files.get(name.normalize()))?.ignored === false,
      );
    });
  const edited = evidence.own.edits
    .flatMap(({ files }) => files)
    .filter((file) => {
      const stat = fs.lstatSync(file, { throwIfNoEntry: false });
      return stat ? stat.isFile() : !timelines.some(({ opening }) => isInside(opening.folder, file));
    });

  const found = new Set(edited);
  const [first] = timelines;
  const search = async (first: Timeline) => {
    for (const repository of await otherRepositories(first, timelines, evidence.own))
      for (const file of await writtenByCommands(repository, first, evidence)) found.add(file);
  };
  if (first && evidence.own.commands.length > 0) await withTimeout(searchMs, search(first));
  return [...found]
    .filter((file) => !isTracked(file))
    .sort()
    .slice(0, mostNamed);
}

async function otherRepositories(first: Timeline, timelines: Timeline[], own: Claims): Promise<string[]> {
  const { environment, contents } = first.checkpoints.context;
  const { folder, histories } = first.latest;
  const named = own.commands.flatMap(({ directory, words }) =>
    words.map((word) => path.resolve(directory, word.replace(/^~(?=\/)/, environment.HOME ?? os.homedir()))),
  );
  const context = { directory: folder, environment };
  const ignored = histories.some(({ prefix }) => prefix === '')
    ? await listIgnoredFolders(context, contents.scratch).catch(unlessGitFails)
    : [];
  const nested = (ignored ?? [])
    .filter((name) => path.basename(name) !== 'node_modules')
    .flatMap((name) => [path.resolve(folder, name), ...childrenOf(path.resolve(folder, name))])
    .filter((each) => fs.existsSync(path.join(each, '.git', 'HEAD')));

  const seen = new Set(
    timelines.flatMap(({ latest }) =>
      latest.histories.map(({ prefix }) => path.resolve(latest.folder, prefix)),
    ),
  );
  return [...new Set([...[...new Set(named)].flatMap((file) => repositoryOf(file) ?? []), ...nested])]
    .filter((directory) => !seen.has(directory) && !isHomeOrRoot({ directory, environment }))
    .slice(0, mostRepositories);
}

async function writtenByCommands(
  directory: string,
  first: Timeline,
  evidence: TurnEvidence,
): Promise<string[]> {
  const { environment, contents } = first.checkpoints.context;
  const commands = evidence.own.commands.map((command) => ({ ...command, directory }));
  const attributor = new Attributor({ ...evidence, own: { ...evidence.own, commands } });
  const between = { from: first.opening.takenAt, to: Date.now() };
  const listed = await listRepository({ directory, environment }, contents.scratch).catch(unlessGitFails);
  const disk = new Disk(directory);
  const written: string[] = [];
  await inSlices([...(listed?.untracked ?? []), ...(listed?.tracked ?? [])], (name) => {
    const at = name.endsWith('/') ? 0 : Math.floor(changedAt(disk, name));
    if (at < between.from) return;
    const step: FileStep = { path: name, marks: [], byGit: false, between, times: [at] };
    const file = path.join(directory, name);
    if (attributor.attribute(file, [step])[0]?.own) written.push(file);
  });
  return written;
}

function repositoryOf(file: string): string | undefined {
  if (fs.existsSync(path.join(file, '.git'))) return realPath(file);
  return file === path.dirname(file) ? undefined : repositoryOf(path.dirname(file));
}

function childrenOf(folder: string): string[] {
  try {
    const children = fs.readdirSync(folder, { withFileTypes: true });
    return children.flatMap((child) => (child.isDirectory() ? path.join(folder, child.name) : []));
  } catch {
    // A folder that has gone, or cannot be entered, holds no repository that the agent wrote in.
    return [];
  }
}
