import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { startTelegram } from '../../support/telegram';
import { until } from '../../support/until';

const hourMs = 60 * 60 * 1000;

async function linked(options = {}) {
  const telegram = await startTelegram();
  const desk = await openOwner({ extraEnvironment: telegram.environment, ...options });
  telegram.now = desk.clock.now;
  const phone = telegram.chat();
  phone.say(`/start ${(await desk.devam('telegram', 'link')).code}`);
  await phone.next('is linked');
  return { telegram, desk, phone, ...desk };
}

test('words from the phone reach the same conversation, and one tap allows its command, across a restart', async () => {
  const { telegram, desk, phone, devam, model, repo } = await linked();
  const command = 'env > seen.txt && echo "<b>*green*</b>" > button.css';
  model.when('make the button green', `@ASK ${command}\n@SAY The button is <green> & *done*.`);
  model.when('Review the changes', '@SAY - [high] button.css:1 not CSS\\n- [low] button.css:1 no comment');
  const { task } = await devam('new', '--agent', 'codex', 'fix the checkout page');
  await desk.settled(task);

  telegram.losesConfirmations = true;
  phone.say('make the button green');
  expect((await phone.next('Sent to')).text).toMatch(
    new RegExp(`#${task} .* Codex \\(run 1\\): same session`),
  );
  const approval = await phone.next('wants to run');
  const [asked] = await devam('approvals');
  expect(approval.code).toEqual([asked.command, repo]);
  expect(asked.command).toContain('env > seen.txt');

  phone.say('yes', { replyTo: approval });
  await phone.next('A message never answers one');
  await desk.restart();
  expect(await devam('approvals')).toMatchObject([{ id: asked.id, state: 'pending' }]);
  phone.tap(approval, 'Allow once');
  await phone.shows(approval, 'Allowed here');

  const result = await phone.next('The button is <green> & *done*.');
  expect(result.text).toContain('button.css  +1 −0');
  phone.tap(result, 'Changes');
  await phone.next('+<b>*green*</b>');
  const record = await desk.settled(task);
  expect(record.runs[0].sessions).toHaveLength(1);
  expect(record.approvals[0].answered).toMatchObject({ channel: 'telegram', by: '@me' });
  expect(model.prompts().slice(1)).toEqual(['make the button green', 'yes']);
  expect(phone.received().filter(({ text }) => /Sent to|wants to run/.test(text))).toHaveLength(3);

  // With the focus elsewhere, a reply still goes to the task and run that it answers.
  await devam('new', '--no-run', 'write the release notes');
  phone.say('review it with codex', { replyTo: result });
  await phone.next(`read-only review of #${task}`);
  const findings = await phone.next('2 open findings');
  phone.tap(findings, '☐ 1');
  await phone.shows(findings, 'Send 1 ticked');
  phone.tap(findings, 'Send 1 ticked');
  await until(() => model.prompts().at(-1).includes('not CSS'));
  expect(model.prompts().at(-1)).not.toContain('no comment');
  await desk.settled(task);
  phone.say('fix those and add a test', { replyTo: findings });
  await until(() => model.prompts().at(-1).includes('add a test'));
  expect(model.prompts().at(-1)).toContain('no comment');
  phone.say('why is that high?', { replyTo: await phone.next('(run 2) finished') });
  await phone.next('(run 2): same session');

  const written = fs
    .readdirSync(desk.home.root, { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile());
  const files = [
    path.join(repo, 'seen.txt'),
    ...written.map((each) => path.join(each.parentPath, each.name)),
  ];
  expect(
    files.filter((file) => fs.existsSync(file) && fs.readFileSync(file).includes(telegram.token)),
  ).toEqual([]);
  expect(desk.log).not.toContain(telegram.token);
  expect(telegram.violations).toEqual([]);
});

test('what goes unanswered at the desk is forwarded, and cleared wherever it is answered', async () => {
  const { telegram, desk, phone, devam, model, clock } = await linked();
  const option = (label) => ({ label, description: `Make it ${label}` });
  const questions = [
    {
      question: 'Which colour?',
      header: 'Colour',
      multiSelect: false,
      options: ['Red', 'Green'].map(option),
    },
    { question: 'Which sizes?', header: 'Sizes', multiSelect: true, options: ['S', 'M', 'L'].map(option) },
  ];
  const ask = `@TOOL AskUserQuestion ${JSON.stringify({ questions })}`;
  model.when('paint the button', `${ask}\n${ask}\n@SAY Painted.`);
  await devam('new', '--agent', 'claude', 'paint the button');

  // The chat notes the focus and forwards in one step, and hears a message only between steps.
  await until(async () => (await devam('approvals')).length > 0);
  await desk.turn(await desk.begin('write the notes'), 'shorter');
  await until(() => rememberedFocus(desk) === 2);
  phone.say('/help');
  await phone.next('Write as you would');
  expect(phone.received()).toHaveLength(2);

  clock.advance(61_000);
  phone.say('/help');
  const first = await phone.next('Which sizes?');
  for (const label of ['Red', 'Green', '2. S', '2. L']) phone.tap(first, label);
  await phone.shows(first, '☑ 2. L');
  clock.advance(3 * hourMs);
  phone.tap(first, 'Send', { late: true });
  await phone.next('Tap again');
  phone.tap(first, 'Send');
  await phone.shows(first, 'Answered here: Green, S, L');

  await until(async () => (await devam('approvals')).length > 0);
  clock.advance(61_000);
  phone.say('/help');
  const second = await phone.next('Which sizes?');
  expect((await desk.show(1)).approvals[0].answered.answer.choices).toEqual([['Green'], ['S', 'L']]);
  const stale = structuredClone(second);
  await devam('approve', (await devam('approvals'))[0].id, '--choose', 'Red', 'M');
  await phone.shows(second, 'Answered on the command line');
  phone.tap(stale, 'Decline');
  await phone.next('Too late. Answered on the command line');
  await desk.settled(1);
  clock.advance(61_000);
  phone.say('/help');
  expect((await phone.next('Painted.')).text).toContain('Claude Code (run 1) finished');
  expect(telegram.violations).toEqual([]);
});

test('a message goes by the focus that it was written under, when it waited and when it is sent again', async () => {
  const { telegram, desk, phone, model, clock } = await linked();
  const feed = await desk.begin('Cache the feed');
  const cart = await desk.begin('Speed up the cart');
  await desk.settled(cart);
  await until(() => rememberedFocus(desk) === cart);

  telegram.setOnline(false);
  phone.say('make the button green');
  clock.advance(5000);
  await desk.turn(feed, 'Use an ETag');
  telegram.setOnline(true);
  await phone.next(`Sent to #${cart}`);
  await desk.settled(cart);

  // The project's folder is out of reach, as on a disk that was unplugged.
  await desk.call('run.stop', { task: cart });
  fs.renameSync(desk.repo, `${desk.repo}-away`);
  phone.say('and make it rounder');
  await phone.next(desk.repo);
  fs.renameSync(`${desk.repo}-away`, desk.repo);
  await desk.turn(feed, 'And a max-age');
  clock.advance(5000);
  phone.say('and make it rounder');
  await phone.next(`Sent to #${cart}`);
  await desk.settled(cart);
  expect(model.prompts().filter((prompt) => prompt.includes('rounder'))).toHaveLength(1);
});

test('held messages are sent, reworded or dropped from the chat, and a replaced run comes back only if asked', async () => {
  const { telegram, desk, phone, model } = await linked();
  const task = await desk.begin('Speed up the cart\n@HOLD forever');
  await until(() => model.prompts().length === 1);
  const texts = ['make the button green', 'make the border thinner', 'make the title bold'];
  const receipts = [];
  for (const text of texts) {
    phone.say(text);
    receipts.push(await phone.next(`#${task}`));
  }
  await desk.call('run.interrupt', { task });
  const [green, thinner, bold] = await Promise.all(texts.map((text) => phone.next(`“${text}”`)));

  phone.tap(thinner, 'Drop');
  await phone.shows(thinner, 'Dropped');
  phone.tap(green, 'Send now');
  phone.say('make the title italic', { replyTo: bold });
  await phone.shows(bold, 'No longer waiting');
  await desk.settled(task);
  expect(model.prompts().slice(1)).toEqual(['make the button green', 'make the title italic']);

  await desk.call('run.follow', { task, relation: 'handoff', agent: 'codex' });
  model.release('forever');
  await desk.settled(task);
  phone.say('make it blue', { replyTo: receipts[0] });
  phone.tap(await phone.next('has taken over'), `Send to #${task}`);
  await until(() => model.prompts().at(-1) === 'make it blue');
  expect(model.requests.at(-1).agent).toBe('codex');
  expect(telegram.violations).toEqual([]);
});

function rememberedFocus({ home }) {
  return JSON.parse(fs.readFileSync(path.join(home.root, 'telegram.json'), 'utf8')).link.focuses?.at(-1).task;
}

test('photos, commands and words for a running turn reach the agent, and the queue can be rearranged', async () => {
  const { desk, phone, model } = await linked();
  await desk.settled(await desk.begin('fix the checkout page', { agent: 'claude' }));
  const jpeg = (words) => Buffer.from(`\xff\xd8\xff${words}`, 'latin1');
  phone.sendPhotos([jpeg('before'), jpeg('after')], 'make it look like the second');
  await phone.next('finished');
  const [words, ...images] = model.requests.at(-1).parts;
  expect(words.text).toBe('make it look like the second');
  expect(images.map((part) => [part.type, fs.readFileSync(part.path)])).toEqual([
    ['image', jpeg('before')],
    ['image', jpeg('after')],
  ]);
  phone.sendPhotos([jpeg('huge')], 'and this', { size: 9 * 2 ** 20 });
  await phone.next('is 9 MiB');

  phone.say('/files #1 read');
  await phone.next('\n@README.md');
  phone.say('/options');
  phone.tap(await phone.next('The agent’s default'), 'Model: opus');
  await phone.next('Claude Code uses opus from its next turn');
  phone.say('/commands');
  await phone.next('/greet Greets');
  phone.say('/greet Ada');
  await phone.next('finished');
  expect(model.requests.at(-1).parts).toEqual([{ type: 'command', name: 'greet', args: 'Ada' }]);
  expect(model.requests.at(-1).options).toEqual({ model: 'opus' });

  await desk.call('run.continue', { task: 1, text: '@HOLD long' });
  await until(() => model.requests.length === 4);
  for (const text of ['first thought', 'second thought']) await desk.call('run.continue', { task: 1, text });
  phone.say('/now use the blue one');
  await until(() => model.requests.at(-1).steered);
  phone.say('/queue');
  phone.tap(await phone.next('second thought'), 'Send next');
  await phone.next('It goes next');
  model.release('long');
  await desk.settled(1);
  expect(model.prompts().slice(4)).toEqual(['use the blue one', 'second thought', 'first thought']);

  model.when('add a test', '@HOLD test');
  phone.say('add a test, then review it with codex');
  const step = await until(() =>
    phone.received().find(({ buttons }) => buttons.some(({ text }) => text.startsWith('Cancel'))),
  );
  phone.tap(step, 'Cancel');
  await phone.shows(step, '✓');
  expect(await desk.call('words.pending')).toEqual([]);
});

test('a rule is shown whole, made and revoked from the chat, a plan is sent back, and a limit offers a hand-off', async () => {
  const { desk, phone, model } = await linked();
  await desk.settled(await desk.begin('fix the checkout page', { agent: 'claude' }));
  model.when('check it', '@ASK echo ok twice');
  phone.say('check it');
  const approval = await phone.next('wants to run');
  expect(approval.text).toMatch(/Always: In this task, always allow .*echo ok/);
  phone.tap(approval, 'Always');
  await phone.next('finished');
  phone.say('/rules');
  const rule = await phone.next('Always allowed');
  phone.tap(rule, 'Revoke');
  await phone.shows(rule, 'Revoked');
  expect(await desk.call('rule.list')).toEqual([]);

  await desk.call('run.configure', { task: 1, options: { mode: 'plan' } });
  model.when('think first', '@TOOL ExitPlanMode {"plan":"Add a column."}');
  phone.say('think first');
  phone.say('no new columns', { replyTo: await phone.next('Reply to send the plan back') });
  await until(async () => (await desk.show(1)).approvals.at(-1).state === 'resolved');
  expect((await desk.settled(1)).approvals.at(-1).answered.answer).toMatchObject({
    decision: 'deny',
    reason: 'no new columns',
  });

  model.when('go on with it', '@FAIL 429');
  model.when('taking this task over', '@SAY Took over.');
  phone.say('go on with it');
  const limit = await until(() =>
    phone.received().find(({ buttons }) => buttons[0]?.text.includes('Hand off')),
  );
  phone.tap(limit, 'Hand off');
  await phone.next('Took over.');
  expect((await desk.show(1)).runs.map(({ agent }) => agent)).toEqual(['claude', 'codex']);
});

test('a result has its check, and proposals, the backlog and schedules are steered from the chat', async () => {
  const { telegram, desk, phone, model, clock } = await linked({
    settings: { check: 'echo "<b>not green</b>"; exit 1' },
  });
  const task = await desk.begin('fix the checkout page');
  await desk.settled(task);
  model.when('make the button green', '@WRITE button.css red');
  phone.say('make the button green');
  const result = await phone.next('✗ check failed');
  expect([result.text.includes('button.css'), result.code]).toEqual([
    true,
    [expect.stringContaining('<b>not green</b>')],
  ]);
  phone.say('run the check');
  await phone.next('Running the check of #1');
  await phone.next('fails.');
  phone.say('/show');
  await phone.next('check failed · 1 file +1 −0');

  await desk.begin('Write the release notes', { start: false });
  await desk.call('task.create', { directory: desk.repo, prompt: 'Add a dark theme' }, { insideRun: true });
  clock.advance(61_000);
  await desk.begin('Bump the dependencies', { every: '0 9 * * 1-5' });
  const proposal = await phone.next('#3 Add a dark theme');
  phone.say('/show #3');
  const again = await phone.next('“Add a dark theme”');
  phone.tap(proposal, 'Add to the backlog');
  phone.tap(again, 'Decline');
  await phone.next('That button has expired');
  phone.say('/backlog');
  const backlog = await phone.next('Backlog of shop');
  phone.tap(backlog, 'Put #3 first');
  phone.say('/schedules');
  const schedule = await phone.next('shop #4');
  phone.tap(schedule, 'Pause');
  await phone.shows(schedule, '✓ Pause');
  expect((await desk.call('backlog.list')).map(({ number, waiting }) => [number, waiting.state])).toEqual([
    [3, 'written'],
    [2, 'written'],
  ]);
  expect((await desk.show(4)).waiting.state).toBe('paused');
  expect(telegram.violations).toEqual([]);
});

test('"mark it done" asks first while an agent works, as a message and as a reply', async () => {
  const { desk, phone } = await linked();
  const task = await desk.begin('fix the checkout page');
  await desk.settled(task);
  phone.say('@HOLD button');
  const sent = await phone.next('Sent to');
  await until(async () => (await desk.show(task)).runs[0].queued === 0);

  phone.say('mark this as done');
  await phone.next('An agent is still working');
  phone.say('mark this as done', { replyTo: sent });
  const question = await phone.next('An agent is still working');
  expect(await desk.show(task)).toMatchObject({ status: 'open', runs: [{ queued: 0 }] });

  phone.tap(question, `Mark #${task}`);
  await until(async () => (await desk.show(task)).status === 'done');
});
