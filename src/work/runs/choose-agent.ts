import type { AgentSummary } from '../../contract/summaries';
import type { AgentTraits } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { Relation, Run } from '../../model/run';
import type { CatalogEntry } from '../../store/catalog';
import { namedAgent, surveyAgents } from '../projects/agents';
import type { Work } from '../work';

const isAgent = ({ takesMessages }: AgentTraits) => takesMessages !== 'notes';

/** The default agent, or another that is installed. If none is, the default, whose launch will say what is missing. */
export async function firstAgent(work: Work, entry: CatalogEntry): Promise<AgentTraits> {
  const agents = await surveyAgents(work, entry).catch(() => []);
  const found = agents.find(
    (agent) => !agent.problem && (isAgent(agent) || agent.id === entry.settings.defaultAgent),
  );
  return found ?? namedAgent(entry, entry.settings.defaultAgent);
}

/** The agent for a run that follows `earlier`. Throws, before anything is recorded, if it cannot do the job. */
export async function followingAgent(
  work: Work,
  entry: CatalogEntry,
  { relation, earlier, named }: { relation: Relation; earlier?: Pick<Run, 'agent'>; named?: string },
): Promise<AgentTraits> {
  const agents = await surveyAgents(work, entry);
  const id = named ?? (relation === 'retry' ? earlier?.agent : undefined);
  const agent = id === undefined ? anotherAgent(agents, relation, earlier?.agent) : namedAgent(entry, id);
  const problem = agents.find((each) => each.id === agent.id)?.problem;
  if (problem) throw new DevamError('agent-missing', problem);
  if (relation === 'review' && !agent.reviews) {
    const next = 'Review with Claude Code or Codex, or give it `readOnly` arguments in devam.customAgents.';
    throw new DevamError('refused', `Devam has no way to keep ${agent.name} from writing. ${next}`);
  }
  return agent;
}

/** A second opinion is worth most from someone else. Only a hand-off makes no sense to the same agent. */
function anotherAgent(agents: AgentSummary[], relation: Relation, earlier: string | undefined): AgentTraits {
  const able = agents.filter(
    (agent) => !agent.problem && (relation === 'review' ? agent.reviews : isAgent(agent)),
  );
  const agent = able.find(({ id }) => id !== earlier) ?? (relation === 'handoff' ? undefined : able[0]);
  if (agent) return agent;
  throw new DevamError(
    'agent-missing',
    'No other agent was found. Install Claude Code or Codex; `devam doctor` says more.',
  );
}
