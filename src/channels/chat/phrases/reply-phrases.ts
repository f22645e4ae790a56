import type { Language } from '../../../i18n/languages';
import { plural } from '../../../model/text';

const en = {
  linked: 'This chat is linked to Devam.',
  help: [
    'Write as you would at the desk: "make the button green", "review it with codex", "what happened yesterday?"',
    'A reply to a message goes to the run that it came from. Only a button approves a command.',
    '/status lists what needs you.',
  ].join('\n'),
  textOnly: 'Devam reads text only. Nothing was sent.',
  waited: (hours: number) => `This waited ${plural(hours, 'hour')} for Devam. Do you still want it?`,
  unknownReply: 'Devam knows of no run behind the message you replied to. Where should this go?',
  focusMoved: 'You have spoken to a task elsewhere since you wrote this. Where should it go?',
  sendTo: (task: number, run?: number) => ({
    label: `Send to #${task}`,
    detail: run ? `run ${run}` : 'its current run',
  }),
  failed: (why: string) => `That failed: ${why}`,
  doNothing: 'Do nothing',
  nothingDone: 'Nothing was done',
  buttonExpired: 'That button has expired. Nothing was done.',
  tapWaited:
    'A tap of yours waited while Devam was away, and nothing was done. Tap again if you still want it.',
  approvalFirst: 'It waits for an approval first. A message never answers one: use its buttons.',
  held: {
    heading: (task: string) => `A message to ${task} is held`,
    reword: 'Reply to this to send other words in its place.',
    send: 'Send now',
    drop: 'Drop',
    sent: 'Sent',
    dropped: 'Dropped',
    gone: 'No longer held',
  },
  takeBack: { label: 'Go back and send', detail: 'stops the other agent' },
  cancelled: (task: number, run: number) => `Your message to #${task} (run ${run}) was cancelled.`,
  unconfirmed: (task: number, run: number) =>
    `Your message to #${task} (run ${run}) may not have arrived, and is not sent again.`,
};

const tr: typeof en = {
  linked: "Bu sohbet Devam'a bağlandı.",
  help: [
    'Bilgisayar başındaymış gibi yazın: "butonu yeşile çevir", "codex ile gözden geçir", "dün ne oldu?"',
    'Bir mesaja verdiğiniz yanıt, o mesajın geldiği çalıştırmaya gider. Komutlar yalnızca düğmeyle onaylanır.',
    '/status sizi bekleyenleri listeler.',
  ].join('\n'),
  textOnly: 'Devam yalnızca metin okur. Hiçbir şey gönderilmedi.',
  waited: (hours) => `Bu mesaj Devam'ı ${hours} saat bekledi. Hâlâ istiyor musunuz?`,
  unknownReply: 'Devam, yanıtladığınız mesajın hangi çalıştırmadan geldiğini bilmiyor. Bu nereye gitsin?',
  focusMoved: 'Bunu yazdıktan sonra başka bir yerden bir göreve mesaj gönderdiniz. Bu nereye gitsin?',
  sendTo: (task, run) => ({
    label: `#${task} numaralı göreve gönder`,
    detail: run ? `çalıştırma ${run}` : 'geçerli çalıştırması',
  }),
  failed: (why) => `Bu işlem başarısız oldu: ${why}`,
  doNothing: 'Bir şey yapma',
  nothingDone: 'Bir şey yapılmadı',
  buttonExpired: 'Bu düğmenin süresi doldu. Bir şey yapılmadı.',
  tapWaited:
    'Devam kapalıyken bir düğmeye dokunmuşsunuz; bir şey yapılmadı. Hâlâ istiyorsanız yeniden dokunun.',
  approvalFirst: 'Önce bir onay bekliyor. Mesajlar onay yerine geçmez: düğmeleri kullanın.',
  held: {
    heading: (task) => `${task} için yazılan bir mesaj bekletiliyor`,
    reword: 'Yerine başka bir şey göndermek için bu mesajı yanıtlayın.',
    send: 'Şimdi gönder',
    drop: 'Sil',
    sent: 'Gönderildi',
    dropped: 'Silindi',
    gone: 'Artık bekletilmiyor',
  },
  takeBack: { label: 'Geri dön ve gönder', detail: 'diğer ajanı durdurur' },
  cancelled: (task, run) => `#${task} (çalıştırma ${run}) için yazdığınız mesaj iptal edildi.`,
  unconfirmed: (task, run) =>
    `#${task} (çalıştırma ${run}) için yazdığınız mesaj ulaşmamış olabilir; yeniden gönderilmeyecek.`,
};

/** What the bot answers to words and taps. */
export const replyPhrases: Record<Language, typeof en> = { en, tr };
