import { oneLine } from '../../model/text';

const signature = /^\[Agent: [^\]\n]*\] /;

/** An agent's words, for a place that otherwise holds the person's. They are one line, so none can stand unsigned. */
export function signed(name: string, text: string): string {
  return `[Agent: ${oneLine(name.replaceAll(']', ')'), 80)}] ${oneLine(text, text.length)}`;
}

export function isSigned(line: string): boolean {
  return signature.test(line);
}

/** A task's notes, by who wrote them. */
export function byAuthor(notes: string): { person: string; agents: string[] } {
  const lines = notes.split('\n');
  return {
    person: lines
      .filter((line) => !isSigned(line))
      .join('\n')
      .trim(),
    agents: lines.filter(isSigned),
  };
}
