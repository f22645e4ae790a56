import { expect, onTestFinished, test } from 'vitest';
import { languageHeader } from '../../../src/contract/web-protocol';
import { languageOf } from '../../../src/i18n/languages';
import { connectInProcess } from '../../../src/work/handlers';
import { openRecord } from '../../support/record';
import { repository, scratch } from '../../support/scratch';
import { until } from '../../support/until';
import { openSite } from '../../support/web/site';

test('a tag names Turkish whatever its region, and anything else gets English', () => {
  const tags = ['tr', 'tr-TR', 'TR_cy', 'trv', 'xx', '', undefined];
  expect(tags.map(languageOf)).toEqual(['tr', 'tr', 'tr', 'en', 'en', 'en', 'en']);
});

test('callers of one owner each read the record in their own language, whatever that of their words', async () => {
  const record = await openRecord();
  const task = await record.task('Paint', [{ prompt: 'Paint', files: { 'a.txt': [undefined, 'green\n'] } }]);
  const sentencesFor = async (caller) => [
    (await record.call('task.summary', { task }, caller)).need.text,
    (await record.call('words.read', { text: 'show the diff', task }, caller)).choices[0].label,
    (await record.call('changes.list', { task, scope: { of: 'turn', turn: 1 } }, caller)).title,
    (await record.call('words.act', { intent: { action: 'stop', task } }, caller)).summary,
  ];

  expect(await sentencesFor({ language: 'tr' })).toEqual([
    'Bitirdi.',
    'Değişiklikleri göster · #1 Paint',
    '#1 Paint · Claude Code (çalıştırma 1), tur 1',
    '#1 Paint görevinde çalışan bir ajan yoktu.',
  ]);
  expect(await sentencesFor({})).toEqual([
    'Finished.',
    'Show the changes of #1 Paint',
    '#1 Paint · Claude Code (run 1), turn 1',
    'Nothing of #1 Paint was working.',
  ]);
});

test('a notice is in the language of the window that gets it', async () => {
  const record = await openRecord();
  const notices = [];
  connectInProcess(record.work, { channel: 'editor', trusted: true, listens: true, language: 'tr' }).onEvent(
    ({ notice }) => notice && notices.push(notice.text),
  );
  await record.task('Paint', [{ prompt: 'Paint' }]);
  await until(() => notices.length > 0);
  expect(notices).toEqual(['Bitirdi.']);
});

test('the web page is answered in the language that it is shown in', async () => {
  const site = openSite(scratch());
  onTestFinished(site.close);
  const task = await site.addTask(repository(), 'Paint');
  const { json } = await site.request('/api/call/words.act', {
    token: await site.pair(),
    headers: { [languageHeader]: 'tr' },
    body: { id: 'finish', intent: { action: 'done', task } },
  });
  expect(json.answer.summary).toBe('Bitti olarak işaretlendi: #1 Paint.');
});
