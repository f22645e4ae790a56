import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Checkpoints } from '../../../src/changes/checkpoints';
import { claimForPerson } from '../../../src/changes/claims';
import { patchOf } from '../../../src/changes/patch';
import { revert } from '../../../src/changes/revert';
import { lastEvents, removeRemains } from '../../../src/keeper/client/remains';
import { keeperFolder } from '../../../src/keeper/folder';
import { readSpool, Spool } from '../../../src/keeper/spool';
import { Turns } from '../../../src/keeper/turns';
import { newId } from '../../../src/platform/ids';
import { makePrivateDirectory } from '../../../src/platform/paths';
import { until } from '../../support/until';
import { start, summary, workdir } from './workdir';

/** A keeper's turns over a real repository. The test plays the agent's adapter, and `sh` is anybody else. */
async function agentIn(folder, { reports = true, author = 'agent', silent = false } = {}) {
  const home = { keepers: path.join(folder.outside, 'keepers'), contents: () => folder.contents.directory };
  const keeper = keeperFolder(home, newId());
  makePrivateDirectory(keeper.root);
  const checkpoints = new Checkpoints(folder.place);
  const spool = new Spool(keeper.spool, console);
  const turns = new Turns({ checkpoints, spool, folder: keeper, log: console, author });
  const { evidence } = turns;
  evidence.reports(reports);
  if (silent) turns.followOutput({ onOutput() {} });
  await turns.begin();

  const agent = {
    turns,
    evidence,
    checkpoints,
    remains: { home, folder: keeper, record: { directory: folder.directory }, log: console },
    spooled: () => spool.unfinishedEvents(),
    async run(line) {
      await evidence.commandBegan('command', { line });
      folder.sh(line);
      await evidence.commandEnded('command');
    },
    /** As Codex does it: the command is over before anyone hears of it. */
    async runUnheld(line) {
      const since = Date.now();
      folder.sh(line);
      void evidence.commandBegan('command', { line, since });
      await evidence.commandEnded('command');
    },
    async edit(name, script) {
      const paths = [path.resolve(folder.directory, name)];
      await evidence.willEdit(paths);
      folder.sh(script);
      await evidence.edited(paths);
    },
    async end() {
      await turns.end({ state: 'completed' });
      await spool.unfinishedEvents();
      return readSpool(keeper.spool).at(-1).event.changes;
    },
    diff: async () => summary((await agent.end()).files),
  };
  return agent;
}

/** Resolves once a write would be dated after all that has happened so far, on the coarsest clock that is allowed for. */
async function clockMoves() {
  // The watch must hear of those writes before the next one, which takes a whole round of the event loop.
  await setImmediate();
  await setImmediate();
  const now = Date.now();
  await until(() => Date.now() > now + 20);
}

const byHand = 'mv b renamed; cp a pasted; rm old; echo mine > from-shell; mv d moved';
const shop = `${start}; echo old > old; mkdir d; echo f > d/f; commit`;

test.each(['run', 'runUnheld'])(
  "what the person does around the agent's edits and commands is not the agent's (%s)",
  async (run) => {
    const folder = workdir(`${shop}; echo junk > junk.tmp; echo 'rm *.tmp; echo 1 > made' > ../clean`);
    const agent = await agentIn(folder);
    await agent.edit('n', 'echo n > n');
    folder.sh(byHand);
    await clockMoves();
    await agent[run]('sh ../clean');
    folder.sh('echo later > later; rm a');
    expect(await agent.diff()).toEqual(['junk.tmp gone +0 -1', 'made new +1 -0', 'n new +1 -0']);
  },
);

test('a turn in which the agent wrote nothing has no changes', async () => {
  const folder = workdir(shop);
  const agent = await agentIn(folder);
  folder.sh(byHand);
  expect(await agent.end()).toEqual({ files: [] });
});

test("in a file that both change, the diff and the revert hold only the agent's lines", async () => {
  const folder = workdir();
  const agent = await agentIn(folder);
  folder.sh('sed -i s/^2$/before/ a');
  await agent.edit('a', 'sed -i s/^5$/first/ a');
  folder.sh('sed -i s/^10$/between/ a');
  await agent.run('sed -i s/^15$/second/ a');
  folder.sh('sed -i s/^20$/after/ a');
  const { files } = await agent.end();
  expect(summary(files)).toEqual(['a +2 -2']);
  await revert({ ...folder.place, files });
  expect(folder.sh('grep -v [0-9] a')).toBe('before\nbetween\nafter');
});

test('edits of both to one line are marked', async () => {
  const folder = workdir();
  const agent = await agentIn(folder);
  await agent.edit('b', 'echo first > b');
  folder.sh('echo mine > b');
  await agent.edit('b', 'echo second > b');
  expect(await agent.diff()).toEqual(['b +1 -1 person']);
});

test('what the editor reports during a long command is not that command’s', async () => {
  const folder = workdir(shop);
  const agent = await agentIn(folder);
  const report = (...names) => {
    for (const name of names) claimForPerson(folder.contents, path.join(folder.directory, name));
  };
  await agent.evidence.commandBegan('tests', { line: 'npm test' });
  folder.sh('echo x >> a; mv d moved; echo x >> b; echo 1 > snapshot');
  report('a', 'd', 'moved', 'b');
  await clockMoves();
  folder.sh('echo formatted >> b');
  await agent.evidence.commandEnded('tests');
  expect(await agent.diff()).toEqual(['b +2 -0 person', 'snapshot new +1 -0']);
});

test("a hook that formats an edited file is the agent's, also while another task's command runs", async () => {
  const folder = workdir();
  const [agent, other] = [await agentIn(folder), await agentIn(folder)];
  await other.evidence.commandBegan('tests', { line: 'npm test' });
  await agent.edit('n', 'echo n > n');
  await agent.evidence.commandBegan('hook');
  await clockMoves();
  folder.sh('echo formatted >> n');
  await agent.evidence.commandEnded('hook');
  await other.evidence.commandEnded('tests');
  expect([await agent.diff(), await other.diff()]).toEqual([['n new +2 -0'], []]);
});

test('what only a background command can explain is marked', async () => {
  const folder = workdir();
  const agent = await agentIn(folder);
  await agent.evidence.commandBegan('server', { line: 'npm run dev > dev.log' });
  folder.sh('echo 1 > dev.log; echo 1 > whose');
  await agent.run('sh -c "echo x >> a"');
  expect(await agent.diff()).toEqual(['a +1 -0', 'dev.log new +1 -0', 'whose new +1 -0 person']);
});

test('commands that run at once share only the files that neither names', async () => {
  const folder = workdir();
  const agents = [await agentIn(folder), await agentIn(folder)];
  const reviewer = await agentIn(folder, { author: 'reviewer', reports: false });
  const lines = ['for i in 1 2; do echo $i > "left-$i.txt"; done', 'touch right/{1,2}.txt'];
  for (const [at, { evidence }] of agents.entries()) await evidence.commandBegan('c', { line: lines[at] });
  folder.sh(`mkdir right; ${lines.join('; ')}; echo 1 > whose`);
  for (const { evidence } of agents) await evidence.commandEnded('c');
  await agents[0].run('echo 1 | tee $(echo YWxvbmU= | base64 -d)');
  expect([await agents[0].diff(), await agents[1].diff(), await reviewer.diff()]).toEqual([
    ['alone new +1 -0', 'left-1.txt new +1 -0', 'left-2.txt new +1 -0', 'whose new +1 -0 overlap'],
    ['right/1.txt new +0 -0', 'right/2.txt new +0 -0', 'whose new +1 -0 overlap'],
    [],
  ]);
  await until(() => fs.readdirSync(folder.contents.claims).length === 0);
});

test.each([
  ['a custom agent', 'agent', ['written new +1 -0']],
  ['a shell', 'person', ['saved new +1 -0', 'written new +1 -0']],
])('%s is credited with what nobody else claims', async (_name, author, expected) => {
  const folder = workdir();
  const [agent, other] = [await agentIn(folder, { reports: false, author }), await agentIn(folder)];
  folder.sh('echo 1 > written; echo 2 > saved');
  claimForPerson(folder.contents, path.join(folder.directory, 'saved'));
  await other.edit('theirs', 'echo 3 > theirs');
  expect([await other.diff(), await agent.diff()]).toEqual([['theirs new +1 -0'], expected]);
});

test('what changes while a custom agent rests is marked', async () => {
  const folder = workdir();
  const now = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() - 60_000);
  onTestFinished(() => clock.mockRestore());
  const agent = await agentIn(folder, { reports: false, silent: true });
  clock.mockRestore();
  folder.sh('echo 1 > whose');
  await agent.turns.progress();
  expect(summary(readSpool(agent.remains.folder.spool).at(-1).event.changes.files)).toEqual([
    'whose new +1 -0 person',
  ]);
});

test("a stash and a pull around the agent's edits take nothing from them and add nothing", async () => {
  const folder = workdir(
    `${start}; git clone -q . ../up; (cd ../up; sed -i 1s/1/one/ a; commit); echo mine >> b`,
  );
  const agent = await agentIn(folder);
  await agent.edit('a', 'echo x >> a');
  for (const line of ['git stash -q', 'git pull -q ../up', 'git stash pop -q']) await agent.run(line);
  await agent.edit('a', 'echo y >> a');
  const { files } = await agent.end();
  expect(files.map((file) => [file.path, file.removed, file.added])).toEqual([['a', 0, 2]]);
});

test("an edit is the agent's even when another branch has made the same one", async () => {
  const agent = await agentIn(
    workdir(`${start}; git switch -qc rival; echo x > b; commit; git switch -q main`),
  );
  await agent.edit('b', 'echo x > b');
  await agent.run('commit --allow-empty -m Again');
  expect(await agent.diff()).toEqual(['b +1 -1']);
});

test('a folder that is made and then ignored is in no diff', async () => {
  const agent = await agentIn(workdir());
  await agent.run('mkdir lib; touch lib/1');
  await agent.edit('.gitignore', 'echo lib > .gitignore');
  expect(await agent.diff()).toEqual(['.gitignore new +1 -0']);
});

test('edits in another repository, in an ignored one and in an ignored file are named', async () => {
  const repository = (name) => `git init -q ${name}; (cd ${name}; echo 1 | tee l m > untouched; commit)`;
  const folder = workdir(
    `${start}; printf 'vendor\\n.env\\n' > .gitignore; ${repository('../lib')}; ${repository('vendor/v')}
    echo 'echo x >> vendor/v/l' > ../generate`,
  );
  const agent = await agentIn(folder);
  await agent.edit('../lib/l', 'echo x >> ../lib/l');
  await agent.edit('.env', 'echo KEY=1 > .env');
  await agent.run('cd ../lib && echo x >> m');
  await agent.run('sh ../generate');
  folder.sh('echo mine >> ../lib/untouched');
  expect(await agent.end()).toEqual({ files: [], leftOut: ['../lib/l', '../lib/m', '.env', 'vendor/v/l'] });
});

test('the diff follows the agent into a worktree and out again, but not into a folder', async () => {
  const folder = workdir(shop);
  const directory = path.join(folder.directory, '.claude/worktrees/w');
  const agent = await agentIn(folder);
  await agent.run(`git worktree add -q ${directory}`);
  await agent.evidence.movedTo(directory);
  await agent.edit(`${directory}/b`, `echo x >> ${directory}/b`);
  const first = await agent.end();
  expect({ ...first, files: summary(first.files) }).toEqual({ directory, files: ['b +1 -0'] });

  await agent.turns.begin();
  await agent.run(`echo x >> ${directory}/a`);
  await agent.evidence.movedTo(path.join(folder.directory, 'd'));
  await agent.edit('d/f', 'echo x >> d/f');
  expect(await agent.end()).toEqual({
    files: [expect.objectContaining({ path: 'd/f' })],
    earlier: [{ directory, files: [expect.objectContaining({ path: 'a' })] }],
  });
});

test("a lost keeper's turn is credited by the evidence that it had", async () => {
  const folder = workdir(`${shop}; echo draft > notes; echo KEY=hunter2 > secret`);
  const agent = await agentIn(folder);
  await agent.edit('notes', 'echo x >> notes');
  await agent.run('rm old');
  folder.sh('echo mine > mine');
  await agent.evidence.commandBegan('cut off', { line: 'make' });
  await agent.spooled();
  folder.sh('echo 1 > built');

  const events = await lastEvents(agent.remains, 0, { reason: 'lost' });
  const { files } = events.at(-2).event.changes;
  expect(summary(files)).toEqual(['built new +1 -0 unattended', 'notes +1 -0', 'old gone +0 -1']);
  expect(String(await patchOf(files, folder.contents))).toContain(' draft\n+x\n');
  // The keeper is this process, so its death is played by letting go.
  agent.checkpoints['copies'].lease.release();
  removeRemains(agent.remains);
  expect(folder.sh('grep -rl hunter2 ../contents || true; ls ../contents/claims')).toBe('');
});

test("a lost keeper's turn has what it changed in a further directory", async () => {
  const library = workdir();
  const folder = workdir(start, { addDirs: [library.directory] });
  const agent = await agentIn(folder);
  await agent.run(`echo x >> ${library.directory}/b`);
  await clockMoves();
  library.sh('echo mine > mine');
  await agent.spooled();
  const events = await lastEvents(agent.remains, 0, { reason: 'lost' });
  expect(summary(events.at(-2).event.changes.files)).toEqual([`${library.directory}/b +1 -0`]);
});

test("an edit that is reported under a decomposed name, as macOS spells it, is the agent's", async () => {
  const agent = await agentIn(workdir());
  await agent.edit('çöz'.normalize('NFD'), `echo x > ${'çöz'.normalize('NFC')}`);
  expect(await agent.diff()).toEqual(['çöz new +1 -0']);
});

test('no copy of an untracked file outlasts a turn, unless the diff needs it', async () => {
  const folder = workdir(`${start}; echo KEY=hunter2 > secret; echo draft > notes`);
  const agent = await agentIn(folder);
  const kept = () => folder.sh('grep -rhE "hunter2|secret|draft|pasted" ../contents || true');
  folder.sh('echo pasted > mine');
  await agent.run('true');
  await agent.end();
  expect(kept()).toBe('');

  await agent.turns.begin();
  await agent.run('rm no*');
  const { files } = await agent.end();
  expect(kept()).toBe('draft');
  await revert({ ...folder.place, files });
  expect(folder.sh('cat notes')).toBe('draft');
});
