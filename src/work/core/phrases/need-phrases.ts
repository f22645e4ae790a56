import type { Language } from '../../../i18n/languages';
import { plural } from '../../../model/text';

const en = {
  allow: (what: string) => `Allow ${what}?`,
  allowChanges: (paths: string) => `Allow changes to ${paths}?`,
  allowPlan: 'Go ahead with its plan?',
  answerInTerminal: (what: string) => `Answer in the terminal: ${what}`,
  waiting: 'It waits for you in its terminal.',
  undelivered: (count: number) => `${plural(count, 'message')} not delivered. Continue to send.`,
  held: (count: number) => `${plural(count, 'message')} held, for you to send, edit or drop.`,
  findings: (count: number) => plural(count, 'finding'),
  finished: 'Finished.',
  watched: 'Outside, watch only. Quit it there, and it can be continued here.',
  interrupted: 'Its process was ended from outside. Continue takes it up again.',
  unconfirmed: 'Your message may not have arrived, and will not be sent again.',
  refused: 'Your message was not taken, and is held.',
  forgotten: (agent: string) =>
    `${agent} no longer has this conversation, so a new one was started from the brief.`,
};

const tr: typeof en = {
  allow: (what) => `${what} için izin verilsin mi?`,
  allowChanges: (paths) => `${paths} değiştirilsin mi?`,
  allowPlan: 'Planı uygulansın mı?',
  answerInTerminal: (what) => `Terminalde yanıtlayın: ${what}`,
  waiting: 'Terminalinde sizi bekliyor.',
  undelivered: (count) => `${count} mesaj iletilmedi. Göndermek için göreve devam edin.`,
  held: (count) => `${count} mesaj bekletiliyor: gönderebilir, düzenleyebilir ya da silebilirsiniz.`,
  findings: (count) => `${count} bulgu`,
  finished: 'Bitirdi.',
  watched: 'Dışarıda çalışıyor, yalnızca izleniyor. Orada kapatırsanız burada devam edebilirsiniz.',
  interrupted: 'Süreci dışarıdan sonlandırıldı. Devam ederseniz kaldığı yerden sürer.',
  unconfirmed: 'Mesajınız ulaşmamış olabilir; yeniden gönderilmeyecek.',
  refused: 'Mesajınız kabul edilmedi ve bekletiliyor.',
  forgotten: (agent) => `${agent} bu konuşmayı artık hatırlamıyor; özetten yeni bir konuşma başlatıldı.`,
};

export type NeedPhrases = typeof en;

/** What a run needs from the person, and what they are told of it. */
export const needPhrases: Record<Language, NeedPhrases> = { en, tr };
