const keys =
  /\x1b\[200~[^]*?(?:\x1b\[201~|$)|\x1b\[M[^]{3}|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P][^]*?(?:\x07|\x1b\\)|\x1bO?[^]|[^]/gu;

/** Enter, Ctrl-C and Ctrl-U, in the plain and the kitty encodings. */
const clears = /^(?:[\r\x03\x15]|\x1b\[(?:13|99;5|117;5)u)$/;
/** Up and Ctrl-P, which bring back an earlier prompt. */
const recalls = /^(?:\x1b[[O]A|\x10)$/;

/** How many characters the person has typed and not sent, after `input`. It errs towards there being a draft. */
export function draftAfter(length: number, input: string): number {
  for (const [key] of input.matchAll(keys)) {
    if (clears.test(key)) length = 0;
    else if (recalls.test(key)) length = Infinity;
    else if (key === '\x7f' || key === '\b') length = Math.max(0, length - 1);
    else if (key.startsWith('\x1b[200~')) length += key.replace(/\x1b\[20[01]~/g, '').length;
    else if (key >= ' ') length += 1;
  }
  return length;
}
