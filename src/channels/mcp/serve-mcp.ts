import readline from 'node:readline';
import { McpServer, type McpScope } from '../../contract/mcp-server';
import type { Home } from '../../platform/paths';

/** Serves the tools on standard input and output, a message to a line, until the input ends. */
export function serveMcp(installation: { home: Home; version: string }, scope: McpScope): void {
  const server = new McpServer(installation, scope);
  readline.createInterface(process.stdin).on('line', (line) => {
    if (line.trim()) void server.reply(line).then((reply) => reply && process.stdout.write(`${reply}\n`));
  });
}
