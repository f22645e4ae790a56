import type { Language } from '../../../i18n/languages';
import { plural } from '../../../model/text';

const en = {
  run: (agent: string, run: number) => `${agent} (run ${run})`,
  theAgent: 'The agent',
  endings: { running: 'is working', completed: 'finished', interrupted: 'was interrupted', failed: 'failed' },
  waits: 'waits for you',
  stopped: 'has stopped',
  noLongerWaiting: 'No longer waiting',
  more: (count: number) => `and ${count} more`,

  needsYou: 'Needs you',
  nothingNeedsYou: 'Nothing needs you.',
  working: 'Working',
  focus: (task: string) => `A bare follow-up goes to ${task}.`,

  changes: 'Changes',
  noChanges: 'No files changed.',
  changed: (count: number) => `${plural(count, 'file')} changed`,
  binary: 'binary',
  marks: {
    git: 'git',
    person: 'you may have changed it too',
    overlap: 'another run was working here',
    'between-turns': 'also changed between turns',
    unattended: 'may include later edits',
  },
  restOfDiff: (task: number) => `The rest is in the editor, and in \`devam diff ${task}\`.`,

  noFindings: (task: string) => `${task} has no open findings.`,
  findings: (count: number) => plural(count, 'open finding'),
  severity: { high: 'high', medium: 'medium', low: 'low' },
  sendTicked: (count: number) => `Send ${count} ticked`,
  sendAll: 'Send all',
  noneOpen: 'None of these is open',
};

const tr: typeof en = {
  run: (agent, run) => `${agent} (çalıştırma ${run})`,
  theAgent: 'Ajan',
  endings: {
    running: 'çalışıyor',
    completed: 'bitirdi',
    interrupted: 'yarıda kaldı',
    failed: 'başarısız oldu',
  },
  waits: 'sizi bekliyor',
  stopped: 'durdu',
  noLongerWaiting: 'Artık beklemiyor',
  more: (count) => `ve ${count} tane daha`,

  needsYou: 'Sizi bekleyenler',
  nothingNeedsYou: 'Sizi bekleyen bir şey yok.',
  working: 'Çalışanlar',
  focus: (task) => `Görev belirtmeden yazdıklarınız şuraya gider: ${task}.`,

  changes: 'Değişiklikler',
  noChanges: 'Hiçbir dosya değişmedi.',
  changed: (count) => `${count} dosya değişti`,
  binary: 'ikili',
  marks: {
    git: 'git',
    person: 'siz de değiştirmiş olabilirsiniz',
    overlap: 'başka çalıştırmayla eş zamanlı',
    'between-turns': 'turlar arasında',
    unattended: 'turun sonu görülmedi',
  },
  restOfDiff: (task) => `Gerisi düzenleyicide ve \`devam diff ${task}\` çıktısında.`,

  noFindings: (task) => `${task} görevinde açık bulgu yok.`,
  findings: (count) => `${count} açık bulgu`,
  severity: { high: 'yüksek', medium: 'orta', low: 'düşük' },
  sendTicked: (count) => `İşaretli ${count} bulguyu gönder`,
  sendAll: 'Tümünü gönder',
  noneOpen: 'Bunların hiçbiri açık değil',
};

/** How the bot tells of results, changes, findings and what waits. */
export const newsPhrases: Record<Language, typeof en> = { en, tr };
