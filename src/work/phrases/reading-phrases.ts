import type { Language } from '../../contract/language';
import { plural } from '../../model/text';

const en = {
  questions: {
    'several-tasks': 'Which task do you mean?',
    'no-such-task': 'No task matches that.',
    'no-task': 'There is no current task. Which one do you mean?',
    empty: 'Nothing was said. Type what you want done.',
  },
  still: (task: number) => `Still #${task}?`,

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
  done: (task: string) => ({ label: `Mark ${task} done`, detail: 'ends its sessions' }),
  findings: (task: string, open: number) => ({
    label: `Choose findings to send · ${task}`,
    detail: `${plural(open, 'finding')} open`,
  }),
  start: (task: string, project: string) => ({
    label: `Start ${task}`,
    detail: `its first run, in ${project}`,
  }),
  note: (task: string) => ({ label: `Add a note to ${task}`, detail: 'kept, never typed' }),

  send: (task: string, agent: string) => `Send to ${agent} · ${task}`,
  continue: (task: string, agent: string) => `Continue ${task} with ${agent}`,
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
    empty: 'Bir şey yazılmadı. Ne yapılmasını istediğinizi yazın.',
  },
  still: (task) => `Hâlâ #${task} numaralı görevde miyiz?`,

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
  done: (task) => ({ label: `Bitti olarak işaretle · ${task}`, detail: 'oturumları kapanır' }),
  findings: (task, open) => ({ label: `Gönderilecek bulguları seç · ${task}`, detail: `${open} açık bulgu` }),
  start: (task, project) => ({ label: `Başlat · ${task}`, detail: `ilk çalıştırma, ${project} projesinde` }),
  note: (task) => ({ label: `Not ekle · ${task}`, detail: 'saklanır, terminale yazılmaz' }),

  send: (task, agent) => `${agent} ajanına gönder · ${task}`,
  continue: (task, agent) => `${agent} ile devam et · ${task}`,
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
