import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { filesUnder } from '../../support/store/samples';

test('doctor shows what each kind of file takes, after removing what nothing refers to', async () => {
  const owner = await openOwner();
  await owner.settled(await owner.begin('@WRITE a.txt kept'));
  const { contents } = await owner.work.projects.open(owner.project);
  const stray = await contents.write(Buffer.alloc(3_000_000, 'x'));
  const [abandoned, starting] = ['abandoned', 'starting'].map((id) => path.join(owner.home.keepers, id));
  for (const folder of [abandoned, starting]) fs.mkdirSync(folder);
  fs.utimesSync(abandoned, 1, 1);
  fs.mkdirSync(owner.home.runtimes, { recursive: true });
  fs.writeFileSync(path.join(owner.home.runtimes, 'copy'), Buffer.alloc(1_500_000));

  const lines = await owner.devam('doctor');
  expect(lines.find(({ name }) => name === 'OpenCode').detail).toBe('not found (npm install -g opencode-ai)');
  const bytes = Object.fromEntries(lines.flatMap((line) => (line.disk ? [[line.disk, line.bytes]] : [])));
  expect(Object.keys(bytes)).toEqual(['stores', 'checkpoints', 'backups', 'spools', 'runtimes']);
  expect(Math.min(...Object.values(bytes))).toBeGreaterThan(0);
  expect(bytes.runtimes).toBeGreaterThanOrEqual(1_500_000);
  expect(lines.find(({ agent }) => agent?.id === 'claude').agent).toMatchObject({ resumes: true });
  expect((await owner.run(['doctor'])).stdout).toContain(
    `Keeper copies: ${(bytes.runtimes / 1e6).toFixed(1)} MB`,
  );
  expect([contents.has(stray), fs.existsSync(abandoned), fs.existsSync(starting)]).toEqual([
    false,
    false,
    true,
  ]);
  expect((await owner.run(['diff', 1])).stdout).toContain('+kept');
});

test("once a task's deletion is answered, no file of Devam's holds its words", async () => {
  const owner = await openOwner();
  await owner.settled(await owner.begin('Keep me'));
  await owner.settled(
    await owner.begin('Rotate the hunter2 key @WRITE key.txt hunter2 @SAY hunter2 is rotated'),
  );
  await owner.call('task.notes', { task: 2, notes: 'It was hunter2' });
  await owner.call('tidy.undo', await owner.call('tidy.merge', { task: 2, into: 1 }));
  await (await owner.work.projects.open(owner.project)).store.snapshot();
  await owner.call('run.stop', { task: 1 });
  fs.rmSync(path.join(owner.repo, 'key.txt'));
  const holders = () =>
    Object.entries(filesUnder(owner.home.root)).flatMap(([name, text]) =>
      text.includes('hunter2') ? name : [],
    );
  expect(holders().length).toBeGreaterThan(3);
  await owner.call('task.delete', { task: 2 });
  expect(holders()).toEqual([]);
});
