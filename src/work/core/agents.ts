import { agentsOf, definitionOf, findCommand } from '../../agents/registry';
import type { AgentSummary } from '../../contract/summaries';
import type { AgentTraits } from '../../model/agent';
import { messageOf } from '../../model/errors';
import type { CatalogEntry } from '../../store/catalog';
import type { Projects } from './projects';

/** A project's agents, the default first, each with the reason if it cannot be started. */
export async function surveyAgents(
  { projects }: { projects: Projects },
  entry: CatalogEntry,
): Promise<AgentSummary[]> {
  const { settings } = entry;
  const environment = await projects.environments.of(entry);
  const isDefault = ({ id }: AgentTraits) => Number(id === settings.defaultAgent);
  const agents = agentsOf(settings).toSorted((a, b) => isDefault(b) - isDefault(a));
  return Promise.all(
    agents.map((agent) =>
      findCommand(agent.id, settings, environment).then(
        () => agent,
        (error: unknown) => ({ ...agent, problem: messageOf(error) }),
      ),
    ),
  );
}

/** An agent that a person named. */
export function namedAgent({ settings }: CatalogEntry, id: string): AgentTraits {
  return definitionOf(id, settings, 'bad-input').traits;
}

/** The agent of a recorded run, which settings may no longer describe. */
export function recordedAgent({ settings }: CatalogEntry, id: string): AgentTraits {
  const gone = { id, name: id, resumes: false, reviews: false, takesMessages: 'blind' } as const;
  return agentsOf(settings).find((each) => each.id === id) ?? gone;
}
