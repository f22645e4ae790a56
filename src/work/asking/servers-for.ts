import path from 'node:path';
import { runTokenVariable } from '../../contract/operations/asking';
import { prepareRuntime } from '../../keeper/client/runtime';
import type { KeeperSpec } from '../../keeper/spec';
import { messageOf } from '../../model/errors';
import type { Work } from '../work';
import { tokenFor } from './run-token';

/** Devam's MCP server, for one launch. A run that cannot have it starts without. */
export async function serversFor(work: Work, launchId: string): Promise<KeeperSpec['mcpServers']> {
  const { home, dist, log } = work.setting;
  try {
    const program = path.join(await prepareRuntime(home, dist), 'mcp.js');
    const environment = {
      ELECTRON_RUN_AS_NODE: '1',
      DEVAM_HOME: home.root,
      [runTokenVariable]: tokenFor(work, launchId),
    };
    return { devam: { file: process.execPath, args: [program], environment } };
  } catch (error) {
    log.warn(`A run starts without Devam's tools: ${messageOf(error)}`);
    return {};
  }
}
