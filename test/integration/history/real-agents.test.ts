import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { claudeOnce, codexOnce, runOutside } from '../../support/history/outside';
import { openOwner } from '../../support/owner';
import { needs } from '../../support/parts';
import { until } from '../../support/until';

needs('agents');

const prompts = ({ runs }) => runs[0].turns.map(({ messages }) => messages[0].text.split(' @')[0]);

test('sessions of both agents are imported, continued, and never recorded twice', async () => {
  const owner = await openOwner({ realAgents: true, files: { 'web/page.js': 'page\n' } });
  const { repo, model, environment } = owner;
  const web = path.join(repo, 'web');
  await Promise.all([
    runOutside(environment, web, claudeOnce('Add a cart @WRITE cart.js one @SAY Added the cart.')),
    runOutside(environment, repo, codexOnce('Add a price @WRITE price.js one @SAY Added the price.')),
  ]);
  const { stdout, stderr } = await owner.run(['import']);
  expect(stdout).toContain('Imported 2 sessions.');
  expect(stderr).toContain('Reading session 1 of 2');

  const editor = await owner.connect();
  const show = (task) => editor.call('task.show', { task });
  const carryOn = async (task) => {
    const [{ agent, directory, sessions, turns }] = (await show(task)).runs;
    const thing = agent === 'claude' ? 'cart' : 'price';
    expect(directory).toBe(agent === 'claude' ? web : repo);
    expect(turns).toMatchObject([{ answer: `Added the ${thing}.`, files: [{ path: `${thing}.js` }] }]);

    const text = `Double it @RUN echo two >> ${thing}.js @SAY Doubled.`;
    expect(await editor.call('run.continue', { id: `go-${task}`, task, text })).toMatchObject({
      way: 'resume',
    });
    expect(await editor.call('task.wait', { task })).toMatchObject({ status: 'open' });
    expect(model.requests.findLast((request) => request.agent === agent).whole).toContain(
      `Added the ${thing}.`,
    );
    expect(fs.readFileSync(path.join(directory, `${thing}.js`), 'utf8')).toBe('one\ntwo\n');
    // The imported turn made the file, and that must not pass for part of this diff.
    const { files } = await editor.call('changes.list', { task });
    expect(files).toContainEqual(
      expect.objectContaining({ path: `${thing}.js`, added: 1, before: expect.anything() }),
    );
    expect(await owner.devam('import')).toMatchObject({ imported: 0, turns: 0 });

    await editor.call('run.stop', { task });
    const [{ providerId }] = sessions;
    const again =
      agent === 'claude'
        ? claudeOnce('Back outside', '--resume', providerId)
        : codexOnce('Back outside', 'resume', providerId);
    await runOutside(environment, directory, again);
    expect(await owner.devam('import')).toMatchObject({ imported: 0, updated: 1, turns: 1 });
    expect(prompts(await show(task))).toEqual([`Add a ${thing}`, 'Double it', 'Back outside']);
  };
  await carryOn(1);
  await carryOn(2);
});

test('a session outside appears by itself, is refused while it runs, and is taken over afterwards', async () => {
  const owner = await openOwner({ realAgents: true });
  const { repo, model, environment } = owner;
  expect(await owner.devam('import', '--watch')).toMatchObject({ watching: 'on' });
  const editor = await owner.connect();
  const list = () => editor.call('task.list', { part: 'all' });
  const outside = [claudeOnce, codexOnce].map((once) =>
    runOutside(environment, repo, once('Think @HOLD thought @SAY Thought.')),
  );
  onTestFinished(() => outside.forEach(({ child }) => child.kill()));

  await until(async () => (await list()).filter(({ runs }) => runs[0].outside === 'watched').length === 2, {
    describe: async () => JSON.stringify(await list()) + owner.log,
  });
  for (const task of [1, 2]) {
    const sending = editor.call('run.continue', { id: `early-${task}`, task, text: 'Too early' });
    await expect(sending).rejects.toThrow('still running outside Devam');
    expect(await editor.call('task.show', { task })).toMatchObject({
      status: 'open',
      runs: [{ queued: 0, turns: [{ state: 'running' }] }],
    });
  }

  model.release('thought');
  await Promise.all(outside);
  await until(async () => (await list()).every(({ runs }) => runs[0].outside === 'imported'));
  const takeOver = async (task) => {
    expect(await editor.call('run.continue', { id: `go-${task}`, task, text: 'Go on' })).toMatchObject({
      way: 'resume',
    });
    await editor.call('task.wait', { task });
    const { runs } = await editor.call('task.show', { task });
    expect(runs[0].turns.map(({ answer }) => answer)).toEqual(['Thought.', 'Done.']);
  };
  await Promise.all([takeOver(1), takeOver(2)]);
  const { task: own } = await owner.devam('new', '--agent', 'codex', 'One of our own');
  await editor.call('task.wait', { task: own });
  expect(await owner.devam('import', '--no-watch')).toEqual({ watching: 'off' });
  expect(await owner.devam('import')).toMatchObject({
    watching: 'off',
    turns: 0,
    skipped: [{ reason: 'own', count: 1 }],
  });
  expect(await list()).toHaveLength(3);
});
