import fs from 'node:fs';
import path from 'node:path';
import { findCommand } from '../../agents/find-command';
import { gitVersion } from '../../changes/git';
import type { OutputOf } from '../../contract/devam';
import { listKeepers } from '../../keeper/folder';
import { messageOf } from '../../model/errors';
import { plural } from '../../model/text';
import { writeDurably } from '../../platform/write-file';
import type { CatalogEntry } from '../../store/catalog';
import { surveyAgents } from '../core/agents';
import { ownEnvironment } from '../core/environments';
import { findProjectAt, projectAt } from '../core/find-project';
import type { Operation, Work } from '../core/work';
import { summariseProject } from '../tasks/overview';

type Check = OutputOf<'doctor'>[number];

export const doctor: Operation<'doctor'> = async (work, { directory }) => {
  const { version, kind, home } = work.options;
  const owner = `${version}, owned by ${kind === 'serve' ? 'devam serve' : 'a window'} (process ${process.pid})`;
  const here = directory === undefined ? undefined : await findProjectAt(work, directory);
  const unregistered =
    'This folder is in no project, so its agents were not looked for. Run `devam project add`.';
  return [
    { name: 'Devam', state: 'ok', detail: owner },
    await attempt('Home', 'wrong', () => {
      checkWritable(home.root);
      return `${home.root}, ${plural(listKeepers(home).length, 'live session')}`;
    }),
    await attempt('git', 'wrong', () => gitVersion(ownEnvironment())),
    ...(here
      ? await checkAgents(work, here.entry)
      : [{ name: 'Agents', state: 'absent', detail: unregistered } as const]),
    ...(await Promise.all(work.projects.catalog.projects().map((entry) => checkProject(work, entry)))),
  ];
};

async function checkAgents(work: Work, entry: CatalogEntry): Promise<Check[]> {
  try {
    const environment = await work.projects.environments.of(entry);
    const where = async (id: string) => (await findCommand(id, entry.settings, environment)).file;
    const agents = await surveyAgents(work, entry);
    return await Promise.all(agents.map(({ id, name }) => attempt(name, 'absent', () => where(id))));
  } catch (error) {
    return [{ name: 'Agents', state: 'wrong', detail: messageOf(error) }];
  }
}

async function checkProject(work: Work, entry: CatalogEntry): Promise<Check> {
  const name = `Project ${entry.name}`;
  const { problem, current, history } = await summariseProject(work, entry);
  if (problem) return { name, state: 'wrong', detail: problem.message };
  return attempt(name, 'wrong', async () => {
    checkWritable(entry.storeDirectory);
    const megabytes = (await (await work.projects.open(entry.id)).contents.size()) / 1e6;
    const held = `${plural(current + history, 'task')}, ${megabytes.toFixed(1)} MB of file contents`;
    return `${entry.root}: ${held}, store in ${entry.storeDirectory}`;
  });
}

/** Free space says nothing of quotas or permissions, so it tries. */
function checkWritable(directory: string): void {
  const probe = path.join(directory, 'doctor.probe');
  writeDurably(probe, new Uint8Array(64 * 1024));
  fs.rmSync(probe);
}

async function attempt(
  name: string,
  otherwise: Check['state'],
  look: () => string | Promise<string>,
): Promise<Check> {
  try {
    return { name, state: 'ok', detail: await look() };
  } catch (error) {
    return { name, state: otherwise, detail: messageOf(error) };
  }
}

export const listAgents: Operation<'agent.list'> = async (work, { directory }) =>
  surveyAgents(work, (await projectAt(work, directory)).entry);
