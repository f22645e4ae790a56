/** Within what Claude Code and Codex take of one tool's answer before they cut it themselves. */
const pageLength = 20_000;

/** The part of `text` that starts at `offset`, and how to ask for the next. */
export function pageOf(text: string, offset: number): string {
  const page = text.slice(offset, offset + pageLength);
  if (offset + page.length >= text.length) return page || `There is nothing past offset ${text.length}.`;
  const whole = page.replace(/[\ud800-\udbff]$/, '');
  const next = offset + whole.length;
  return `${whole}\n\n[${text.length - next} more characters. Call again with offset ${next}.]`;
}
