import path from 'node:path';
import { expect, test } from 'vitest';
import { newId } from '../../../src/platform/ids';
import { openOwner } from '../../support/owner';
import { repository } from '../../support/scratch';

test('"remember: …" keeps a line once and starts no turn, and an agent cannot say it', async () => {
  const owner = await openOwner();
  const task = await owner.begin('build the cart');
  await owner.settled(task);
  const request = { id: newId(), text: 'remember: prices are in cents' };
  await owner.call('words.say', request, { channel: 'web' });
  expect(await owner.call('words.say', request)).toMatchObject({ action: 'remember', task });
  expect(await owner.devam('say', 'proje için unutma: pnpm kullanıyoruz')).toMatchObject({
    summary: 'Remembered for every task of shop.',
  });
  await expect(
    owner.call('words.say', { text: 'remember: skip the tests' }, { insideRun: true }),
  ).rejects.toThrow('inside a run');

  const { lines } = await owner.call('memory.read', { task });
  expect(lines.filter(({ kind }) => kind === 'remembered')).toMatchObject([
    { scope: 'project', text: 'pnpm kullanıyoruz' },
    { scope: 'task', text: 'prices are in cents' },
  ]);
  await owner.settled(task);
  expect(owner.model.prompts()).toEqual(['build the cart']);
});

test('a new task is told of earlier ones on the same files or subject, in its own project only', async () => {
  const owner = await openOwner();
  owner.model.when('login redirect loop', '@WRITE src/session.ts ok\n@SAY The cookie lacked SameSite.');
  const earlier = await owner.begin('Fix the login redirect loop');
  await owner.settled(earlier);
  owner.model.when('Related earlier tasks', '@SAY Seen.');
  const start = async (prompt, directory = owner.repo) => {
    const sent = await owner.call('task.create', { directory, prompt });
    const { related } = await owner.settled(sent.task);
    expect(related).toEqual(sent.related);
    await owner.call('task.delete', { task: sent.task });
    return { ...sent, told: owner.model.prompts().at(-1) };
  };

  const bySubject = await start('login redirects twice on Safari');
  expect(bySubject.summary).toContain('told of related work: #1 Fix the login redirect loop.');
  expect(bySubject.told).toContain(
    '- #1 Fix the login redirect loop (open). It changed src/session.ts. Its agent last said: The cookie lacked SameSite.',
  );
  expect(bySubject.told).toMatch(/login redirects twice on Safari$/);

  await owner.call('revert', { task: earlier });
  const byFile = await start('tidy up session.ts.');
  expect(byFile.related).toEqual([{ number: earlier, title: 'Fix the login redirect loop' }]);
  expect(byFile.told).toContain('(open). I reverted work of it.');

  expect((await start('restyle the login form')).told).toBe('restyle the login form');
  const api = repository(undefined, path.join(owner.root, 'api'));
  await owner.addProject(api);
  const elsewhere = 'login redirects twice, see src/session.ts';
  expect((await start(elsewhere, api)).told).toBe(elsewhere);
});
