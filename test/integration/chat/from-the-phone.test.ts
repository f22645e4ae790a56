import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ChatChannel } from '../../../src/channels/chat/chat-channel';
import { Telegram } from '../../../src/channels/telegram/telegram';
import { openDesk } from '../../support/desk';
import { needs } from '../../support/parts';
import { startTelegram } from '../../support/telegram';
import { until } from '../../support/until';

needs('agents');

const hourMs = 60 * 60 * 1000;

test('words from the phone reach the same conversation, and one tap allows its command, across a crash', async () => {
  const telegram = await startTelegram();
  const desk = await openDesk({ extraEnvironment: telegram.environment });
  const { devam, model, repo } = desk;
  const phone = telegram.chat();
  phone.say(`/start ${(await devam('telegram', 'link')).code}`);
  await phone.next('is linked');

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
  await desk.endServer('SIGKILL');
  await desk.serve();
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
  const telegram = await startTelegram();
  const desk = await openDesk();
  const { devam, model } = desk;
  const { phone, clock, looks } = await linkWithClock(desk, telegram);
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

  // Looks are made one at a time, so the one that saw the question is over when the next has begun.
  await until(() => looks.some((approvals) => approvals.length > 0));
  phone.say('/help');
  await phone.next('Write as you would');
  await phone.next('Write as you would');
  expect(phone.received()).toHaveLength(2);

  clock.ahead = 61_000;
  phone.say('/help');
  const first = await phone.next('Which sizes?');
  for (const label of ['Red', 'Green', '2. S', '2. L']) phone.tap(first, label);
  await phone.shows(first, '☑ 2. L');
  clock.ahead = 3 * hourMs;
  phone.tap(first, 'Send', { late: true });
  await phone.next('Tap again');
  phone.tap(first, 'Send');
  await phone.shows(first, 'Answered here: Green, S, L');

  const second = await phone.next('Which sizes?');
  expect(model.requests.at(-1).results[0]).toContain('Green');
  const stale = structuredClone(second);
  await devam('approve', (await devam('approvals'))[0].id, '--choose', 'Red', 'M');
  await phone.shows(second, 'Answered on the command line');
  phone.tap(stale, 'Decline');
  await phone.next('has expired');
  expect((await phone.next('Painted.')).text).toContain('Claude Code (run 1) finished');
  expect(telegram.violations).toEqual([]);
});

/** The channel in this process, as a caller of the desk's owner, so that its clock can be put ahead. */
async function linkWithClock(desk, telegram) {
  const connection = await desk.connect({ channel: 'telegram' });
  const clock = { ahead: 0 };
  const looks = [];
  const call = async (name, input) => {
    const output = await connection.call(name, input);
    if (name === 'approval.list') looks.push(output);
    return output;
  };
  let memory = {};
  const channel = new ChatChannel({
    serviceName: 'Telegram',
    serviceFor: (token) => new Telegram(token, telegram.url),
    standingToken: telegram.token,
    tokenAdvice: '',
    openFile: () => ({ get: () => memory, set: (next) => (memory = next) }),
    visit: () => ({ ...connection, call }),
    onChange: () => undefined,
    now: () => Date.now() + clock.ahead,
    log: { info: () => undefined, warn: () => undefined },
  });
  onTestFinished(() => channel.close());
  const phone = telegram.chat();
  phone.say((await channel.link()).code);
  return { phone, clock, looks };
}
