import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { root } from '../../support/scratch';

const homes = path.join(root, 'test/fixtures/homes');
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'));

/** What was stored of a task, without what is derived from it on each read. */
function stored({ number, title, status, goal, createdAt, runs, approvals, findings, reverts, usage }) {
  const ofRun = ({ number, agent, role, follows, sessions, turns, messages }) => {
    return {
      number,
      agent,
      role,
      follows,
      turns,
      messages,
      ids: sessions.map(({ providerId }) => providerId),
    };
  };
  const ofApproval = ({ id, ask, state, answered }) => ({ id, ask, state, answered });
  const task = { number, title, status, goal, createdAt, findings, reverts, usage };
  return JSON.parse(JSON.stringify({ ...task, runs: runs.map(ofRun), approvals: approvals.map(ofApproval) }));
}

// Each fixture was written by its release, with `support/store/write-home-fixture.ts`.
describe.each(fs.readdirSync(homes))('what %s stored', (format) => {
  const fixture = path.join(homes, format);
  const shown = readJson(fixture, 'shown.json');

  async function expectWhole(owner) {
    for (const task of shown) expect(stored(await owner.settled(task.number))).toMatchObject(stored(task));
    const { stdout } = await owner.run(['diff', 1, '--run', 1, '--turn', 1]);
    expect(stdout).toContain('+export const sum = 1;');
    expect(await owner.devam('say', '--task', 3, 'and in the footer')).toMatchObject({ task: 1, run: 1 });
  }

  test("opens whole, with the turn that is only in a dead keeper's spool, and goes on", async () => {
    const owner = await openOwner({ started: false });
    fs.cpSync(path.join(fixture, 'home'), owner.home.root, { recursive: true });
    const catalog = readJson(owner.home.catalog);
    const [project] = catalog.projects;
    project.storeDirectory = owner.home.store(project.id);
    fs.writeFileSync(owner.home.catalog, JSON.stringify(catalog));
    await owner.start();
    await owner.call('project.relink', { project: project.id, folder: owner.repo });
    await owner.addProject(owner.repo);

    expect((await owner.settled(4)).runs[0].turns).toMatchObject([{ answer: 'The banner is up.' }]);
    expect(await owner.devam('undo', '--list')).toMatchObject([{ kind: 'merge', from: 3, task: 1 }]);
    await expectWhole(owner);
  });

  test('is restored whole from its export', async () => {
    const owner = await openOwner();
    expect(await owner.devam('restore', path.join(fixture, 'export.json'))).toMatchObject({ added: 4 });
    await expectWhole(owner);
  });
});
