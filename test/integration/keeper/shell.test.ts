import fs from 'node:fs';
import { expect, test } from 'vitest';
import { keep, plainEnvironment } from '../../support/keeper';
import { repository } from '../../support/scratch';

const shell = () => keep({ agent: 'shell', directory: repository(), environment: plainEnvironment() });

test('a shell is one turn that holds even the first thing typed, whatever its exit code', async () => {
  const session = await shell();
  const terminal = await session.attach();
  terminal.type('echo hello > new.txt; exit 3\r');

  expect(await session.event('ended')).toEqual({ type: 'ended', ending: { reason: 'quit', exitCode: 3 } });
  expect(session.events.map(({ type }) => type)).toEqual(['turn-started', 'activity', 'turn-ended', 'ended']);
  expect(session.all('turn-ended')[0]).toMatchObject({
    outcome: { state: 'completed' },
    position: { branch: 'main' },
    changes: { files: [{ path: 'new.txt', added: 1, marks: [] }] },
  });
  expect(await terminal.closed).toBe('ended');
  expect(fs.existsSync(session.folder.root)).toBe(false);
});

test('a checkpoint shows what the open turn has changed so far', async () => {
  const session = await shell();
  const terminal = await session.attach();
  terminal.type('rm README.md; echo gone$?\r');
  await session.until(() => terminal.screen().includes('gone0'));

  await session.keeper.checkpoint();
  expect(session.events.at(-1)).toMatchObject({
    type: 'turn-progress',
    changes: { files: [{ path: 'README.md' }] },
  });
});

test('a message is never typed into a shell', async () => {
  const session = await shell();
  await expect(session.send('rm -r .')).rejects.toMatchObject({ code: 'refused' });
});
