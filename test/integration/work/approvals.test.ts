import { expect, onTestFinished, test, vi } from 'vitest';
import { openRecord } from '../../support/record';
import { until } from '../../support/until';
import { openSite } from '../../support/web/site';

const [allow, deny] = [{ decision: 'allow' }, { decision: 'deny' }];

/** A run in the middle of a turn, whose agent asks for leave once for each id. */
async function asking(record, ...ids) {
  const task = await record.task('needs leave', [{ prompt: 'begin' }]);
  const { project, launchId } = await record.turns(task, 1, [{ prompt: 'go on', running: true }]);
  const emit = (...events) => record.emit(project, launchId, ...events);
  const ask = { kind: 'command', command: 'make', directory: record.repo };
  await emit(...ids.map((approvalId) => ({ type: 'asked', approvalId, ask })));
  return { task, emit };
}

test('an answer that is lost on its way keeps the card, and only the same one can be sent again', async () => {
  const record = await openRecord();
  const { emit } = await asking(record, 'first');
  const answer = vi.fn().mockResolvedValueOnce(undefined);
  answer.mockImplementation((approvalId) => emit({ type: 'settled', approvalId, by: 'devam' }));
  vi.spyOn(record.work.keepers, 'of').mockResolvedValue({ answer });
  const say = (answer) => record.call('approval.answer', { approval: 'first', answer });

  const lost = say(allow);
  await until(() => answer.mock.calls.length === 1);
  expect(await record.call('approval.list')).toMatchObject([{ id: 'first', state: 'answer-sent' }]);
  const second = expect(say(deny)).rejects.toThrow(/^Already allowed .*Your answer was not applied/);
  expect(await Promise.all([say(allow), lost])).toMatchObject([{ state: 'resolved' }, { state: 'resolved' }]);
  await second;
  await expect(say(allow)).rejects.toThrow('Already allowed');
  expect(answer).toHaveBeenCalledTimes(2);
});

test('an Allow that arrived though its sending failed is recorded, and a later Deny is told so', async () => {
  const record = await openRecord();
  const { task, emit } = await asking(record, 'first');
  const answer = vi.fn().mockRejectedValueOnce(new Error('The connection closed.'));
  answer.mockImplementation(async (approvalId) => {
    await emit({ type: 'settled', approvalId, by: 'devam', answer: allow });
    throw new Error('No longer asked.');
  });
  vi.spyOn(record.work.keepers, 'of').mockResolvedValue({ answer });
  const say = (answer) => record.call('approval.answer', { approval: 'first', answer });

  await expect(say(allow)).rejects.toThrow('The connection closed.');
  await expect(say(deny)).rejects.toThrow('Already allowed');
  expect((await record.show(task)).approvals).toMatchObject([
    { state: 'resolved', answered: { answer: allow } },
  ]);
});

test("a question takes the person's own words, but not a misspelt label", async () => {
  const record = await openRecord();
  const { emit } = await asking(record);
  const questions = [{ text: 'Which?', options: [{ label: 'Red' }], multiple: false }];
  await emit({ type: 'asked', approvalId: 'colour', ask: { kind: 'questions', questions } });
  const take = (approvalId, answer) => emit({ type: 'settled', approvalId, by: 'devam', answer });
  vi.spyOn(record.work.keepers, 'of').mockResolvedValue({ answer: take });
  const say = (answer) => record.call('approval.answer', { approval: 'colour', answer });

  await expect(say({ decision: 'choose', choices: [['Rde']] })).rejects.toThrow('takes one of: Red');
  const answer = { decision: 'choose', choices: [['Teal, please']], freeText: true };
  expect(await say(answer)).toMatchObject({ state: 'resolved', answered: { answer } });
});

test('an answer to a request from before a restart has expired, and leaves the next request alone', async () => {
  const record = await openRecord();
  const { task } = await asking(record, 'old');
  await record.restart();
  await until(async () => (await record.show(task)).approvals[0].state === 'expired');
  await asking(record, 'next');

  await expect(record.call('approval.answer', { approval: 'old', answer: allow })).rejects.toThrow(
    'has expired',
  );
  expect(await record.call('approval.list')).toMatchObject([{ id: 'next', state: 'pending' }]);
});

test('a phone that is paired later finds the request that was already waiting', async () => {
  const record = await openRecord({ registered: false });
  const site = openSite(record.root);
  onTestFinished(site.close);
  await record.work.close();
  record.work = site.work;
  await record.addProject(record.repo);
  await asking(record, 'early');

  const { body } = await site.request('/api/call/approval.list', { token: await site.pair(), body: {} });
  expect(body).toMatch(/"id":"early".*"state":"pending"/);
});
