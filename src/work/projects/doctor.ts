import fs from 'node:fs';
import path from 'node:path';
import { definitionOf, findCommand } from '../../agents/registry';
import { gitVersion } from '../../changes/git';
import type { OutputOf } from '../../contract/devam';
import { counted, joined, msg, type Text, type WithPhrases } from '../../i18n/phrase';
import { listKeepers } from '../../keeper/folder';
import { abilitiesOf, programSettings, type AgentTraits } from '../../model/agent';
import { messageOf, textOf } from '../../model/errors';
import { writeDurably } from '../../platform/write-file';
import type { CatalogEntry } from '../../store/catalog';
import { sweepContents, sweepSpools } from '../changes/sweep-contents';
import { surveyAgents } from '../core/agents';
import { ownEnvironment } from '../core/environments';
import { findProjectAt, projectAt } from '../core/find-project';
import type { Operation, Work } from '../core/work';
import { summariseProject } from '../tasks/overview';
import { diskUse } from './disk-use';

type Check = WithPhrases<OutputOf<'doctor'>[number]>;

export const doctor: Operation<'doctor'> = async (work, { directory }) => {
  const { version, kind, home } = work.options;
  const owner = msg`${version}, owned by ${kind === 'serve' ? 'devam serve' : msg`a window`} (process ${process.pid})`;
  const here = directory === undefined ? undefined : await findProjectAt(work, directory);
  const unregistered = msg`This folder is in no project, so its agents were not looked for. Run \`devam project add\`.`;
  return [
    { name: 'Devam', state: 'ok', detail: owner },
    await attempt(msg`Home`, 'wrong', () => {
      checkWritable(home.root);
      return msg`${home.root}, ${counted(listKeepers(home).length, 'live session')}`;
    }),
    await attempt('git', 'wrong', () => gitVersion(ownEnvironment())),
    ...(here
      ? await checkAgents(work, here.entry)
      : [{ name: msg`Agents`, state: 'absent', detail: unregistered } as const]),
    ...(await Promise.all(work.projects.catalog.projects().map((entry) => checkProject(work, entry)))),
    ...(await checkDisk(work)),
  ];
};

async function checkAgents(work: Work, entry: CatalogEntry): Promise<Check[]> {
  try {
    const environment = await work.projects.environments.of(entry);
    const check = async (agent: AgentTraits): Promise<Check> => {
      const found = await attempt(agent.name, 'absent', async () => {
        const { file } = await findCommand(agent.id, entry.settings, environment);
        return joined([file, joined(abilitiesOf(agent), ', ')], ' · ');
      });
      // Most people have only some of the agents. One that they have chosen gets the whole reason.
      const isChosen =
        agent.id === entry.settings.defaultAgent || programSettings(entry.settings, agent.id).executable;
      const installs =
        found.state === 'absent' && !isChosen && definitionOf(agent.id, entry.settings).program.package;
      return { ...found, agent, ...(installs && { detail: msg`not found (npm install -g ${installs})` }) };
    };
    return await Promise.all((await surveyAgents(work, entry)).map(check));
  } catch (error) {
    return [{ name: msg`Agents`, state: 'wrong', detail: textOf(error) }];
  }
}

async function checkProject(work: Work, entry: CatalogEntry): Promise<Check> {
  const name = msg`Project ${entry.name}`;
  const { problem, current, history } = await summariseProject(work, entry);
  if (problem) return { name, state: 'wrong', detail: problem.message };
  return attempt(name, 'wrong', async () => {
    checkWritable(entry.storeDirectory);
    const project = await work.projects.open(entry.id);
    await project.store.verify();
    await sweepContents(work, project);
    const megabytes = (await project.contents.size()) / 1e6;
    return msg`${entry.root}: ${counted(current + history, 'task')}, ${megabytes.toFixed(1)} MB of file contents, store in ${entry.storeDirectory}`;
  });
}

async function checkDisk(work: Work): Promise<Check[]> {
  await sweepSpools(work).catch((error: unknown) =>
    work.options.log.warn(`Removing spools: ${messageOf(error)}`),
  );
  return (await diskUse(work)).map(({ part, name, bytes }) => {
    return { name, state: 'ok', detail: `${(bytes / 1e6).toFixed(1)} MB`, disk: part, bytes };
  });
}

/** Writes a file, since free space alone does not show quotas or permissions. */
function checkWritable(directory: string): void {
  const probe = path.join(directory, 'doctor.probe');
  writeDurably(probe, new Uint8Array(64 * 1024));
  fs.rmSync(probe);
}

async function attempt(
  name: Text,
  otherwise: Check['state'],
  look: () => Text | Promise<Text>,
): Promise<Check> {
  try {
    return { name, state: 'ok', detail: await look() };
  } catch (error) {
    return { name, state: otherwise, detail: textOf(error) };
  }
}

export const listAgents: Operation<'agent.list'> = async (work, { directory }) =>
  surveyAgents(work, (await projectAt(work, directory)).entry);
