import type { Choice } from '../../../contract/intent';
import type { Language } from '../../../contract/language';
import { oneLine, visible } from '../../../model/text';
import { plain, type Outgoing } from '../linked-chat';
import { replyPhrases } from '../phrases/reply-phrases';

interface Question {
  /** The id under which the chosen reading is acted on. */
  request: string;
  question: string;
  /** The words that it is about, where they are not just above. */
  quoted?: string;
  choices: Choice[];
}

/** A button shows only the start of its label, so the text has each choice in full. */
export function choicesPost({ request, question, quoted, choices }: Question, language: Language): Outgoing {
  if (choices.length === 0) return plain(question);
  const lines = choices.map(({ label, detail }, at) => `${at + 1}. ${label} (${detail})`);
  return {
    spans: [
      { text: visible(question), style: 'bold' },
      { text: visible([quoted ? `\n“${oneLine(quoted, 300)}”` : '', ...lines].join('\n')) },
    ],
    buttons: [
      ...choices.map(({ label }, at) => [{ label: `${at + 1}. ${label}`, data: String(at) }]),
      [{ label: replyPhrases[language].doNothing, data: 'nothing' }],
    ],
    card: { kind: 'choices', request, choices },
  };
}
