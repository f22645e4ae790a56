import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { findingLabel } from '../../../src/work/findings/describe-findings';
import { openOwner } from '../../support/owner';
import { until } from '../../support/until';

const nullRegion = '- [high] fee.js:2 the region may be null';
const grams = '- [medium] fee.js:3 the weight is in grams';
const say = (...lines) => `@SAY ${lines.join('\\n')}`;
const addFinding = (...inputs) => `@TOOL mcp__devam__add_finding ${JSON.stringify(inputs)}`;

/** Task 1: Claude Code wrote `fee.js`, and Codex reviewed it by following `script`. */
async function reviewed(script = say(nullRegion, grams)) {
  const owner = await openOwner({ files: { 'README.md': 'Shop\n' } });
  const { model, repo } = owner;
  model.when('add the fee', '@WRITE fee.js // fee\\nrate(region);\\nscale(weight);\n@SAY Added the fee.');
  model.when('Review the changes', script);
  model.when('Please fix', '@SAY Fixed.');
  await owner.settled(await owner.begin('add the fee', { agent: 'claude' }));
  await owner.devam('say', 'review it');
  const { findings } = await owner.settled(1);
  const settledAfter = async (operation, input = {}) => {
    await owner.call(operation, { task: 1, ...input });
    return (await owner.settled(1)).findings;
  };
  return {
    owner,
    model,
    findings,
    write: (name, text) => fs.writeFileSync(path.join(repo, name), text),
    lastPrompt: () => model.prompts().at(-1),
    send: (...chosen) => settledAfter('findings.send', { findings: chosen.map(({ id }) => id) }),
    dismiss: ({ id }) => settledAfter('findings.mark', { findings: [id], state: 'dismissed' }),
    reviewAgain(answer) {
      model.when('Review again', answer);
      return settledAfter('findings.recheck');
    },
  };
}

const states = (findings) => findings.map(({ state }) => state);

test('findings wait for the person, go back with their code, and are checked again by the same reviewer', async () => {
  const { owner, model, findings, lastPrompt } = await reviewed(
    say(
      '- [high] ./fee.js:2 open redirect',
      '- [low] fee.js:90 no such line',
      '- [medium] ../../etc/passwd:1 outside',
    ),
  );
  const { devam, settled } = owner;
  expect(await owner.show(1)).toMatchObject({
    need: { kind: 'findings', text: '3 findings' },
    runs: [{ agent: 'claude' }, { agent: 'codex' }],
  });
  expect(findings.map(({ path, anchor }) => [path, anchor !== undefined])).toEqual([
    ['fee.js', true],
    ['fee.js', false],
    ['../../etc/passwd', false],
  ]);

  const inEditor = await owner.call('words.say', { text: 'fix those' }, { channel: 'editor' });
  expect(inEditor).toMatchObject({ action: 'findings', task: 1 });
  await expect(devam('findings', 1, '--send', findings[0].id, 'mistyped')).rejects.toThrow('no open finding');
  expect(model.requests).toHaveLength(2);
  model.when('Please fix', '@WRITE safe.ts export const safe = true;\n@SAY Checked the target.');
  await devam('findings', 1, '--dismiss', findings[1].id, findings[2].id);
  expect(await devam('findings', 1, '--send')).toMatchObject({ run: 1, agent: 'claude' });
  await settled(1);
  expect(lastPrompt()).toMatch(/\[high\] fee\.js:2[^]*open redirect[^]*> 2 +rate\(region\);/);

  model.when('Review again', '@SAY No findings.');
  expect(await devam('say', 'review it again')).toMatchObject({ action: 'review', run: 2, way: 'attach' });
  expect(states((await settled(1)).findings)).toEqual(['resolved', 'dismissed', 'dismissed']);
  expect(lastPrompt()).toContain('+export const safe = true;');
  expect(lastPrompt()).not.toContain('+rate(region);');
  expect((await devam('describe', 1)).body).toContain('Reviewed by Codex.');
});

test.each([
  ['word for word', () => say(nullRegion), undefined],
  [
    'in other words',
    () => say('1. **High:** the region may still be null (fee.js, line 2)'),
    'the region may still be null',
  ],
  ['by its label', (label) => say(`- ${label} The guard comes too late.`), 'The guard comes too late.'],
  [
    'with the tool',
    (label) => `${addFinding({ repeats: label, text: 'Not yet.' })}\n@SAY One stands.`,
    'Not yet.',
  ],
])(
  'a sent finding that is repeated %s is open again, and one left out is resolved',
  async (_how, answer, latestRemark) => {
    const { findings, send, reviewAgain } = await reviewed();
    await send(findings[0]);
    const after = await reviewAgain(answer(findingLabel(findings[0])));
    expect(after.map(({ id, state, latestRemark }) => [id, state, latestRemark])).toEqual([
      [findings[0].id, 'open', latestRemark],
      [findings[1].id, 'resolved', undefined],
    ]);
  },
);

test('a report that a finding is fixed is no finding, and an answer with no structure resolves nothing', async () => {
  const { findings, send, reviewAgain } = await reviewed();
  await send(...findings);
  const [first, second] = findings.map(findingLabel);
  expect(states(await reviewAgain(say('I could not tell.')))).toEqual(['sent', 'sent', 'open']);
  const after = await reviewAgain(say(`- ${first}: fixed by the guard`, `- ${second}: not fixed`));
  expect(states(after)).toEqual(['resolved', 'open', 'resolved']);
});

test('findings that were recorded with the tool are not made again from the answer', async () => {
  const calls = addFinding(
    { path: 'fee.js', line: 2, text: 'No check of the region' },
    { path: 'fee.js', line: 3, text: 'No check of the weight' },
  );
  const { findings, lastPrompt } = await reviewed(`${calls}\n${say(nullRegion, '- [low] No tests')}`);
  expect(lastPrompt()).toContain('`add_finding`');
  expect(findings.map(({ text }) => text)).toEqual([
    'No check of the region',
    'No check of the weight',
    'No tests',
  ]);
});

test('"review it again with codex" is the same reviewer though nothing was sent, and another agent is a new one', async () => {
  const { owner, model } = await reviewed();
  model.when('Review again', say(grams));
  expect(await owner.devam('say', 'review it again with codex')).toMatchObject({ run: 2 });
  expect(states((await owner.settled(1)).findings)).toEqual(['resolved', 'open']);
  expect(await owner.devam('say', 'review it with claude')).toMatchObject({ run: 3 });
});

test('Send Findings quotes the line where it is now, and both versions of one that changed', async () => {
  const { findings, send, write, lastPrompt } = await reviewed();
  write('fee.js', '// one\n// two\n// fee\nrate(region);\nscale(kilos);\n');
  await send(...findings);
  expect(lastPrompt()).toMatch(
    /fee\.js:4 [^]*> 4 +rate\(region\);[^]*fee\.js:5 [^]*> 5 +scale\(kilos\);[^]*It was:[^]*> 3 +scale\(weight\);/,
  );
});

test('a dismissed finding is never put to an author, and stays dismissed when it is repeated', async () => {
  const { owner, model, findings, dismiss, reviewAgain, write } = await reviewed();
  await dismiss(findings[1]);
  await owner.turn(1, 'carry on');
  expect(model.requests.at(-1).whole).toContain('may be null');
  expect(model.requests.at(-1).whole).not.toContain('grams');

  write('fee.js', '1\n2\n3\n4\n// fee\nrate(region);\nscale(weight);\n');
  expect(states(await reviewAgain(say(nullRegion.replace(':2', ':6'), grams.replace(':3', ':7'))))).toEqual([
    'open',
    'dismissed',
  ]);
  const brief = await owner.call('task.brief', { task: 1 });
  expect(brief.match(/^.*grams.*$/gm)).toEqual([expect.stringContaining('I dismissed this finding')]);
});

test.each([
  ['the ticked findings', [0], ['sent', 'dismissed', 'open']],
  ['every open finding when none is ticked', [], ['sent', 'dismissed', 'sent']],
])('further words go with %s', async (_which, ticks, expected) => {
  const { owner, model, findings, dismiss } = await reviewed(
    say(nullRegion, grams, '- [low] fee.js:1 vague'),
  );
  await dismiss(findings[1]);
  await owner.call('findings.mark', { task: 1, findings: ticks.map((at) => findings[at].id), ticked: true });
  await owner.call('findings.send', { task: 1, text: 'fix those and add a test' });
  expect(states((await owner.settled(1)).findings)).toEqual(expected);
  const { prompt, whole } = model.requests.at(-1);
  expect(prompt).toMatch(/may be null[^]*fix those and add a test$/);
  expect([whole.includes('grams'), whole.includes('vague')]).toEqual([false, ticks.length === 0]);
});

test("the person's own comment is checked by the next review once it is sent, whoever reviews", async () => {
  const { owner, model, send, lastPrompt } = await reviewed(say('No findings.'));
  for (const id of ['sent', 'kept'])
    await owner.call('findings.add', { id, task: 1, path: 'fee.js', line: 1, text: `Comment ${id}` });
  await send({ id: 'sent' });
  model.when('Review the changes', say('No findings.'));
  await owner.devam('say', 'review it with claude');
  expect(states((await owner.settled(1)).findings)).toEqual(['resolved', 'open']);
  expect(lastPrompt()).toContain('fee.js:1 Comment sent');
});

test('Review Again sees edits made by hand, and only the name of a new file', async () => {
  const { write, reviewAgain, lastPrompt } = await reviewed();
  write('fee.js', '// fee\nrate(region ?? home);\nscale(weight);\n');
  write('README.md', 'Shop\nFees are in euros.\n');
  write('token.txt', 'hunter2\n');
  await reviewAgain(say('No findings.'));
  expect(lastPrompt()).toMatch(/-rate\(region\);\n\+rate\(region \?\? home\);[^]*token\.txt/);
  expect(lastPrompt()).toContain('+Fees are in euros.');
  expect(lastPrompt()).not.toContain('hunter2');
});

test('Review Again, asked twice while it is under way, is one review unless the files changed between', async () => {
  const { owner, model, write } = await reviewed();
  model.when('Review again', '@HOLD review\n@SAY No findings.');
  const ask = async () => (await owner.call('findings.recheck', { task: 1 })).message.id;
  const first = await ask();
  await until(() => model.requests.length === 3);
  expect(await ask()).toBe(first);
  write('fee.js', 'rewritten\n');
  expect(await ask()).not.toBe(first);
  model.release('review');
  expect((await owner.settled(1)).runs[1].turns).toHaveLength(3);
});

test("a reviewer gets the whole task's changes across a hand-off, without what was reverted", async () => {
  const owner = await openOwner();
  const { model } = owner;
  model.when('first', '@WRITE a.txt kept from claude');
  model.when('second', '@WRITE b.txt taken back');
  model.when('taking this task over', '@WRITE c.txt kept from codex');
  model.when('Review the changes', say('No findings.'));
  await owner.settled(await owner.begin('first', { agent: 'claude' }));
  await owner.turn(1, 'second');
  await owner.call('revert', { task: 1, turn: 2 });
  for (const relation of ['handoff', 'review']) {
    await owner.call('run.follow', { task: 1, relation });
    await owner.settled(1);
  }
  expect(
    model
      .prompts()
      .at(-1)
      .match(/^\+[a-z].*/gm),
  ).toEqual(['+kept from claude', '+kept from codex']);
});

test('a review of a session that began outside Devam gets what it did to its files, committed or not', async () => {
  const owner = await openOwner({ files: { 'old.txt': 'before\n', '.gitignore': '.env\n' } });
  const { repo, model, clock } = owner;
  await owner.settled(await owner.begin('@SAY Done outside.', { agent: 'claude' }));
  const { project, task } = await owner.work.projects.task(1);
  const { id: turnId, runId } = project.store.first('turn', { taskId: task.id });
  const mention = (name) => ({
    id: name.replace('.', '-'),
    taskId: task.id,
    runId,
    turnId,
    path: name,
    binary: false,
    added: 0,
    removed: 0,
    marks: [],
  });
  project.commit(
    task,
    ['old.txt', 'new.txt', '.env'].map((name) => put('file', mention(name))),
  );
  const env = { ...owner.environment, GIT_COMMITTER_DATE: new Date(clock.now() + 60_000).toISOString() };
  const script = `echo after > old.txt; git -c user.name=T -c user.email=t@example.invalid commit -qam Work
    echo fresh > new.txt; echo secret > .env; echo unrelated > other.txt`;
  execFileSync('sh', ['-ec', script], { cwd: repo, env });

  model.when('Review the changes', say('No findings.'));
  await owner.call('run.follow', { task: 1, relation: 'review' });
  await owner.settled(1);
  expect(
    model
      .prompts()
      .at(-1)
      .match(/^[+-][a-z].*/gm),
  ).toEqual(['+fresh', '-before', '+after']);
});
