import type { Language } from '../../../i18n/languages';

const en = {
  allow: (what: string) => `Allow ${what}?`,
  allowChanges: (paths: string) => `Allow changes to ${paths}?`,
  allowPlan: 'Go ahead with its plan?',
  answerInTerminal: (what: string) => `Answer in the terminal: ${what}`,
  unconfirmed: 'Your message may not have arrived, and will not be sent again.',
  refused: 'Your message was not taken, and is held.',
};

const tr: typeof en = {
  allow: (what) => `${what} için izin verilsin mi?`,
  allowChanges: (paths) => `${paths} değiştirilsin mi?`,
  allowPlan: 'Planı uygulansın mı?',
  answerInTerminal: (what) => `Terminalde yanıtlayın: ${what}`,
  unconfirmed: 'Mesajınız ulaşmamış olabilir; yeniden gönderilmeyecek.',
  refused: 'Mesajınız kabul edilmedi ve bekletiliyor.',
};

export type NeedPhrases = typeof en;

/** What a run needs from the person, and what they are told of it. */
export const needPhrases: Record<Language, NeedPhrases> = { en, tr };
