/** What a terminal sends by itself: focus changes, mouse movement and replies to queries. */
const reports =
  /\x1b\[(?:[IO]|<(?:3[2-5]|6[45]);\d+;\d+[Mm]|[?>]?[\d;]*(?:[cnRt]|\$y)|\?\d+u)|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)/g;

/** The part of a terminal's input that the person pressed. */
export function keysIn(input: string): string {
  return input.replace(reports, '');
}
