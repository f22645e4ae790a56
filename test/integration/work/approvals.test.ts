import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { startsWithWords } from '../../../src/model/rule';
import { withSoundOffer } from '../../../src/work/runs/approval-rules';
import { openOwner } from '../../support/owner';
import { repository } from '../../support/scratch';
import { until } from '../../support/until';
import { siteOf } from '../../support/web/site';

const [allow, deny] = [{ decision: 'allow' }, { decision: 'deny' }];

/** A task whose agent waits for an answer. `send` is the keeper's end, for a test to make it fail. */
async function asking(prompt = '@ASK true') {
  const owner = await openOwner();
  const task = await owner.begin(prompt);
  const nextAsked = () => until(async () => (await owner.call('approval.list'))[0]);
  const { id } = await nextAsked();
  const { store } = await owner.work.projects.open(owner.project);
  const keeper = await owner.work.keepers.of(store.get('approval', id).launchId);
  const reallySend = keeper.answer.bind(keeper);
  const answer = (answer, caller = {}) => owner.call('approval.answer', { approval: id, answer }, caller);
  return { owner, task, id, nextAsked, answer, reallySend, send: vi.spyOn(keeper, 'answer') };
}

test('a phone that is paired later finds the request that was already waiting', async () => {
  const { owner, id } = await asking();
  const site = siteOf(owner);
  const { body } = await site.request('/api/call/approval.list', { token: await site.pair(), body: {} });
  expect(body).toMatch(new RegExp(`"id":"${id}".*"state":"pending"`));
});

test('an answer that is lost on its way keeps the card, and only the same one can be sent again', async () => {
  const { owner, answer, send } = await asking();
  send.mockResolvedValueOnce(undefined);

  const lost = answer(allow, { channel: 'web', name: 'Phone' });
  await until(() => send.mock.calls.length === 1);
  expect(await owner.call('approval.list')).toMatchObject([{ state: 'answer-sent' }]);
  const second = expect(answer(deny)).rejects.toThrow(
    'Already allowed on the web page (Phone). Your answer was not applied.',
  );
  expect(await Promise.all([answer(allow), lost])).toMatchObject([
    { state: 'resolved' },
    { state: 'resolved' },
  ]);
  await second;
  await expect(answer(allow, { language: 'tr' })).rejects.toThrow(
    'web sayfasında (Phone) zaten izin verildi',
  );
  expect(send).toHaveBeenCalledTimes(2);
});

test('an Allow that arrived though its sending failed is recorded, and a later Deny is told so', async () => {
  const { owner, task, id, answer, send, reallySend } = await asking();
  send.mockRejectedValueOnce(new Error('The connection closed.'));
  send.mockImplementationOnce(() => reallySend(id, allow).then(() => reallySend(id, deny)));

  await expect(answer(allow, { channel: 'editor' })).rejects.toThrow('The connection closed.');
  await expect(answer(deny)).rejects.toThrow('Already allowed in the editor');
  expect((await owner.settled(task)).approvals).toMatchObject([
    { state: 'resolved', answered: { answer: allow } },
  ]);
});

test("a question takes the person's own words, but not a misspelt label or a choice that was not offered", async () => {
  const questions = [{ question: 'Which?', options: [{ label: 'Red' }] }];
  const { answer } = await asking(`@TOOL AskUserQuestion ${JSON.stringify({ questions })}`);

  await expect(answer({ decision: 'choose', choices: [['Rde']] })).rejects.toThrow('takes one of: Red');
  await expect(answer({ decision: 'deny', choice: 'cancel' })).rejects.toThrow('does not offer that answer');
  const given = { decision: 'choose', choices: [['Teal, please']], freeText: true };
  expect(await answer(given)).toMatchObject({ state: 'resolved', answered: { answer: given } });
});

test('a request whose session was lost has expired, and its answer leaves the next request alone', async () => {
  const { owner, task, answer, nextAsked } = await asking();
  await owner.loseSessions();
  await until(async () => (await owner.show(task)).approvals[0].state === 'expired');
  await owner.call('run.continue', { task, text: '@ASK false' });
  const { id } = await nextAsked();

  await expect(answer(allow)).rejects.toThrow('has expired');
  // A phone that connects only now finds it too.
  expect(await owner.call('approval.list', {}, { channel: 'web' })).toMatchObject([{ id, state: 'pending' }]);
});

test('"always" answers later requests of that task, on the record, until it is revoked', async () => {
  const { owner, task, id, nextAsked } = await asking('@ASK echo ok one');
  const label = 'In this task, always allow single commands that start with "echo ok"';
  expect((await owner.run(['approvals'])).stdout).toContain(`${label}: devam approve ${id} --always`);
  const fromInside = await owner.run(['approve', id, '--always'], { env: { DEVAM_RUN: 'any' } });
  expect(fromInside).toMatchObject({ status: 1, stderr: expect.stringContaining('inside a run') });
  await owner.devam('approve', id, '--always');
  await owner.settled(task);
  await owner.restart();

  const { approvals, runs } = await owner.turn(task, '@ASK echo ok two @ASK echo "ok" three');
  expect(runs[0].turns.at(-1).state).toBe('completed');
  expect(approvals.map(({ answered }) => answered.rule)).toEqual([undefined, id, id]);
  expect(await owner.devam('rules', task)).toMatchObject([{ id, task, applied: 2 }]);

  async function expectAsked(number, command) {
    await owner.call('run.continue', { task: number, text: `@ASK ${command}` });
    const asked = await nextAsked();
    expect(asked).toMatchObject({ task: number, state: 'pending' });
    await owner.call('approval.answer', { approval: asked.id, answer: deny });
    await owner.settled(number);
    return asked.ask.always;
  }
  const compound = 'echo ok && touch x';
  expect(await expectAsked(task, compound)).toEqual({ kind: 'command', command: compound });
  await expectAsked((await owner.settled(await owner.begin('another'))).number, 'echo ok');

  const file = path.join(owner.root, 'export.json');
  await owner.call('export.file', { what: { of: 'project', project: owner.project }, file });
  await owner.call('project.restore', { file, folder: repository() });
  await owner.devam('rules', '--revoke', id);
  expect(await owner.devam('rules')).toEqual([]);
  await expectAsked(task, 'echo ok');
});

test.each([
  ['npm test', true],
  ['npm  test -- --grep "a b;c" \'$x\'', true],
  ["/bin/bash -lc 'npm test src'", true],
  ['npm tests', false],
  ['npm', false],
  ['CI=1 npm test', false],
  ["./bash -lc 'npm test'", false],
  ["/bin/bash -lc 'npm test; rm x'", false],
  ["/bin/bash -lc 'npm test' ; rm x", false],
  ...[
    '&& rm x',
    '; rm x',
    '| sh',
    '& rm x',
    '> x',
    '$(rm x)',
    '`rm x`',
    '"$(rm x)"',
    '\nrm x',
    '<(rm x)',
    '"a\\" "; rm x #"',
    "'",
    '*',
  ].map((rest) => [`npm test ${rest}`, false]),
])('a rule for "npm test" covers %j: %s', (command, covered) => {
  expect(startsWithWords(command, ['npm', 'test'])).toBe(covered);
});

test("a folder's rule covers no hidden file, link or file outside it", () => {
  const directory = repository();
  fs.symlinkSync(path.dirname(directory), path.join(directory, 'link'));
  const covers = (name) =>
    Boolean(
      withSoundOffer({
        kind: 'files',
        paths: [`${directory}/${name}`],
        always: { kind: 'folder', directory },
      }).always,
    );
  expect(
    ['src/new.js', '.git/hooks/x', 'a/.claude/settings.json', 'link/x', '../x', 'link/../x'].filter(covers),
  ).toEqual(['src/new.js']);
  expect(
    withSoundOffer({ kind: 'files', paths: [], always: { kind: 'folder', directory } }).always,
  ).toBeUndefined();
});
