import { expect, test } from 'vitest';
import { PageHost } from '../../../src/editor/task-page/page-host';

async function hostOf41() {
  const [posted, reached] = [[], []];
  const record = { project: { id: 'shop' }, runs: [] };
  const host = new PageHost({
    task: 41,
    call: async (name) => (name === 'task.show' ? record : void reached.push(name)),
    drafts: { read: () => ({}), write: () => undefined },
    post: (message) => posted.push(message),
    act: (_task, { kind }) => reached.push(kind),
    onRecord: () => undefined,
  });
  await host.receive({ type: 'call', id: 1, name: 'task.show', input: { task: 41 } });
  posted.length = 0;
  return { host, posted, reached };
}

const call = (name, input) => ({ type: 'call', name, input });

test.each([
  ['an unknown operation', call('constructor', { task: 41 }), /cannot call/],
  ['what a paired device may not do', call('task.delete', { task: 41 }), /cannot call/],
  ["another task's notes", call('task.notes', { task: 42, notes: '' }), /cannot call/],
  ["another project's notes", call('project.notes', { task: 41, project: 'bank', notes: '' }), /cannot call/],
  [
    'a link that is not to the web',
    { type: 'act', action: { kind: 'link', url: 'command:quit' } },
    /not valid\. action\.url/,
  ],
])('a page that asks for %s is told why not, and nothing is done', async (_name, request, why) => {
  const { host, posted, reached } = await hostOf41();
  await host.receive({ id: 2, ...request });
  expect(posted).toMatchObject([{ type: 'failure', id: 2, message: expect.stringMatching(why) }]);
  expect(reached).toEqual([]);
});

test('a page hears nothing until it is ready and in sight, and then catches up once', async () => {
  const { host, posted } = await hostOf41();
  host.setPresence('shown');
  host.reveal({ section: 'findings' });
  expect(posted).toEqual([]);
  await host.receive({ type: 'ready' });
  host.setPresence('hidden');
  host.hear({ type: 'changed', tasks: [41] });
  host.hear({ type: 'changed' });
  expect(posted.map(({ type }) => type)).toEqual(['start', 'reveal']);
  host.setPresence('shown');
  expect(posted.slice(2)).toEqual([{ type: 'event', event: { type: 'changed' } }]);
});
