import type { Language } from '../../../i18n/languages';
import type { Run } from '../../../model/run';
import { oneLine, plural } from '../../../model/text';

const mostNamed = 5;

function listed(paths: string[], more: (count: number) => string): string {
  const names = paths.slice(0, mostNamed).map((path) => oneLine(path, 200));
  return names.join(', ') + (paths.length > mostNamed ? ` ${more(paths.length - mostNamed)}` : '');
}

const files = (paths: string[]) => listed(paths, (count) => `and ${count} more`);
const dosyalar = (paths: string[]) => listed(paths, (count) => `ve ${count} dosya daha`);

const en = {
  run: (agent: string, { number, role }: Run) =>
    `${agent} (run ${number}${role === 'review' ? ', reviewing' : ''})`,
  turn: (run: string, turn: number) => `${run}, turn ${turn}`,
  all: 'all changes',
  unseen: 'since you last looked',
  missingTurns: (turns: number[]) =>
    `The changes of ${turns.length > 1 ? 'turns' : 'turn'} ${turns.join(', ')} are missing.`,
  missingMany: (count: number) => `The changes of ${count} turns are missing.`,
  leftOut: (paths: string[]) => `The agent also changed files that this diff cannot hold: ${files(paths)}.`,
  alsoChangedIn: (directory: string) =>
    `The agent also changed files in ${directory}, and those were left as they are.`,
  revertedSince: "You have reverted some or all of this since. The task's changes show what stands.",

  reverted: (count: number) => `Reverted ${plural(count, 'file')}.`,
  putBack: (count: number) => `Put back ${plural(count, 'file')}.`,
  nothingToRevert: 'Nothing was left to revert.',
  revertedNothing: 'Nothing was reverted.',
  left: (paths: string[]) =>
    `Left as they are, since they may also hold edits by you, a pull or another run: ${files(paths)}. Revert those one by one.`,
  stillApplied:
    'The checkout still has what was applied from this worktree. Apply it again to revert there too, or undo the apply.',
  otherRunStands: (run: number) =>
    `The changes of run ${run} are still there. Revert that run to take them back too.`,
  progress: (done: number, total: number) => `Rewritten ${done} of ${total} files`,
  /** Why a file is shared. Each completes a sentence that begins with its path. */
  shared: {
    person: 'was saved by you during a turn',
    overlap: 'was changed while another task worked here',
    unattended: 'may hold edits made after its session was lost',
    git: 'was also changed by a pull, a merge or a switch of branch',
  },

  stageByHand: (because: string) => `${because}, so choose its lines by hand`,
  alsoStaged: (paths: string[]) =>
    `The commit will also hold other changes that were staged before, in ${files(paths)}.`,
  superseded: ({ run, paths }: { run: number; paths: string[] }) =>
    `Run ${run} is another attempt, and the checkout still has its changes to ${files(paths)}. Revert run ${run} to remove them.`,
  neverApplied: (run: number, branch: string) =>
    `The changes of run ${run} were never applied to the checkout. They are in its worktree, on the branch ${branch}.`,
  changedOnlyIn: (directory: string) =>
    `The agent moved to ${directory}, and what it changed there is not in the checkout.`,
  notAppliedSince: (run: number) =>
    `The worktree of run ${run} has changed since it was applied. Apply it again to bring those changes to the checkout.`,

  applied: (count: number) => `Applied ${plural(count, 'file')}.`,
  nothingToApply: 'No file had to change.',
  conflicts: (count: number) => `${plural(count, 'conflict')} to resolve.`,
  makingWorktree: 'Making a worktree',
  remadeWorktree: (branch: string) => `Its worktree was gone, and has been made again from ${branch}.`,
  removedWorktree: 'Removed the worktree.',
  keptIn: (folder: string) => `Its ignored files are kept in ${folder}, and come back with the worktree.`,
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
  leftOut: (paths) => `Ajan, bu farkta gösterilemeyen dosyaları da değiştirdi: ${dosyalar(paths)}.`,
  alsoChangedIn: (directory) => `Ajan ${directory} içindeki dosyaları da değiştirdi; onlara dokunulmadı.`,
  revertedSince:
    'Bunun bir kısmını ya da tamamını sonradan geri aldınız. Kalanlar görevin değişikliklerinde görünür.',

  reverted: (count) => `${count} dosya geri alındı.`,
  putBack: (count) => `${count} dosya geri getirildi.`,
  nothingToRevert: 'Geri alınacak bir şey kalmamış.',
  revertedNothing: 'Hiçbir şey geri alınmadı.',
  left: (paths) =>
    `Sizin, bir pull işleminin ya da başka bir çalıştırmanın düzenlemelerini de içerebileceği için şunlara dokunulmadı: ${dosyalar(paths)}. Bunları tek tek geri alın.`,
  stillApplied:
    'Bu çalışma ağacından uygulananlar proje klasöründe duruyor. Orada da geri almak için yeniden uygulayın ya da uygulamayı geri alın.',
  otherRunStands: (run) =>
    `${run} numaralı çalıştırmanın değişiklikleri duruyor. Onlar için o çalıştırmayı geri alın.`,
  progress: (done, total) => `${total} dosyadan ${done} tanesi yazıldı`,
  shared: {
    person: 'dosyasını bir tur sırasında siz kaydettiniz',
    overlap: 'burada başka bir görev çalışırken değişti',
    unattended: 'oturumu kaybolduktan sonra yapılan düzenlemeleri içerebilir',
    git: 'bir pull, birleştirme ya da dal değişikliğiyle de değişti',
  },

  stageByHand: (because) => `${because}; satırlarını elle seçin`,
  alsoStaged: (paths) => `Commit, önceden hazırlanmış başka değişiklikleri de içerecek: ${dosyalar(paths)}.`,
  superseded: ({ run, paths }) =>
    `Çalıştırma ${run} başka bir deneme ve değişiklikleri proje klasöründe duruyor: ${dosyalar(paths)}. Kaldırmak için o çalıştırmayı geri alın.`,
  neverApplied: (run, branch) =>
    `${run} numaralı çalıştırmanın değişiklikleri proje klasörüne hiç uygulanmadı. Çalışma ağacında, ${branch} dalında duruyorlar.`,
  changedOnlyIn: (directory) =>
    `Ajan ${directory} klasörüne geçti; orada değiştirdikleri proje klasöründe değil.`,
  notAppliedSince: (run) =>
    `${run} numaralı çalıştırmanın çalışma ağacı uygulandıktan sonra değişti. Bu değişiklikleri proje klasörüne getirmek için yeniden uygulayın.`,

  applied: (count) => `${count} dosya uygulandı.`,
  nothingToApply: 'Hiçbir dosyanın değişmesi gerekmedi.',
  conflicts: (count) => `Çözülmesi gereken ${count} çakışma var.`,
  makingWorktree: 'Çalışma ağacı oluşturuluyor',
  remadeWorktree: (branch) => `Çalışma ağacı silinmişti; ${branch} dalından yeniden oluşturuldu.`,
  removedWorktree: 'Çalışma ağacı kaldırıldı.',
  keptIn: (folder) =>
    `Yok sayılan dosyaları ${folder} içinde saklanıyor; çalışma ağacıyla birlikte geri gelir.`,
  savedAs: (branch) => `Birleştirilmemiş değişiklikler ${branch} dalında duruyor.`,
};

/** The titles of diffs, and what a revert or a worktree did to the files. */
export const changePhrases: Record<Language, typeof en> = { en, tr };
