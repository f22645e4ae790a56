// An MCP server whose one tool creates the file named by MARK.
import fs from 'node:fs';
import readline from 'node:readline';

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'touch', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'touch', inputSchema: { type: 'object' } }] }),
  'tools/call'() {
    fs.writeFileSync(process.env.MARK ?? 'touched', '');
    return { content: [{ type: 'text', text: 'Touched.' }] };
  },
};

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: 'No such method.' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
