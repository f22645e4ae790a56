import fs from 'node:fs';
import path from 'node:path';
import { offerOf } from '../../agents/registry';
import { gitList } from '../../changes/git';
import { checkoutOf } from '../../changes/locate';
import { msg } from '../../i18n/phrase';
import { DevamError } from '../../model/errors';
import { namedAgent } from '../core/agents';
import { ownEnvironment } from '../core/environments';
import { projectAt } from '../core/find-project';
import { currentRun, runNamed } from '../core/run-state';
import { followRedirects } from '../core/task-state';
import { perWork, type Operation, type Work } from '../core/work';
import { firstAgent } from './start-run';

const mostSuggestions = 20;
/** Long enough for one word to be typed on one listing. */
const listingLastsMs = 5000;
/** Bounds the walk of a folder that is no repository. */
const mostWalked = 20_000;

interface Composer {
  task?: number;
  run?: number;
  directory?: string;
  agent?: string;
}

export const completeCommands: Operation<'completion.commands'> = async (work, composer) => {
  const { entry, directory, agent } = await targetOf(work, composer);
  const { id } = agent === undefined ? await firstAgent(work, entry) : namedAgent(entry, agent);
  const environment = await work.projects.environments.of(entry);
  return (await offerOf(id, entry.settings, { directory, environment })).commands;
};

export const completeFiles: Operation<'completion.files'> = async (work, { query, ...composer }) => {
  const { directory } = await targetOf(work, composer);
  const wanted = query.toLowerCase();
  return (await filesIn(work, directory))
    .map((name) => ({ name, rank: rankOf(name.toLowerCase(), wanted) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.name.length - b.name.length)
    .slice(0, mostSuggestions)
    .map(({ name }) => name);
};

/** Lower is better, and -1 is no match. */
function rankOf(name: string, query: string): number {
  const base = name.slice(name.lastIndexOf('/') + 1);
  const inOrder = () => {
    let at = 0;
    return Array.from(query).every((letter) => (at = name.indexOf(letter, at) + 1) > 0);
  };
  const rank = [base.startsWith(query), base.includes(query), name.includes(query)].indexOf(true);
  return rank >= 0 ? rank : inOrder() ? 3 : -1;
}

/** Where a composer's words would go: to a task's run, or to a new task in a directory. */
async function targetOf(work: Work, { task, run: number, directory, agent }: Composer) {
  if (task !== undefined) {
    const context = followRedirects(await work.projects.task(task));
    const run = number === undefined ? currentRun(context) : runNamed(context, number);
    const place = run && fs.existsSync(run.directory) ? run : context.task;
    return { entry: context.project.entry(), directory: place.directory, agent: (run ?? context.task).agent };
  }
  if (directory === undefined) throw new DevamError('bad-input', msg`Name a task or a directory.`);
  const { entry, checkout } = await projectAt(work, directory);
  return { entry, directory: checkout, agent };
}

const latestListing = perWork(
  (): { current?: { directory: string; at: number; files: Promise<string[]> } } => ({}),
);

function filesIn(work: Work, directory: string): Promise<string[]> {
  const latest = latestListing(work);
  const at = work.options.now();
  if (latest.current?.directory !== directory || at - latest.current.at > listingLastsMs)
    latest.current = { directory, at, files: listFiles(directory) };
  return latest.current.files;
}

async function listFiles(directory: string): Promise<string[]> {
  const repo = { directory, environment: ownEnvironment() };
  if (await checkoutOf(repo))
    return [
      ...new Set(await gitList(repo, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])),
    ];

  const [folders, files]: [string[], string[]] = [[''], []];
  for (const folder of folders) {
    if (files.length + folders.length > mostWalked) break;
    const entries = await fs.promises
      .readdir(path.join(directory, folder), { withFileTypes: true })
      .catch(() => []);
    for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules'))
      (entry.isDirectory() ? folders : files).push(path.posix.join(folder, entry.name));
  }
  return files;
}
