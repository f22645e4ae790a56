import { expect, test } from 'vitest';
import { route } from '../../../src/routing/route';
import { card, contextWith, run } from './world';

const [csv, billing, login, wishlist, voice] = [1, 2, 3, 5, 6];
const byClaude = { runs: [run({ agent: 'claude' })] };
// A Thursday, at 10:00.
const context = contextWith([
  card(csv, 'CSV export for orders', byClaude),
  card(billing, 'Billing migration', byClaude),
  card(login, 'Login redirect loop', { runs: [run()] }),
  card(wishlist, 'Wishlist'),
  card(voice, 'Voice notes', { ...byClaude, goal: 'Encode them as AAC or Opus' }),
]);
const decide = (text, focus = csv) => route(text, { ...context, focus });
const lines = (list) => list.trim().split(/\s*\n\s*/);
const at = (time) => Date.parse(`2026-03-${time}Z`);

test.each([
  ['switch to opus', csv, { model: 'opus' }],
  ['ok use opus instead, high effort', csv, { model: 'opus', effort: 'high' }],
  ['change the model to haiku', csv, { model: 'haiku' }],
  ['use sonnet for the billing task', billing, { model: 'sonnet' }],
  ['switch billing to opus', billing, { model: 'opus' }],
  ['#3 switch to gpt-5.1', login, { model: 'gpt-5.1' }],
  ['set effort to low', csv, { effort: 'low' }],
  ['go into plan mode', csv, { mode: 'plan' }],
  ['plan mode pls', csv, { mode: 'plan' }],
  ["opus'a geç", csv, { model: 'opus' }],
  ['modeli sonnet yap', csv, { model: 'sonnet' }],
  ['billing görevinde sonnet kullan', billing, { model: 'sonnet' }],
  ['plan moduna geç', csv, { mode: 'plan' }],
  ['eforu yükseğe çek', csv, { effort: 'high' }],
])('%j gives task %i the options %j', (text, task, options) => {
  const decision = decide(text);
  expect(decision).toMatchObject({ action: 'configure', task, options });
  expect(decision.next).toBeUndefined();
});

test.each([
  ['go into plan mode and design the schema', 'design the schema'],
  ['switch to opus and fix the totals', 'fix the totals'],
  ['continue with opus', undefined],
])('%j sends %j once the options are changed', (text, instruction) =>
  expect(decide(text)).toMatchObject({ action: 'configure', next: [{ action: 'continue', instruction }] }),
);

test.each(
  lines(`
    switch to postgres
    opus
    plan first
    dont switch to opus
    should we switch to opus?
    use opus for the audio
    use haiku for the summaries
    use opus, it compresses better
    switch to dark mode
    add a plan mode to the editor
    switch to bypass permissions mode
    go into yolo mode
    make it switch to sonnet
    switch to haiku when the quota runs out
    postgres'e geç
    opus'a geçme
    start the export at 3pm
    start the cron at 3pm`),
)('%j reaches the agent', (text) =>
  expect(decide(text)).toMatchObject({ action: 'continue', task: csv, instruction: text }),
);

test.each([
  ['switch to auto mode', csv, { action: 'configure', options: { mode: 'auto' } }],
  ['accept edits mode', csv, { action: 'configure', options: { mode: 'edits' } }],
  ['use opus', voice, { action: 'configure' }],
  ['switch to opus', login, { action: 'handoff', agent: 'claude', options: { model: 'opus' } }],
  ['start #5 tomorrow', csv, { action: 'schedule', at: at('13T09:00') }],
  ['start #5 at 3', csv, { action: 'schedule' }],
])('%j, with the focus on %i, is only offered', (text, focus, offered) => {
  const { because, options } = decide(text, focus);
  expect([because, options[0]]).toMatchObject(['unsure', [offered]]);
});

test.each([
  ['start #5 at 3pm', { at: at('12T15:00') }],
  ['at 15:30 start 5', { at: at('12T15:30') }],
  ['kick off the wishlist in 2 hours', { at: at('12T12:00') }],
  ['start #5 with codex tomorrow at 9', { at: at('13T09:00'), agent: 'codex' }],
  ["5'i yarın 9'da başlat", { at: at('13T09:00') }],
  ["yarın sabah 8'de wishlist görevini başlat", { at: at('13T08:00') }],
])('%j starts it later', (text, more) =>
  expect(decide(text)).toMatchObject({ action: 'schedule', task: wishlist, ...more }),
);

test.each(['start #5 at 3pm, backend only', 'start #5 every monday at 9', '#5 start at 3pm'])(
  '%j does not start it now',
  (text) => expect(['ask', 'schedule']).toContain(decide(text).action),
);
