import fc from 'fast-check';
import { newId } from '../../src/platform/ids';
import { put } from '../../src/store/change';

/** Things that a person settles in passing, none flagged as important: `[message, the part that must survive]`. Model-written. */
export const settledInPassing = [
  ['looks fine. the kiosk build is still on Node 18 btw', 'still on Node 18'],
  ['now wire up the export button, finance opens these in Excel 2010', 'Excel 2010'],
  ['tutarlar kuruş cinsinden tutuluyor, yuvarlamayı ona göre yap', 'kuruş cinsinden'],
  ['fix the header. Ayşe owns the invoices folder so leave that to her', 'Ayşe owns the invoices folder'],
  ['staging veritabanı her gece sıfırlanıyor', 'her gece sıfırlanıyor'],
  ['we ship to Cyprus too, postcodes there have four digits', 'postcodes there have four digits'],
  ['bu arada lodash eklemeyelim, paket zaten şişkin', 'lodash eklemeyelim'],
  ['use the Frankfurt bucket for uploads', 'Frankfurt bucket'],
  ['add paging. the warehouse scanner chokes above 200 rows', 'chokes above 200 rows'],
  ['müşteri adını loglara yazma', 'loglara yazma'],
];

const pick = (list) => fc.constantFrom(...list.split('|'));
const thing = pick(
  'cart|order|coupon|address|invoice|refund|search|profile|banner|basket|checkout|catalog|review|stock',
);
const part = pick(
  'form|list|page|handler|query|modal|test|schema|helper|endpoint|widget|table|cache|job|route',
);
const template = pick(
  [
    'now add a loading state to the THING PART and check it on a small screen',
    'rename the THING PART so that it matches the others, then run the tests again',
    'the THING PART is misaligned by N pixels on my laptop, can you have a look',
    'THING PART için bir test daha ekle ve N numaralı senaryoyu da kontrol et',
    'why does the THING PART render twice? explain before you change it',
    'split the THING PART into smaller functions, it has grown to N lines',
    'the THING PART does not work when the list is empty, it should show a message',
    'THING PART biraz yavaş, N kayıtla deneyip sadeleştir',
  ].join('|'),
);

/** The everyday messages of a long task. */
export function everydayMessages(count) {
  return fc
    .sample(fc.tuple(template, thing, part, fc.integer({ min: 2, max: 900 })), { seed: 13, numRuns: count })
    .map(([text, thing, part, number]) =>
      text.replace('THING', thing).replace('PART', part).replace(/\bN\b/, number),
    );
}

/** An answer of about 2 KB, as agents write them. */
export function longAnswer(number) {
  const item = `- Updated \`src/part-${number}.ts\` so that the handler validates its input before it writes anything.\n`;
  return `Change ${number} is in place, and here is what it took.\n\n## Summary\n\n${item.repeat(20)}\nWant me to go on?`;
}

/** Adds finished turns to a task's first run, each `{prompt, answer}` with one changed file, in one commit. */
export function writeTurns({ project, task }, turns) {
  const run = project.store.first('run', { taskId: task.id });
  const latest = project.store.first('turn', { runId: run.id }, { order: '-number' });
  const { number: last = 0, endedAt = run.createdAt, sessionId = run.id } = latest ?? {};
  const owner = { taskId: task.id, runId: run.id };
  const version = (at) => ({ mode: 'file', size: 1, hash: at.toString(16).padStart(40, '0') });
  const changes = turns.flatMap(({ prompt: text, answer }, at) => {
    const [id, sentAt, number] = [newId(), endedAt + 2 * at + 1, last + at + 1];
    const times = { startedAt: sentAt, endedAt: sentAt + 1 };
    const file = {
      path: `src/part-${at % 60}.ts`,
      before: version(at),
      after: version(at + 60),
      added: 1,
      removed: 1,
    };
    return [
      put('turn', { id, ...owner, sessionId, number, state: 'completed', answer, ...times, unseen: false }),
      put('message', { id, ...owner, turnId: id, channel: 'editor', text, state: 'delivered', sentAt }),
      put('file', { id, ...owner, turnId: id, ...file, binary: false, marks: [] }),
    ];
  });
  project.commit(task, changes);
}
