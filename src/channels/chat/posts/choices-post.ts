import type { Choice } from '../../../contract/intent';
import type { Language } from '../../../contract/language';
import { dotted, visible } from '../../../model/text';
import { plain } from '../linked-chat';
import type { Outgoing } from '../memory';
import { replyPhrases } from '../phrases/reply-phrases';

interface Question {
  /** The id under which the chosen reading is acted on. */
  request: string;
  question: string;
  choices: Choice[];
}

/** A button shows only the start of its label, so the text has each choice in full. */
export function choicesPost({ request, question, choices }: Question, language: Language): Outgoing {
  if (choices.length === 0) return plain(question);
  const lines = choices.map(
    ({ label, detail, project }, at) => `${at + 1}. ${label} (${dotted(project, detail)})`,
  );
  return {
    spans: [{ text: visible(question), style: 'bold' }, { text: visible(['', ...lines].join('\n')) }],
    buttons: [
      ...choices.map(({ label }, at) => [{ label: `${at + 1}. ${label}`, data: String(at) }]),
      [{ label: replyPhrases[language].doNothing, data: 'nothing' }],
    ],
    card: { kind: 'choices', request, choices },
  };
}
