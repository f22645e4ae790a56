/** `text` as a one-line box shows it. It keeps its length, so that places in the two agree. */
export function flatten(text: string): string {
  return text.replaceAll('\n', ' ');
}

/** Makes in `text` the one edit that turned its flattened form into `value`. */
export function insertion(text: string, value: string): { text: string; inserted: string } {
  const flat = flatten(text);
  const shorter = Math.min(flat.length, value.length);
  let start = 0;
  while (start < shorter && flat[start] === value[start]) start++;
  let end = 0;
  while (end < shorter - start && flat.at(-1 - end) === value.at(-1 - end)) end++;
  const inserted = value.slice(start, value.length - end);
  return { text: text.slice(0, start) + inserted + text.slice(text.length - end), inserted };
}

/** `text` with the line breaks of `pasted` put back, if it holds that paste. */
export function withLinesOf(pasted: string, text: string): string {
  const lines = pasted.replace(/\r\n?/g, '\n').trim();
  const at = flatten(text).lastIndexOf(flatten(lines));
  return at < 0 ? text : text.slice(0, at) + lines + text.slice(at + lines.length);
}
