import type { AgentSettings } from '../model/agent';
import { DevamError } from '../model/errors';
import type { Adapter } from './adapter';
import { claudeAdapter } from './claude/adapter';
import { codexAdapter } from './codex/adapter';
import { customAdapter } from './custom/adapter';
import { customAgentsOf } from './presets';
import { shellAdapter } from './shell/adapter';

const builtIn: Record<string, Adapter> = {
  claude: claudeAdapter,
  codex: codexAdapter,
  shell: shellAdapter,
};

export function adapterFor(agentId: string, settings: AgentSettings): Adapter {
  const custom = customAgentsOf(settings).find(({ id }) => id === agentId);
  const adapter = custom ? customAdapter(custom) : builtIn[agentId];
  if (!adapter) throw new DevamError('agent-missing', `There is no agent "${agentId}".`);
  return adapter;
}
