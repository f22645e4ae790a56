import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';

test('a live conversation is split, carried on, found, joined again and restored elsewhere', async () => {
  const { devam, run, settled, model, root } = await openOwner();
  await devam('new', '--agent', 'claude', 'Kargo ücreti @WRITE fee.txt 5');
  await devam('wait', 1);
  await devam('say', '--task', 1, 'now a footer too @SAY Footer added');
  const [{ launch, sessions }] = (await settled(1)).runs;

  expect(await devam('split', 1, 2, '--title', 'Footer')).toMatchObject({ task: 2 });
  await devam('say', '--task', 2, 'make it grey @SAY Grey');
  expect((await settled(2)).runs).toMatchObject([
    { launch, turns: [{ answer: 'Footer added' }, { answer: 'Grey' }] },
  ]);
  await devam('say', '--task', 1, 'make it six @SAY Six');
  const [earlier] = (await settled(1)).runs;
  expect(earlier.sessions.map(({ providerId }) => providerId)).not.toContain(sessions[0].providerId);
  const briefed = JSON.stringify(model.requests.at(-1));
  expect([briefed.includes('Kargo ücreti'), briefed.includes('Footer added')]).toEqual([true, false]);
  expect(await devam('search', 'ucreti')).toMatchObject([{ task: 1, run: 1, turn: 1 }]);

  await devam('undo');
  expect((await devam('show', 1)).runs).toMatchObject([{ launch, turnCount: 4, fileCount: 1 }]);
  expect((await devam('usage', 1)).usage).toEqual((await devam('usage', '--from', 'yesterday')).total.usage);
  expect((await run(['export', 1])).stdout).toContain('### Turn 4');

  const file = path.join(root, 'shop.json');
  fs.writeFileSync(file, (await run(['export'])).stdout);
  const other = await openOwner();
  expect(await other.devam('restore', file)).toMatchObject({ added: 1 });
  expect((await other.run(['diff', 1])).stdout).toContain('+5');
});
