import { histories } from '../../agents/history/histories';
import { DevamError, messageOf } from '../../model/errors';
import type { Run } from '../../model/run';
import { recordedAgent } from '../projects/agents';
import type { Held } from '../projects/open-project';
import { readRun } from '../reading/run-state';
import type { Work } from '../work';
import { findTranscripts, pastOf } from './found';
import { Intake } from './intake';
import { knownOf } from './known';
import { stopWatching } from './stop-watching';

/**
 * Comes before a keeper is given a conversation. It refuses one that runs outside, and records what was done there:
 * from now until that keeper ends, the transcript's turns are taken to be the keeper's.
 */
export async function takeOver(work: Work, { project, task }: Held, run: Run): Promise<void> {
  const { launch, session } = readRun(project.store, run);
  const history = histories.find(({ agent }) => agent === run.agent);
  if (launch || !history || !session?.providerId || !session.configDirectory) return;
  const { providerId, configDirectory } = session;
  const known = knownOf(project.store, providerId);
  if (!known || known.heldUntil === Infinity) return;

  const warn = (error: unknown) =>
    work.setting.log.warn(`Task ${task.number}'s transcript: ${messageOf(error)}`);
  const [found] =
    (await findTranscripts(history, configDirectory, (each) => each.providerId === providerId).catch(warn)) ??
    [];
  if (found?.running) {
    const { name } = recordedAgent(project.entry(), run.agent);
    const cause = `#${task.number} is still running outside Devam, open in another ${name}, so nothing was sent.`;
    throw new DevamError('conflict', `${cause} Quit that one, then continue.`);
  }
  if (found && found.modifiedAt > known.heldUntil && found.size !== known.imported?.size) {
    const past = pastOf(found);
    await past.records.read();
    const intake = new Intake(work, project);
    await intake.add({ found, past, current: false });
    await intake.finish();
  }
  const rest = project.store.get('session', session.id);
  if (rest?.watchedSince !== undefined) stopWatching(project, rest);
}
