import { ForgeVariables } from '../../contract/operations/forge';
import type { Repository } from '../../model/forge';
import { forAgents } from '../core/environments';
import type { OpenProject } from '../core/projects';
import { perWork, type Work } from '../core/work';
import type { Forge } from './forge';
import type { GitHubClient } from './github-client';
import { Tokens } from './tokens';

const ownVariables = (work: Work) => forAgents(work.options.environment ?? process.env);

export const tokensOf = perWork((work) => new Tokens(ownVariables(work)));

/** By API. */
const clientsOf = perWork(() => new Map<string, GitHubClient>());

/** The only place that knows which forge a repository is on. Octokit is loaded at its first use. */
export async function forgeOf(work: Work, repository: Repository): Promise<Forge> {
  const [{ GitHubClient }, { gitHub }] = await Promise.all([import('./github-client'), import('./github')]);
  const { api } = repository;
  const client = clientsOf(work).get(api) ?? new GitHubClient(api, tokensOf(work), () => work.options.now());
  clientsOf(work).set(api, client);
  return gitHub(client, repository);
}

/** The shortest time between two polls that the repository's forge has asked for. */
export function leastPollMs(work: Work, { api }: Repository): number {
  return clientsOf(work).get(api)?.pollMs ?? 0;
}

/**
 * Begins something that the person asked for: takes their terminal's tokens, and answers with the variables that hold.
 * It throws for a project that is not trusted.
 */
export async function beginRequest(work: Work, project: OpenProject, given: ForgeVariables = {}) {
  const environment = await project.environment();
  const inherited = ForgeVariables.parse(environment);
  tokensOf(work).renew(inherited, given);
  return { environment, variables: { ...inherited, ...given } };
}
