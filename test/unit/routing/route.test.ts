import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { languages } from '../../../src/routing/languages/languages';
import { asksToFixFindings } from '../../../src/routing/requests/labels';
import { route } from '../../../src/routing/route';
import { agents, loadWorld } from './world';

const { context, numbers } = loadWorld('shop');
const { routing, notes, auth, search } = numbers;
const decide = (text, focus = routing, rest = {}) =>
  route(text, { ...context, focus: focus ?? undefined, ...rest });

test('asking how the current task stands, by its title, is a recall', () => {
  expect(decide('what is the status of routing?')).toMatchObject({ action: 'recall', task: routing });
});

describe('the instruction', () => {
  test.each([
    '  Make the BUTTON green 💚\n',
    'continue',
    'devam',
    'go on',
    'mach den Knopf grün',
    '把按钮改成绿色',
    '👍',
  ])('of the follow-up %j is the whole text', (text) =>
    expect(decide(text)).toMatchObject({ action: 'continue', task: routing, instruction: text }),
  );

  test.each([
    ['continue the routing task', undefined],
    ['continue the routing task, please', undefined],
    ['continue the routing task and Add `İ` tests', 'Add `İ` tests'],
    ['continue the routing task add tests', 'add tests'],
    ['commit in the routing task', 'commit in the routing task'],
    ['in the routing task: keep the filters', 'keep the filters'],
    ['routing görevinde ŞU testleri ekle', 'ŞU testleri ekle'],
    ['have claude review the routing task, mind the 404s', 'mind the 404s'],
    ['retry the routing task but skip the docs', 'skip the docs'],
  ])('of %j is %j', (text, instruction) => {
    const decision = decide(text, notes);
    expect([decision.task, decision.instruction]).toEqual([routing, instruction]);
  });

  test('keeps a remark that came before the request', () => {
    const text = 'the regex worries me, have claude review it';
    expect(decide(text)).toMatchObject({ action: 'review', agent: 'claude', instruction: text });
  });

  test('keeps the whole of a long paste', () => {
    const log = 'Error: stop. Please try again\n'.repeat(35_000).trim();
    expect(decide(log).instruction === log).toBe(true);
    expect(decide(`new task: ${log}`).instruction === log).toBe(true);
    expect(decide(`continue the auth task and explain ${log}`).instruction === `explain ${log}`).toBe(true);
  });
});

describe('runs and agents', () => {
  test.each([
    ['tell codex to add tests', { action: 'continue', agent: 'codex', instruction: 'add tests' }],
    ["codex'e söyle test eklesin", { action: 'continue', agent: 'codex', instruction: 'test eklesin' }],
    [
      'ask the reviewer why it matters',
      { action: 'continue', reviewer: true, instruction: 'why it matters' },
    ],
    ['tell claude to add tests', { action: 'handoff', agent: 'claude', instruction: 'add tests' }],
    ['ask claude whether the regex is safe', { action: 'review', agent: 'claude' }],
    ['use Claude Code to review what Codex changed', { action: 'review', agent: 'claude', author: 'codex' }],
    ['hand it to another agent', { action: 'handoff', agent: 'claude' }],
    ['review it with gemini', { action: 'review', agent: 'gemini' }],
    ['use the shell', { action: 'continue', instruction: 'use the shell' }],
    ['did codex review it?', { action: 'continue' }],
  ])('%j is read as %j', (text, reading) =>
    expect(decide(text)).toMatchObject({ task: routing, ...reading }),
  );

  test.each([
    ["gemini'ye devret", { action: 'handoff', agent: 'gemini' }],
    ['hand it to qwen', { action: 'handoff', agent: 'qwen' }],
    ["copilot'a incelet", { action: 'review', agent: 'copilot' }],
    ['retry with opus, high effort', { action: 'retry', options: { model: 'opus', effort: 'high' } }],
    ['new task, gpt-5.1-codex, ask mode: fix it', { options: { model: 'gpt-5.1-codex', mode: 'ask' } }],
    [
      'new task with opencode, model acme/coder-2: fix it',
      { agent: 'opencode', options: { model: 'acme/coder-2' } },
    ],
    ['yeni görev, yüksek eforla, otomatik modda: düzelt', { options: { effort: 'high', mode: 'auto' } }],
    ['new task: add an auto mode to the opus decoder', { action: 'new', options: undefined }],
    [
      'start #16 with codex, plan first',
      { action: 'continue', task: 16, agent: 'codex', options: { mode: 'plan' } },
    ],
  ])('%j chooses %j', (text, reading) => expect(decide(text)).toMatchObject(reading));

  test('a custom agent is known by its id and its name', () => {
    const custom = { agents: [...agents, { id: 'my-aider', name: 'Pair Bot' }] };
    expect(decide('hand this to my-aider', routing, custom).agent).toBe('my-aider');
    expect(decide("bunu pair bot'a devret", routing, custom).agent).toBe('my-aider');
    expect(decide('hand this to pair bot').action).toBe('continue');
  });

  test('a second request applies to the task that the first went to', () => {
    expect(decide('go back to the search task and have codex review it')).toMatchObject({
      action: 'review',
      task: search,
    });
  });
});

test.each([
  'the gemini call times out, check the logs',
  'claude reviewed it and it was fine',
  'we already had claude review this',
  'the dropdown should let users switch to claude',
  'we pass the prompt to gemini here',
  'the script should retry in a clean directory',
  'do it like the search task',
  'retry 3 times',
  "the retry didn't work",
  'the diff looks good',
  'retry çalışmadı',
  'new: true',
  'add a weekly summary',
  'use the helper from the search task',
  'it should fall back to gemini',
  'show the charges',
  'gemini hata verirse tekrar dene',
  "metni gemini'ye gönderip özetlet",
  'durum kodunu değiştir',
])('%j only sounds like a request, and goes to the agent', (text) =>
  expect(decide(text)).toMatchObject({ action: 'continue', task: routing, instruction: text }),
);

test.each([
  ['revieeew it with claude', { action: 'review', agent: 'claude' }],
  ['contunie the search task', { action: 'continue', task: search, instruction: undefined }],
  ['retry it, not in the same directory', { action: 'retry', directory: 'fresh' }],
])('%j is read as %j', (text, reading) => expect(decide(text)).toMatchObject(reading));

describe('questions', () => {
  test.each(['defer the search task', 'delete the search task', `revert #${search}`, 'search görevini sil'])(
    '%j, an unknown request about another task, gets a question that keeps its words',
    (text) =>
      expect(decide(text)).toMatchObject({
        action: 'ask',
        options: [[{ action: 'continue', task: search, instruction: text }]],
      }),
  );

  test.each([
    [' \n', routing, 'empty'],
    ['continue task 999', routing, 'no-such-task'],
    ['review #999', routing, 'no-such-task'],
    ['review it', null, 'no-task'],
    ['continue', null, 'no-task'],
  ])('%j with the focus on %j asks because of %s', (text, focus, because) => {
    expect(decide(text, focus)).toMatchObject({ action: 'ask', because });
  });

  test('another agent, called on in unknown words, gets a question and not the work', () => {
    expect(decide('claude might do better, let it try')).toMatchObject({
      action: 'ask',
      because: 'unsure',
    });
  });

  test('a name that fits the current task and another equally closes neither', () => {
    expect(decide('mark the export task done', numbers['export-orders'])).toMatchObject({
      action: 'ask',
      intended: { action: 'done' },
    });
  });

  test('a near tie offers the tied tasks first, and what was intended', () => {
    const decision = decide('have claude review the export task, mind the encoding');
    expect(decision.intended).toMatchObject({
      action: 'review',
      agent: 'claude',
      instruction: 'mind the encoding',
    });
    expect(decision.candidates.slice(0, 2)).toEqual([numbers['export-customers'], numbers['export-orders']]);
  });

  test.each([
    `continue #${auth}`,
    `#${auth}`,
    `task ${auth}: add a test`,
    `${auth}. göreve dön`,
    `${auth} numaralı göreve geç`,
  ])('%j goes to the task with that number', (text) =>
    expect(decide(text)).toMatchObject({ action: 'continue', task: auth }),
  );

  test.each(['#2 is wrong', 'fix #3', 'move on to task 4'])('%j is about a list of the agent’s', (text) => {
    expect(decide(text)).toMatchObject({ task: routing, instruction: text });
  });
});

describe('periods, on Thursday 12 March 2026', () => {
  test.each([
    ['yesterday', 'en', '2026-03-11', '2026-03-11'],
    ['what did we do the day before yesterday', 'en', '2026-03-10', '2026-03-10'],
    ['what did we do 3 days ago', 'en', '2026-03-09', '2026-03-09'],
    ['geçen hafta', 'tr', '2026-03-02', '2026-03-08'],
    ['weekly summary', 'en', '2026-03-09', '2026-03-12'],
    ['standup', 'en', '2026-03-11', '2026-03-12'],
    ['what did we do last thursday', 'en', '2026-03-05', '2026-03-05'],
    ['what did we do last month', 'en', '2026-02-01', '2026-02-28'],
    ['what did we do on december 30', 'en', '2025-12-30', '2025-12-30'],
    ['what did we do since 2026-03-01', 'en', '2026-03-01', '2026-03-12'],
    ['gecen hafta sali ne yaptik', 'tr', '2026-03-03', '2026-03-03'],
  ])('%j is %s for %s to %s', (text, language, from, to) => {
    expect(decide(text)).toEqual({
      action: 'recall',
      language,
      from,
      to,
      candidates: [],
      why: expect.anything(),
    });
  });

  test('today is the day in the person’s time zone', () => {
    expect(decide('what did we do today', routing, { timeZone: 'Pacific/Honolulu' }).from).toBe('2026-03-11');
  });
});

test.each([
  ['fix those', 'only'],
  ['ok, please address the review comments and add a test', 'and-more'],
  ['fix those, please!', 'only'],
  ['fix what the reviewer found', 'only'],
  ['address the PR comments', 'only'],
  ['fix the failing checks', 'only'],
  ['bunları düzelt', 'only'],
  ['bulgulari giderir misin', 'only'],
  ["don't fix those", undefined],
  ['bunları düzeltme', undefined],
  ['fix those tests', undefined],
  ['fix it', undefined],
])('whether %j asks to fix the findings: %s', (text, asks) => expect(asksToFixFindings(text)).toBe(asks));

describe('any text', () => {
  const vocabulary = languages.flatMap(({ phrases, weekdays, months }) =>
    `${Object.values(phrases).join(' ')} ${weekdays} ${months}`.match(/[a-z]+/g),
  );
  const others = [
    'codex',
    "claude'a",
    'routing',
    'export',
    ',',
    '.',
    ':',
    '\n',
    '#3',
    '31',
    '999999999',
    '2026-02-31',
    '"',
    'a.ts',
  ];
  const sentences = (words) =>
    fc
      .array(fc.oneof(fc.constantFrom(...words), fc.constantFrom(...others)), { maxLength: 10 })
      .map((list) => list.join(' '));
  const seeded = { seed: 1, numRuns: 600 };

  test('gets a decision whose task exists and whose instruction was typed', () => {
    const texts = fc.oneof(sentences(vocabulary), fc.string({ unit: 'binary' }));
    fc.assert(
      fc.property(texts, fc.constantFrom(routing, null), (text, focus) => {
        const { task, candidates, instruction, why } = decide(text, focus);
        expect([task ?? routing, ...candidates].filter((number) => !context.tasks.cards.has(number))).toEqual(
          [],
        );
        expect(text).toContain(instruction ?? '');
        expect(String(why)).not.toBe('');
      }),
      seeded,
    );
  });

  test('creates no task beside a current one unless it speaks of a new one', () => {
    const unasking = vocabulary.filter(
      (word) => !/^(task|newtask|job|new|something|gorev|yeni|is|tsk)/.test(word),
    );
    fc.assert(
      fc.property(fc.oneof(sentences(unasking), fc.string()), (text) => decide(text).action !== 'new'),
      seeded,
    );
  });
});
