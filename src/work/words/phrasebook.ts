import type { Need } from '../../contract/summaries';
import type { Language } from '../../i18n/languages';
import type { Role } from '../../model/run';
import type { Standing } from '../../model/session';
import type { TaskStatus } from '../../model/task';
import { plural } from '../../model/text';

/** The words that a recall is made of, in one language. */
export interface Phrasebook {
  locale: string;
  headings: Record<
    'goal' | 'runs' | 'answer' | 'files' | 'waits' | 'done' | 'inProgress' | 'blocked',
    string
  >;
  status: Record<TaskStatus, string>;
  role: Record<Role, string>;
  standing: Record<Standing, string>;
  need: Record<Need['kind'], string>;
  turns: (count: number) => string;
  nothing: string;
  notStarted: string;
}

export const phrasebooks: Record<Language, Phrasebook> = {
  en: {
    locale: 'en-GB',
    headings: {
      goal: 'Goal',
      runs: 'Runs',
      answer: 'Last answer',
      files: 'Files',
      waits: 'Waits for',
      done: 'Done',
      inProgress: 'In progress',
      blocked: 'Blocked',
    },
    status: { open: 'open', done: 'done', archived: 'archived' },
    role: { work: 'work', review: 'review' },
    standing: {
      starting: 'starting',
      working: 'working',
      waiting: 'waiting for you',
      running: 'running',
      unread: 'finished',
      idle: 'idle',
      failed: 'failed',
      interrupted: 'interrupted',
      stopped: 'stopped',
    },
    need: {
      approval: 'your approval',
      waiting: 'you, in its terminal',
      failed: 'a retry or a hand-off',
      findings: 'you to go through its findings',
      unread: 'you to look at the result',
      held: 'you to send or drop held messages',
    },
    turns: (count) => plural(count, 'turn'),
    nothing: 'No work was recorded.',
    notStarted: 'Not started yet.',
  },
  tr: {
    locale: 'tr-TR',
    headings: {
      goal: 'Hedef',
      runs: 'Çalıştırmalar',
      answer: 'Son yanıt',
      files: 'Dosyalar',
      waits: 'Beklediği',
      done: 'Bitenler',
      inProgress: 'Sürenler',
      blocked: 'Takılanlar',
    },
    status: { open: 'açık', done: 'bitti', archived: 'arşivde' },
    role: { work: 'iş', review: 'inceleme' },
    standing: {
      starting: 'başlıyor',
      working: 'çalışıyor',
      waiting: 'sizi bekliyor',
      running: 'açık',
      unread: 'bitirdi',
      idle: 'boşta',
      failed: 'başarısız',
      interrupted: 'yarıda kaldı',
      stopped: 'durdu',
    },
    need: {
      approval: 'onayınız',
      waiting: 'terminalde yanıtınız',
      failed: 'yeniden denenmesi ya da devredilmesi',
      findings: 'bulgulara bakmanız',
      unread: 'sonuca bakmanız',
      held: 'bekletilen mesajları göndermeniz ya da silmeniz',
    },
    turns: (count) => `${count} tur`,
    nothing: 'Kayıtlı bir iş yok.',
    notStarted: 'Henüz başlanmadı.',
  },
};
