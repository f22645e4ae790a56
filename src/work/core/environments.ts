import { ChatServiceId, chatTokenVariable } from '../../contract/operations/chat';
import { msg } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { Channel } from '../../model/values';
import type { CatalogEntry } from '../../store/catalog';

/** The environment that each project's agents start with. It is never written down, and never shared between projects. */
export class Environments {
  private readonly given = new Map<string, { environment: Environment; channel: Channel }>();

  constructor(
    private readonly owner: 'window' | 'serve',
    private readonly own = process.env,
  ) {}

  set(projectId: string, environment: Environment, channel: Channel): void {
    this.given.set(projectId, { environment, channel });
  }

  /** For a folder that turned out to be another project, moved. */
  copy(fromId: string, toId: string): void {
    const given = this.given.get(fromId);
    if (given) this.given.set(toId, given);
  }

  of({ id, name, root, trusted }: CatalogEntry): Promise<Environment> {
    const given = this.given.get(id);
    if (trusted && this.owner === 'serve' && given?.channel !== 'editor')
      // These were given to Devam, and an agent may be reading a stranger's issue.
      return Promise.resolve(forAgents({ ...this.own, GH_TOKEN: undefined, GH_ENTERPRISE_TOKEN: undefined }));
    if (!trusted || !given) {
      const refusal = new DevamError(
        'untrusted',
        msg`No trusted window has ${name} open, so nothing can start in it. Open it in one, or run \`devam project add\` in ${root}.`,
      );
      return Promise.reject(refusal);
    }
    return Promise.resolve(forAgents(given.environment));
  }
}

/** For reading a repository, which needs git on the PATH and no authority to launch. */
export function ownEnvironment(): Environment {
  return forAgents(process.env);
}

/** Devam's own secrets, and the marks of whatever started it, are not the agent's to inherit. */
const withheld = new Set([
  ...ChatServiceId.options.map(chatTokenVariable),
  'DEVAM_RUN',
  'ELECTRON_RUN_AS_NODE',
]);

export function forAgents(environment: NodeJS.ProcessEnv): Environment {
  const entries = Object.entries(environment).flatMap(([name, value]) =>
    value === undefined || withheld.has(name) ? [] : [[name, value] as const],
  );
  return Object.fromEntries(entries);
}
