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
  await expect(say(deny)).rejects.toThrow('already answered');
  expect(await Promise.all([say(allow), lost])).toMatchObject([{ state: 'resolved' }, { state: 'resolved' }]);
  await expect(say(allow)).rejects.toThrow('already answered');
  expect(answer).toHaveBeenCalledTimes(2);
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
