/**
 * What the scripted model does with a prompt. Directives are lines of the prompt's last paragraph, taken one for each
 * reply, so that a brief which quotes earlier prompts does not run them again:
 *
 *     @SAY text         answers (`\n` is a line break)
 *     @RUN command      runs a shell command
 *     @ASK command      the same, asking to leave the sandbox where the agent has one
 *     @WRITE path text  creates a file
 *     @TOOL name json   calls any tool (Claude Code: a list of inputs calls it for each, all at once)
 *     @STREAM text      says this, and goes on with the next directive (only the scripted agent)
 *     @HOLD name        waits for `model.release(name)`, then takes the next directive
 *     @BIG tokens       says that the conversation is this long with the next reply, so that the agent compacts it
 *     @FAIL status      fails with that HTTP status (Claude Code: `429 resets SECONDS` is a subscription's limit)
 *
 * When they run out it answers "Done."
 */
export function directivesOf(prompt) {
  const paragraph = prompt
    .replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, '')
    .trim()
    .split(/\n\s*\n/)
    .at(-1);
  return [
    ...paragraph.matchAll(/@(SAY|RUN|ASK|WRITE|TOOL|STREAM|HOLD|BIG|FAIL) ([^\n]*?)(?= @[A-Z]+ |$)/gm),
  ].map(([, verb, rest]) => {
    const text = rest.trim();
    const [name] = text.split(' ', 1);
    return { verb, text, name, rest: text.slice(name.length + 1) };
  });
}

export const unescape = (text) => text.replaceAll('\\n', '\n');

/** `@ASK one ||| two` asks for both commands in one reply (Codex and Gemini CLI). */
export function together(directive) {
  if (directive.verb !== 'ASK') return [directive];
  return directive.text.split(' ||| ').map((text) => ({ ...directive, text }));
}
