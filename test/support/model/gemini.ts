import { together, unescape } from './script';

const isContext = (text) => text.startsWith('<session_context>');
const textsOf = ({ parts }) => parts.flatMap(({ text }) => (text && !isContext(text) ? [text] : []));

/** The Gemini API, as far as Gemini CLI needs it. */
export const gemini = {
  agent: 'gemini',
  handles: (path) => /:(streamG|g)enerateContent$/.test(path),

  read(body, path) {
    const at = body.contents.findLastIndex(
      (content) => content.role === 'user' && textsOf(content).length > 0,
    );
    const later = body.contents.slice(at + 1).flatMap(({ parts }) => parts);
    return {
      aside: !path.includes(':stream'),
      model: /models\/(.+):/.exec(path)[1],
      prompt: at < 0 ? '' : textsOf(body.contents[at]).at(-1),
      results: later.flatMap(({ functionResponse }) =>
        functionResponse ? JSON.stringify(functionResponse) : [],
      ),
      tools: (body.tools ?? []).flatMap(({ functionDeclarations = [] }) =>
        functionDeclarations.map(({ name }) => name),
      ),
    };
  },

  reply(directive, _body, path) {
    const promptTokenCount = directive.tokens ?? 100;
    const answer = {
      candidates: [
        { content: { role: 'model', parts: together(directive).map(partFor) }, finishReason: 'STOP' },
      ],
      usageMetadata: { promptTokenCount, cachedContentTokenCount: 10, candidatesTokenCount: 20 },
    };
    return path.includes(':stream') ? { events: [answer] } : { json: answer };
  },
};

function partFor({ verb, text, name, rest }) {
  const call = (tool, args) => ({ functionCall: { name: tool, args } });
  if (verb === 'RUN' || verb === 'ASK') return call('run_shell_command', { command: text });
  if (verb === 'WRITE') return call('write_file', { file_path: name, content: `${unescape(rest)}\n` });
  if (verb === 'TOOL') return call(name, JSON.parse(rest));
  return { text: unescape(text) };
}
