import { randomUUID } from 'node:crypto';
import { unescape } from './script';

const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
const textsOf = (message) =>
  blocksOf(message).flatMap((block) => (block.type === 'text' ? [block.text] : []));
const isReminder = (text) => text.trimStart().startsWith('<system-reminder>');

/** Each agent's tools for a command and for a new file, and what the second calls its path. */
const toolsOf = {
  opencode: { run: 'bash', write: 'write', path: 'filePath' },
  qwen: { run: 'run_shell_command', write: 'write_file', path: 'file_path' },
  claude: { run: 'Bash', write: 'Write', path: 'file_path' },
};

/** The Anthropic Messages API, as far as these agents need it. All but Claude Code have their name in the URL. */
const messagesApi = (agent) => ({
  agent,
  handles: (path) => path.endsWith('/messages') && (agent === 'claude' || path.startsWith(`/${agent}/`)),

  read(body) {
    const spoken = (message) => textsOf(message).filter((text) => !isReminder(text));
    const at = body.messages.findLastIndex(
      (message) => message.role === 'user' && spoken(message).length > 0,
    );
    const results = body.messages
      .slice(at + 1)
      .flatMap(blocksOf)
      .filter((block) => block.type === 'tool_result');
    return {
      aside: !body.tools?.length,
      prompt: at < 0 ? '' : spoken(body.messages[at]).at(-1),
      results: results.map((result) => JSON.stringify(result.content)),
      tools: (body.tools ?? []).map((tool) => tool.name),
    };
  },

  /** Claude Code reads these only on a subscription. */
  headers: {
    'anthropic-ratelimit-unified-status': 'allowed',
    'anthropic-ratelimit-unified-5h-utilization': '0.42',
    'anthropic-ratelimit-unified-5h-reset': String(Math.floor(Date.now() / 1000) + 7200),
  },

  failureHeaders({ rest }) {
    const reset = /^resets (\d+)/.exec(rest)?.[1];
    const limit = 'anthropic-ratelimit-unified';
    return (
      reset && {
        [`${limit}-status`]: 'rejected',
        [`${limit}-reset`]: reset,
        [`${limit}-representative-claim`]: 'five_hour',
      }
    );
  },

  reply(directive, body) {
    const blocks =
      directive.verb === 'TOOL' && directive.rest.startsWith('[')
        ? JSON.parse(directive.rest).map((input) => use(directive.name, input))
        : [blockFor(directive, toolsOf[agent])];
    const message = {
      id: `msg_${randomUUID()}`,
      type: 'message',
      role: 'assistant',
      model: body.model,
      usage: { input_tokens: directive.tokens ?? 90, cache_read_input_tokens: 10, output_tokens: 20 },
    };
    const stop = { stop_reason: blocks[0].type === 'text' ? 'end_turn' : 'tool_use' };
    if (!body.stream) return { json: { ...message, ...stop, content: blocks } };
    return {
      events: [
        { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
        ...blocks.flatMap(streamed),
        { type: 'message_delta', delta: stop, usage: { output_tokens: 20 } },
        { type: 'message_stop' },
      ],
    };
  },
});

export const anthropic = Object.keys(toolsOf).map(messagesApi);

function streamed(block, index) {
  const [empty, delta] =
    block.type === 'text'
      ? [{ text: '' }, { type: 'text_delta', text: block.text }]
      : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
}

const use = (name, input) => ({ type: 'tool_use', id: `toolu_${randomUUID()}`, name, input });

function blockFor({ verb, text, name, rest }, tools) {
  if (verb === 'RUN' || verb === 'ASK') return use(tools.run, { command: text });
  if (verb === 'WRITE') return use(tools.write, { [tools.path]: name, content: `${unescape(rest)}\n` });
  if (verb === 'TOOL') return use(name, JSON.parse(rest));
  return { type: 'text', text: unescape(text) };
}
