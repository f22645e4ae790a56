import type { Language } from '../../../i18n/languages';

const en = {
  makingWorktree: 'Making a worktree',
  remadeWorktree: (branch: string) => `Its worktree was gone, and has been made again from ${branch}.`,
};

const tr: typeof en = {
  makingWorktree: 'Çalışma ağacı oluşturuluyor',
  remadeWorktree: (branch) => `Çalışma ağacı silinmişti; ${branch} dalından yeniden oluşturuldu.`,
};

export const changePhrases: Record<Language, typeof en> = { en, tr };
