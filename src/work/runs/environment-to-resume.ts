import { builtInAgents } from '../../agents/registry';
import type { Environment } from '../../model/agent';
import type { Run } from '../../model/run';
import type { Session } from '../../model/session';

/** An agent finds a conversation only in the config folder that holds it, which this owner's environment may not name. */
export async function environmentToResume(
  { agent, directory }: Run,
  { providerId, configDirectory }: Session,
  environment: Environment,
): Promise<Environment> {
  const history = builtInAgents.find(({ traits }) => traits.id === agent)?.history;
  if (!history || providerId === undefined || configDirectory === undefined) return environment;
  const leadsThere = (each: Environment) =>
    history.configDirectory({ environment: each, directory }) === configDirectory;
  if (leadsThere(environment)) return environment;
  // The folder may have been moved since, or be another machine's.
  const transcripts = await history.transcripts(configDirectory);
  if (!transcripts.some((each) => each.providerId === providerId)) return environment;

  // Naming its usual folder is not the same to Claude Code, which then looks for its log-in elsewhere.
  const usual = Object.fromEntries(
    Object.entries(environment).filter(([name]) => name !== history.configVariable),
  );
  return leadsThere(usual) ? usual : { ...usual, [history.configVariable]: configDirectory };
}
