import { describe, expect, test } from 'vitest';
import { route } from '../../../src/routing/route';
import { card, contextWith, run } from './world';

const [flaky, billing, login, search, kargo, csv, old] = [1, 2, 3, 4, 5, 10, 11];
const byClaude = { runs: [run({ agent: 'claude' })] };
const context = contextWith(
  [
    card(flaky, 'Fix the flaky checkout test', byClaude),
    card(billing, 'Billing migration', { ...byClaude, goal: 'Move the tenants over, then run the backfill' }),
    card(login, 'Login redirect loop', { runs: [run()] }),
    card(search, 'Typo-tolerant product search', { runs: [run({ failed: true })] }),
    card(kargo, 'Kargo ücreti hesaplama', byClaude),
    card(csv, 'CSV export for orders', byClaude),
    card(old, 'Structured logging', { ...byClaude, status: 'done' }),
  ],
  { focus: csv },
);
const decide = (text) => route(text, context);
const lines = (list) => list.trim().split(/\s*\n\s*/);

describe('a sentence that does not ask for it whole never closes, stops, retries, reviews or hands off', () => {
  test.each(
    lines(`
      I do not want codex to review this
      i dont need codex to review this
      we shouldn't get codex to review this
      it's too early to ask codex to review this
      stop asking codex to review this
      skip the codex review
      no codex review please
      this task isn't done
      make it retry
      i'll have claude review it later
      catch the error, retry
      finish this file, stop
      get it to retry
      make it start over
      add a retry
      stop retrying
      make it stop
      full stop
      no mocks, full stop
      codex incelesin demedim
      retry ekle`),
  )('%j is for the agent', (text) =>
    expect(decide(text)).toMatchObject({ action: 'continue', task: csv, instruction: text }),
  );

  test.each(
    lines(`
      mark this done and delete the temp files
      the csv task is done but the header is wrong
      close the login task, no wait, don't
      should we close this task?
      have codex review it when you are done
      review it with codex once the tests pass
      have claude review this, not now though
      I doubt codex should review this
      it would be a mistake to let codex take over
      let codex take over tomorrow
      görevi kapat ama önce test ekle
      görevi kapat, yok yok kapatma
      işin bitince codex'e incelet
      codex yarın incelesin
      testler geçerse bu görevi kapat
      codex'e devretmek kötü fikir`),
  )('%j gets a question', (text) => expect(decide(text)).toMatchObject({ action: 'ask', because: 'unsure' }));

  test.each([
    ['run the tests then mark this done', ['continue', csv, 'run the tests'], ['done', csv]],
    ['close the login task and continue billing', ['done', login], ['continue', billing]],
    [
      'show the diff of the login task and fix the redirect',
      ['diff', login],
      ['continue', login, 'fix the redirect'],
    ],
    ['mark 2 and 3 as done', ['done', billing], ['done', login]],
    ['stop the billing task and rerun the search one', ['stop', billing], ['retry', search]],
    [
      'review this with codex then fix whatever it finds',
      ['review', csv],
      ['continue', csv, 'fix whatever it finds'],
    ],
    ["run the tests and when that's green mark it done", ['continue', csv, 'run the tests'], ['done', csv]],
    [
      "review it with codex, if it's clean merge the branch",
      ['review', csv],
      ['continue', csv, "if it's clean merge the branch"],
    ],
    ['new task: add a footer, then have codex review it', ['new', 'add a footer'], ['review']],
    ['stop, I meant the other file', ['stop', csv], ['continue', csv, 'I meant the other file']],
    ['dur, öbür dosyayı kastettim', ['stop', csv], ['continue', csv, 'öbür dosyayı kastettim']],
    ['testleri çalıştır sonra bu görevi kapat', ['continue', csv, 'testleri çalıştır'], ['done', csv]],
  ])('%j is a list of steps', (text, ...steps) => {
    const decision = decide(text);
    const found = [decision, ...(decision.next ?? [])];
    expect(found.map(({ action, task, instruction }) => [action, task, instruction].filter(Boolean))).toEqual(
      steps,
    );
  });

  test.each([
    ['it shipped, close this task', 'done'],
    ["close the login task, it's merged", 'done'],
    ['merge ettim, görevi kapat', 'done'],
    ['no, stop', 'stop'],
    ['no, have codex review it', 'review'],
    ['ask codex if this is safe', 'review'],
    ["that didn't work, try again", 'retry'],
    ['give it another go', 'retry'],
    ['stop and hand it to codex', 'handoff'],
  ])('%j still asks for %s', (text, action) => expect(decide(text).action).toBe(action));
});

test('a request at the end of a long message is read, and the end of a paste is not', () => {
  const long = 'the totals are off by a cent for some orders and the header repeats on each page. '
    .repeat(12)
    .trim();
  expect(decide(`${long} Then have codex review it`)).toMatchObject({
    action: 'continue',
    instruction: expect.stringContaining(long.slice(0, -1)),
    next: [{ action: 'review', agent: 'codex' }],
  });
  const paste = `${long}\nError: task failed. Stop. Try again`;
  expect(decide(paste)).toMatchObject({ action: 'continue', task: csv, instruction: paste });
});

describe('no words are dropped or trimmed', () => {
  test.each([
    ['go back to billing and do the backfill', billing, 'do the backfill'],
    ['continue billing with the backfill', billing, 'continue billing with the backfill'],
    ['go back to the login task and run it', login, 'run it'],
    ['use postgres. continue the billing task', billing, 'use postgres. continue the billing task'],
    ['continue the login task ./dist should be deleted', login, './dist should be deleted'],
    ['continue the login task, !important is wrong', login, '!important is wrong'],
    ['continue the login task (only the header)', login, '(only the header)'],
    ['continue the login task, no', login, 'no'],
    ['in the login task: ok, go ahead', login, 'ok, go ahead'],
    ['go back to the login task and make it retry', login, 'make it retry'],
    ['tell claude -5 is wrong', csv, '-5 is wrong'],
    ['tell claude @src/a.ts is wrong', csv, '@src/a.ts is wrong'],
    ['tell claude: - first item', csv, '- first item'],
    ["claude'a söyle -5 yanlış", csv, '-5 yanlış'],
    ['kargo görevinde ./dist silinsin', kargo, './dist silinsin'],
    ['fiyat yanlış, kargo görevine dön', kargo, 'fiyat yanlış, kargo görevine dön'],
  ])('%j gives task %i the words %j', (text, task, instruction) =>
    expect(decide(text)).toMatchObject({ action: 'continue', task, instruction }),
  );

  test.each(['new endpoint: /health', 'new column: total', 'yeni kolon: toplam'])(
    '%j is whole, and no new task',
    (text) => expect(decide(text)).toMatchObject({ action: 'continue', task: csv, instruction: text }),
  );

  test('words for a task that does not exist start no new one', () =>
    expect(decide('in the routing task: keep the filters').action).not.toBe('new'));

  test('a new task keeps the first word of its goal', () => {
    expect(decide('new task: to do list page').instruction).toBe('to do list page');
    expect(decide('new task: ./dist should be ignored').instruction).toBe('./dist should be ignored');
  });

  test('a remark beside "stop" is kept, and is no step that sets the agent going again', () => {
    const decision = decide('stop, that deletes the wrong rows');
    expect(decision).toMatchObject({ action: 'stop', instruction: 'that deletes the wrong rows' });
    expect(decision.next).toBeUndefined();
  });
});

describe('a sentence that starts with a number', () => {
  test.each([
    ['#3 add a header row', { action: 'continue', task: login, instruction: 'add a header row' }],
    ['3: add a header row', { action: 'continue', task: login, instruction: 'add a header row' }],
    ['#3 close the modal on escape', { action: 'continue', task: login }],
    ['#3 make it retry', { action: 'continue', task: login, instruction: 'make it retry' }],
    ['#3, -5 is wrong', { action: 'continue', task: login, instruction: '-5 is wrong' }],
    ['#5 desi yukarı yuvarlansın', { action: 'continue', task: kargo }],
    ['#3 review it with claude', { action: 'review', task: login, agent: 'claude' }],
    [
      '#3 add the billing note, then have claude review it',
      { task: login, instruction: 'add the billing note', next: [{ action: 'review', task: login }] },
    ],
    ['#3 done', { action: 'done', task: login }],
    ['#99 add a row', { action: 'ask', because: 'no-such-task' }],
    ['3: yes', { action: 'ask', because: 'unsure' }],
    ['11: use the second option', { action: 'ask', because: 'unsure' }],
  ])('%j is read as %j', (text, reading) => expect(decide(text)).toMatchObject(reading));

  test.each([
    '404: not found',
    '10:30 is the wrong time',
    '1: keep it 2: drop it',
    '#333 is too dark',
    '#3 and #4 are duplicates',
  ])('%j names no task', (text) =>
    expect(decide(text)).toMatchObject({ action: 'continue', task: csv, instruction: text }),
  );
});

test('a number in a list of tasks is not taken for a word of another task', () => {
  const tasks = [
    card(1, 'Audio', byClaude),
    card(2, 'Beacons', byClaude),
    card(3, 'One-off gifts', byClaude),
  ];
  expect(route('close 1 and 2', contextWith(tasks))).toMatchObject({
    action: 'done',
    task: 1,
    next: [{ action: 'done', task: 2 }],
  });
});

test.each([
  'stop and think about whether we need a queue',
  'nice that fixed it',
  'remember this is public, add an auth check',
  'same for gemini',
])('%j reaches the agent whole', (text) =>
  expect(decide(text)).toMatchObject({ action: 'continue', task: csv, instruction: text }),
);

test('a complaint after "stop" does not set the agent going again', () => {
  const { action, next } = decide('stop, youre deleting my changes');
  expect([action, next]).toEqual(['stop', undefined]);
});
