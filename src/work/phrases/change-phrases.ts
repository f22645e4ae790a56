import type { Language } from '../../contract/language';
import type { Run } from '../../model/run';
import { plural } from '../../model/text';

const en = {
  run: (agent: string, { number, role }: Run) =>
    `${agent} (run ${number}${role === 'review' ? ', reviewing' : ''})`,
  turn: (run: string, turn: number) => `${run}, turn ${turn}`,
  all: 'all changes',
  unseen: 'since you last looked',
  missingTurns: (turns: number[]) =>
    `The changes of ${turns.length > 1 ? 'turns' : 'turn'} ${turns.join(', ')} are missing.`,
  missingMany: (count: number) => `The changes of ${count} turns are missing.`,

  reverted: (count: number) => `Reverted ${plural(count, 'file')}.`,
  putBack: (count: number) => `Put back ${plural(count, 'file')}.`,
  nothingToRevert: 'Nothing was left to revert.',
  revertedNothing: 'Nothing was reverted.',
  left: (files: string) =>
    `Left as they are, since they may also hold edits by you, a pull or another run: ${files}. Revert those one by one.`,
  stillApplied:
    'The checkout still has what was applied from this worktree. Apply it again to revert there too, or undo the apply.',

  applied: (count: number) => `Applied ${plural(count, 'file')}.`,
  nothingToApply: 'No file had to change.',
  conflicts: (count: number) => `${plural(count, 'conflict')} to resolve.`,
  makingWorktree: 'Making a worktree',
  remadeWorktree: (branch: string) => `Its worktree was gone, and has been made again from ${branch}.`,
  removedWorktree: 'Removed the worktree.',
  savedAs: (branch: string) => `What was not merged is on the branch ${branch}.`,
};

const tr: typeof en = {
  run: (agent, { number, role }) => `${agent} (çalıştırma ${number}${role === 'review' ? ', inceleme' : ''})`,
  turn: (run, turn) => `${run}, tur ${turn}`,
  all: 'tüm değişiklikler',
  unseen: 'son bakışınızdan beri',
  missingTurns: (turns) =>
    `${turns.join(', ')} numaralı ${turns.length > 1 ? 'turların' : 'turun'} değişiklikleri eksik.`,
  missingMany: (count) => `${count} turun değişiklikleri eksik.`,

  reverted: (count) => `${count} dosya geri alındı.`,
  putBack: (count) => `${count} dosya geri getirildi.`,
  nothingToRevert: 'Geri alınacak bir şey kalmamış.',
  revertedNothing: 'Hiçbir şey geri alınmadı.',
  left: (files) =>
    `Sizin, bir pull işleminin ya da başka bir çalıştırmanın düzenlemelerini de içerebileceği için şunlara dokunulmadı: ${files}. Bunları tek tek geri alın.`,
  stillApplied:
    'Bu çalışma ağacından uygulananlar proje klasöründe duruyor. Orada da geri almak için yeniden uygulayın ya da uygulamayı geri alın.',

  applied: (count) => `${count} dosya uygulandı.`,
  nothingToApply: 'Hiçbir dosyanın değişmesi gerekmedi.',
  conflicts: (count) => `Çözülmesi gereken ${count} çakışma var.`,
  makingWorktree: 'Çalışma ağacı oluşturuluyor',
  remadeWorktree: (branch) => `Çalışma ağacı silinmişti; ${branch} dalından yeniden oluşturuldu.`,
  removedWorktree: 'Çalışma ağacı kaldırıldı.',
  savedAs: (branch) => `Birleştirilmemiş değişiklikler ${branch} dalında duruyor.`,
};

/** The titles of diffs, and what a revert or a worktree did to the files. */
export const changePhrases: Record<Language, typeof en> = { en, tr };
