import { msg, recorded, type Text } from '../../i18n/phrase';
import type { Ask } from '../../model/approval';
import { oneLine, visible } from '../../model/text';

/** The whole of what is asked. Nothing is cut, and nothing in it can hide or reorder the rest. */
export function describeAsk(ask: Ask): string {
  return visible(wordsOf(ask));
}

/** One line for a row or a toast. It may be cut, so nothing is approved from it alone. */
export function askHeadline(ask: Ask): Text {
  const short = (text: string) => oneLine(visible(text), 200);
  switch (ask.kind) {
    case 'command':
      return msg`Allow ${short(ask.command)}?`;
    case 'files':
      return msg`Allow changes to ${short(ask.paths.join(', '))}?`;
    case 'plan':
      return msg`Go ahead with its plan?`;
    case 'questions':
      return short(ask.questions.map(({ text }) => text).join(' '));
    case 'tool':
      return msg`Allow ${short(ask.tool)}?`;
    case 'terminal':
      return msg`Answer in the terminal: ${recorded(short(ask.description))}`;
  }
}

function wordsOf(ask: Ask): string {
  switch (ask.kind) {
    case 'command':
      return ask.command;
    case 'files':
      return `${ask.paths.join('\n')}\n\n${ask.preview}`.trimEnd();
    case 'plan':
      return ask.plan;
    case 'questions':
      return ask.questions
        .map(({ text, options }) => [text, ...options.map(({ label }) => `- ${label}`)].join('\n'))
        .join('\n\n');
    case 'tool':
      return `${ask.tool} ${ask.input}`;
    case 'terminal':
      return ask.description;
  }
}
