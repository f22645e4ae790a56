import type { Language } from '../../../i18n/languages';

const en = {
  wants: {
    command: 'wants to run',
    files: 'wants to change',
    plan: 'wants to follow this plan',
    questions: 'asks',
    tool: 'wants to use',
    terminal: 'waits for an answer that only its terminal can give',
  },
  beforeDirectory: 'in',
  tooLong: (length: number) =>
    `It has ${length} characters, too many to show here. Allow it at the desk, or deny it.`,
  notByButtons: 'Buttons cannot answer this. Answer it at the desk, or decline.',
  allow: 'Allow once',
  goAhead: 'Go ahead',
  deny: 'Deny',
  decline: 'Decline',
  send: 'Send',
  notTaken: 'Sent. The agent has not taken it yet.',
  expired: (outcome: string) => `Too late. ${outcome}. Your answer was not applied.`,
  noLongerAsked: 'No longer asked',
  places: {
    editor: 'in the editor',
    cli: 'on the command line',
    terminal: 'in the terminal',
    web: 'on the web page',
  },
  here: 'here',
  allowed: (place: string) => `Allowed ${place}`,
  denied: (place: string) => `Denied ${place}`,
  answered: (place: string) => `Answered ${place}`,
};

const tr: typeof en = {
  wants: {
    command: 'şunu çalıştırmak istiyor',
    files: 'şunları değiştirmek istiyor',
    plan: 'şu planı uygulamak istiyor',
    questions: 'soruyor',
    tool: 'şunu kullanmak istiyor',
    terminal: 'yalnızca terminalinden verilebilecek bir yanıt bekliyor',
  },
  beforeDirectory: 'Dizin:',
  tooLong: (length) =>
    `${length} karakter, burada göstermek için çok uzun. Bilgisayar başında izin verin ya da reddedin.`,
  notByButtons: 'Bu soru düğmelerle yanıtlanamaz. Bilgisayar başında yanıtlayın ya da geri çevirin.',
  allow: 'Bir kez izin ver',
  goAhead: 'Uygula',
  deny: 'Reddet',
  decline: 'Geri çevir',
  send: 'Gönder',
  notTaken: 'Gönderildi. Ajan henüz almadı.',
  expired: (outcome) => `Geç kaldınız. ${outcome}. Yanıtınız uygulanmadı.`,
  noLongerAsked: 'Artık sorulmuyor',
  places: { editor: 'Düzenleyicide', cli: 'Komut satırında', terminal: 'Terminalde', web: 'Web sayfasında' },
  here: 'Burada',
  allowed: (place) => `${place} izin verildi`,
  denied: (place) => `${place} reddedildi`,
  answered: (place) => `${place} yanıtlandı`,
};

/** How the bot asks for an approval, and says what became of it. */
export const approvalPhrases: Record<Language, typeof en> = { en, tr };
