import { createHmac } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod';
import { runTokenVariable } from '../../contract/operations/mcp';
import { prepareRuntime } from '../../keeper/client/runtimes';
import type { KeeperSpec } from '../../keeper/operations';
import { messageOf } from '../../model/errors';
import { newToken, sameToken } from '../../platform/ids';
import { JsonFile } from '../../store/json-file';
import { perWork, type Work } from '../core/work';

/** Devam's MCP server, for one launch. A run that cannot have it starts without. */
export async function mcpServersFor(work: Work, launchId: string): Promise<KeeperSpec['mcpServers']> {
  const { home, dist, log } = work.options;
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

/** A token is a launch's id, signed. So any later owner can check it, and it is worth nothing once the launch is gone. */
function tokenFor(work: Work, launchId: string): string {
  return `${launchId}.${createHmac('sha256', signing(work).key).update(launchId).digest('base64url')}`;
}

export function launchIdOf(work: Work, token: string): string | undefined {
  const [launchId = ''] = token.split('.');
  return sameToken(token, tokenFor(work, launchId)) ? launchId : undefined;
}

const signing = perWork(({ options }) => {
  const format = { version: 1, schema: z.object({ key: z.string() }), initial: () => ({ key: newToken() }) };
  const file = JsonFile.open(path.join(options.home.root, 'run-tokens.json'), format);
  if (!file.saved) file.set(file.get());
  return file.get();
});
