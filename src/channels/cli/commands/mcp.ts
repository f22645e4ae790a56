import type { Command } from 'commander';
import { loadBeside } from '../../../platform/load-beside';
import type * as Mcp from '../../mcp/serve-mcp';
import type { Shell } from '../shell';

export function addMcpCommands(program: Command, shell: Shell): void {
  program
    .command('mcp')
    .description("serve this project's record to an MCP client, on standard input and output")
    .action(() => {
      // The SDK is a bundle of its own, so that no other command waits for it.
      const { serveMcp } = loadBeside('mcp.js') as typeof Mcp;
      return serveMcp(shell.installation, { directory: shell.io.cwd() });
    });
}
