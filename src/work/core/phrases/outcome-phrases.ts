import type { Language } from '../../../i18n/languages';
import { plural } from '../../../model/text';

const en = {
  target: (task: string, agent: string, run: number) => `${task} · ${agent} (run ${run})`,
  wroteDown: (task: string) => `Wrote down ${task}.`,
  answered: (target: string) => `Answered the question of ${target}.`,
  held: (target: string) => `Not sent: the message is held under ${target}.`,
  noted: (target: string) => `Noted under ${target}.`,
  started: {
    first: (target: string) => `Started ${target}.`,
    review: (target: string) => `Started a read-only review of ${target}.`,
    handoff: (target: string) => `Handed over ${target}.`,
    retry: (target: string) => `Started a new attempt at ${target}.`,
    rival: (target: string) => `Started another attempt at ${target}.`,
  },
  sent: (target: string, how: string) => `Sent to ${target}: ${how}.`,
  continuing: (target: string, how: string) => `Continuing ${target}: ${how}.`,
  how: { attach: 'same session', resume: 'conversation resumed' },
  fromBrief: {
    'never-started': 'new conversation from the brief, as the last one had not begun',
    'provider-forgot': 'new conversation from the brief, as the old one is gone',
    'agent-cannot-resume': 'new conversation from the brief, as the old one cannot be resumed',
  },
  otherBranch: (was: string, now = 'a detached HEAD') =>
    `This run last worked on ${was}, and its directory is now on ${now}.`,
  reopened: (task: string) => `${task} was closed, and is open again.`,
  replaced: (agent: string, replacement: string, run: number) =>
    `${replacement} (run ${run}) has taken over in this directory. Going back to ${agent} stops it.`,

  interrupted: (task: string) => `Interrupted ${task}.`,
  nothingWorking: (task: string) => `Nothing of ${task} was working.`,
  markedDone: (task: string) => `Marked ${task} done.`,
  changes: (task: string) => `The changes of ${task}.`,
  findings: (task: string, open: number) =>
    `${task} has ${plural(open, 'open finding')}. Choose which to send.`,
};

const tr: typeof en = {
  target: (task, agent, run) => `${task} · ${agent} (çalıştırma ${run})`,
  wroteDown: (task) => `Kaydedildi: ${task}.`,
  answered: (target) => `Soru yanıtlandı: ${target}.`,
  held: (target) => `Gönderilmedi; mesaj bekletiliyor: ${target}.`,
  noted: (target) => `Not eklendi: ${target}.`,
  started: {
    first: (target) => `Başlatıldı: ${target}.`,
    review: (target) => `Salt okunur inceleme başlatıldı: ${target}.`,
    handoff: (target) => `Devredildi: ${target}.`,
    retry: (target) => `Yeni bir deneme başlatıldı: ${target}.`,
    rival: (target) => `Bir deneme daha başlatıldı: ${target}.`,
  },
  sent: (target, how) => `Gönderildi: ${target}; ${how}.`,
  continuing: (target, how) => `Devam ediliyor: ${target}; ${how}.`,
  how: { attach: 'aynı oturum', resume: 'konuşma kaldığı yerden sürüyor' },
  fromBrief: {
    'never-started': 'önceki konuşma hiç başlamadığı için özetten yenisi açıldı',
    'provider-forgot': 'eski konuşma artık bulunmadığı için özetten yenisi açıldı',
    'agent-cannot-resume': 'eski konuşma sürdürülemediği için özetten yenisi açıldı',
  },
  otherBranch: (was, now) =>
    `Bu çalıştırma en son ${was} dalındaydı; dizini şimdi ${now ? `${now} dalında` : 'hiçbir dalda değil'}.`,
  reopened: (task) => `${task} kapalıydı; yeniden açıldı.`,
  replaced: (agent, replacement, run) =>
    `Bu dizinde işi ${replacement} (çalıştırma ${run}) devraldı. ${agent} ajanına dönerseniz o durdurulur.`,

  interrupted: (task) => `Tur kesildi: ${task}.`,
  nothingWorking: (task) => `${task} görevinde çalışan bir ajan yoktu.`,
  markedDone: (task) => `Bitti olarak işaretlendi: ${task}.`,
  changes: (task) => `${task} görevinin değişiklikleri.`,
  findings: (task, open) => `${task} görevinde ${open} açık bulgu var. Gönderilecekleri seçin.`,
};

/** What came of a request. */
export const outcomePhrases: Record<Language, typeof en> = { en, tr };
