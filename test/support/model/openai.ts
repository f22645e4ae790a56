import { randomUUID } from 'node:crypto';
import { together, unescape } from './script';

/** The OpenAI Responses API, as far as Codex needs it. */
export const openai = {
  agent: 'codex',
  handles: (path) => path.endsWith('/responses'),

  read(body) {
    const at = body.input.findLastIndex((item) => item.role === 'user');
    const results = body.input.slice(at + 1).filter((item) => item.type?.endsWith('_output'));
    return {
      aside: Boolean(body.text?.format),
      prompt: body.input[at]?.content.at(-1)?.text ?? '',
      results: results.map((result) => JSON.stringify(result.output)),
      tools: (body.tools ?? []).flatMap(
        ({ name, tools }) => tools?.map((tool) => `${name}__${tool.name}`) ?? name ?? [],
      ),
    };
  },

  reply(directive) {
    const id = `resp_${randomUUID()}`;
    const usage = {
      input_tokens: directive.tokens ?? 100,
      input_tokens_details: { cached_tokens: 10 },
      output_tokens: 20,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: (directive.tokens ?? 100) + 20,
    };
    return {
      events: [
        { type: 'response.created', response: { id } },
        ...together(directive).map((each) => ({
          type: 'response.output_item.done',
          item: { id: `item_${randomUUID()}`, ...itemFor(each) },
        })),
        { type: 'response.completed', response: { id, usage } },
      ],
    };
  },
};

function itemFor({ verb, text, name, rest }) {
  const call = (tool, input) => ({
    type: 'function_call',
    call_id: `call_${randomUUID()}`,
    name: tool,
    arguments: JSON.stringify(input),
  });
  if (verb === 'RUN') return call('exec_command', { cmd: text });
  if (verb === 'ASK') {
    const escalation = { sandbox_permissions: 'require_escalated', justification: 'The task needs it.' };
    return call('exec_command', { cmd: text, ...escalation });
  }
  if (verb === 'WRITE') {
    const lines = unescape(rest).replace(/^/gm, '+');
    const patch = `*** Begin Patch\n*** Add File: ${name}\n${lines}\n*** End Patch`;
    return call('exec_command', { cmd: `apply_patch <<'PATCH'\n${patch}\nPATCH` });
  }
  if (verb === 'TOOL') {
    // A tool in a namespace, as an MCP server's are, is written `mcp__server__tool`.
    const [, namespace, tool = name] = /^(.+)__(.+)$/.exec(name) ?? [];
    return { ...call(tool, JSON.parse(rest)), namespace };
  }
  return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: unescape(text) }] };
}
