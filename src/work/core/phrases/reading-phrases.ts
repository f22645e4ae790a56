import type { Language } from '../../../i18n/languages';
import { plural } from '../../../model/text';

const en = {
  questions: {
    'several-tasks': 'Which task do you mean?',
    'no-such-task': 'No task matches that.',
    'no-task': 'There is no current task. Which one do you mean?',
    unsure: 'Devam is not sure what that asks for. Which do you mean?',
    empty: 'Nothing was said. Type what you want done.',
  },
  still: (task: number) => `Still #${task}?`,
  closed: (task: number) => `#${task} is closed. Reopen it, or start a new task?`,
  onlyFor: (task: number) => `These words are for #${task}, but they name another task.`,
  takeBackQuestion: 'Another run has taken over from that one. Go back to it?',

  newTask: (goal: string, agent?: string) => `New task "${goal}"${agent ? ` with ${agent}` : ''}`,
  inProject: (project: string) => `in ${project}`,
  needsProject: 'needs a project',
  recallTask: (task: string) => `Recall what happened with ${task}`,
  recallDay: (day: string) => `Recall what happened on ${day}`,
  recallDays: (from: string, to?: string) => `Recall what happened from ${from} to ${to ?? 'now'}`,
  recallLately: 'Recall what happened lately',
  fromRecord: 'from the record, no agent starts',

  diff: (task: string) => ({ label: `Show the changes of ${task}`, detail: 'the diff' }),
  stop: (task: string) => ({ label: `Interrupt ${task}`, detail: 'its session stays' }),
  stopAndSend: (task: string) => ({ label: `Interrupt ${task} and send`, detail: 'same session' }),
  done: (task: string) => ({ label: `Mark ${task} done`, detail: 'ends its sessions' }),
  findings: (task: string, open: number) => ({
    label: `Choose findings to send · ${task}`,
    detail: `${plural(open, 'finding')} open`,
  }),
  sendFindings: (task: string, count: number) => ({
    label: `Send ${plural(count, 'finding')} and these words · ${task}`,
    detail: 'the ticked ones, or all if none is',
  }),
  start: (task: string, project: string) => ({
    label: `Start ${task}`,
    detail: `its first run, in ${project}`,
  }),
  note: (task: string) => ({ label: `Add a note to ${task}`, detail: 'kept, never typed' }),

  send: (task: string, agent: string) => `Send to ${agent} · ${task}`,
  continue: (task: string, agent: string) => `Continue ${task} with ${agent}`,
  answer: (task: string, agent: string) => ({
    label: `Answer ${agent} · ${task}`,
    detail: 'its question waits',
  }),
  takeBack: (task: string, agent: string, replacement: string) => ({
    label: `Go back to ${agent} · ${task}`,
    detail: `stops ${replacement}, which took over`,
  }),
  reopens: 'reopens the task',
  sameSession: 'same session',
  afterThisTurn: 'same session, after this turn',
  resumes: 'resumes its conversation',
  fromBrief: 'starts from the brief',

  anotherAgent: 'another agent',
  review: (task: string, agent: string) => ({
    label: `Review ${task} with ${agent}`,
    detail: 'second run, read-only',
  }),
  reviewAgain: (task: string, agent: string) => ({
    label: `Review ${task} again with ${agent}`,
    detail: 'what changed since',
  }),
  handoff: (task: string, agent: string) => ({
    label: `Hand ${task} to ${agent}`,
    detail: 'takes over from the brief',
  }),
  retry: (task: string, agent: string, fresh: boolean) => ({
    label: `Retry ${task} with ${agent}`,
    detail: fresh ? 'in a fresh worktree' : 'same directory, files as they are',
  }),
};

const tr: typeof en = {
  questions: {
    'several-tasks': 'Hangi görevi kastediyorsunuz?',
    'no-such-task': 'Buna uyan bir görev yok.',
    'no-task': 'Geçerli bir görev yok. Hangisini kastediyorsunuz?',
    unsure: 'Ne istendiği tam anlaşılmadı. Hangisini kastediyorsunuz?',
    empty: 'Bir şey yazılmadı. Ne yapılmasını istediğinizi yazın.',
  },
  still: (task) => `Hâlâ #${task} numaralı görevde miyiz?`,
  closed: (task) => `#${task} kapalı. Yeniden mi açılsın, yeni bir görev mi başlasın?`,
  onlyFor: (task) => `Bu sözler #${task} için, ama başka bir görevden söz ediyor.`,
  takeBackQuestion: 'O çalıştırmanın işini bir başkası devraldı. Eskisine dönülsün mü?',

  newTask: (goal, agent) => `${agent ? `${agent} ile yeni` : 'Yeni'} görev: "${goal}"`,
  inProject: (project) => `${project} projesinde`,
  needsProject: 'bir proje gerekiyor',
  recallTask: (task) => `Olanları hatırlat · ${task}`,
  recallDay: (day) => `${day} günü olanları hatırlat`,
  recallDays: (from, to) => `${from} ile ${to ?? 'bugün'} arasında olanları hatırlat`,
  recallLately: 'Son günlerde olanları hatırlat',
  fromRecord: 'kayıttan, hiçbir ajan başlamaz',

  diff: (task) => ({ label: `Değişiklikleri göster · ${task}`, detail: 'fark' }),
  stop: (task) => ({ label: `Turu kes · ${task}`, detail: 'oturumu açık kalır' }),
  stopAndSend: (task) => ({ label: `Turu kes ve gönder · ${task}`, detail: 'aynı oturum' }),
  done: (task) => ({ label: `Bitti olarak işaretle · ${task}`, detail: 'oturumları kapanır' }),
  findings: (task, open) => ({ label: `Gönderilecek bulguları seç · ${task}`, detail: `${open} açık bulgu` }),
  sendFindings: (task, count) => ({
    label: `${count} bulguyu bu sözlerle gönder · ${task}`,
    detail: 'işaretli olanlar; yoksa hepsi',
  }),
  start: (task, project) => ({ label: `Başlat · ${task}`, detail: `ilk çalıştırma, ${project} projesinde` }),
  note: (task) => ({ label: `Not ekle · ${task}`, detail: 'saklanır, terminale yazılmaz' }),

  send: (task, agent) => `${agent} ajanına gönder · ${task}`,
  continue: (task, agent) => `${agent} ile devam et · ${task}`,
  answer: (task, agent) => ({ label: `${agent} ajanını yanıtla · ${task}`, detail: 'sorusu yanıt bekliyor' }),
  takeBack: (task, agent, replacement) => ({
    label: `${agent} ajanına dön · ${task}`,
    detail: `işi devralan ${replacement} durdurulur`,
  }),
  reopens: 'görevi yeniden açar',
  sameSession: 'aynı oturum',
  afterThisTurn: 'aynı oturum, bu turdan sonra',
  resumes: 'konuşma kaldığı yerden sürer',
  fromBrief: 'özetten başlar',

  anotherAgent: 'başka bir ajan',
  review: (task, agent) => ({
    label: `${agent} ile incele · ${task}`,
    detail: 'ikinci çalıştırma, salt okunur',
  }),
  reviewAgain: (task, agent) => ({
    label: `${agent} ile yeniden incele · ${task}`,
    detail: 'son incelemeden beri değişenler',
  }),
  handoff: (task, agent) => ({ label: `Devret: ${agent} · ${task}`, detail: 'işi özetten devralır' }),
  retry: (task, agent, fresh) => ({
    label: `${agent} ile yeniden dene · ${task}`,
    detail: fresh ? 'yeni bir çalışma ağacında' : 'aynı dizinde, dosyalar olduğu gibi',
  }),
};

/** What some words would do, and what to ask when that is unclear. */
export const readingPhrases: Record<Language, typeof en> = { en, tr };
