import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Checkpoints } from '../../../src/changes/checkpoints';
import { combineChanges, compareAttempts } from '../../../src/changes/combine';
import { git } from '../../../src/changes/git';
import { locate, positionOf } from '../../../src/changes/locate';
import { patchOf, readablePatch } from '../../../src/changes/patch';
import { limits } from '../../../src/model/limits';
import { until } from '../../support/until';
import { changesBetween, environment, start, summary, tree, workdir } from './workdir';

test('an earlier turn keeps its diff when a later one edits the same line', async () => {
  const { turn, contents } = workdir();
  const first = await turn('echo one > b');
  await turn('echo two > b');
  expect(String(await patchOf(first, contents))).toContain('-b\n+one\n');
});

test('large files are kept smallest first, as far as there is room', async () => {
  const { largeFilesBytes } = limits;
  onTestFinished(() => void Object.assign(limits, { largeFilesBytes }));
  Object.assign(limits, { largeFilesBytes: 15 * 2 ** 20 });
  const { turn } = workdir(`${start}; truncate -s 10M larger; truncate -s 9M smaller`);
  expect(await turn('true')).toEqual([]);
  expect(summary(await turn('rm larger smaller'))).toEqual(['larger gone too-large', 'smaller gone binary']);
});

test.each([
  ['a tracked file', 'mv b B', ['b -> B +0 -0']],
  ['an untracked file', 'mv u U', ['u -> U +0 -0']],
  ['a folder', 'mv d D', ['d/f -> D/f +0 -0']],
])('on a disk that ignores case, a change of case in %s is a rename', async (_name, edit, expected) => {
  const { turn, directory } = workdir(
    `${start}; mkdir d; echo f > d/f; commit; echo u > u; git config core.ignoreCase true`,
  );
  // No such disk can be mounted here, so the two calls that look a name up are made to ignore its case.
  const inFolder = (folder, name) =>
    (fs.existsSync(folder) &&
      fs.readdirSync(folder).find((each) => each.toLowerCase() === name.toLowerCase())) ||
    name;
  const folded = (file) =>
    String(file).startsWith(`${directory}/`) && !String(file).includes('.git')
      ? path.join(folded(path.dirname(file)), inFolder(folded(path.dirname(file)), path.basename(file)))
      : file;
  for (const call of ['lstatSync', 'openSync']) {
    const real = fs[call];
    const spy = vi.spyOn(fs, call).mockImplementation((file, ...rest) => real(folded(file), ...rest));
    onTestFinished(() => spy.mockRestore());
  }
  expect(summary(await turn(edit))).toEqual(expected);
  expect(summary(await turn('echo x >> a'))).toEqual(['a +1 -0']);
});

test('a file that cannot be read is listed as such', async () => {
  const { turn, directory } = workdir();
  // Permissions do not stop the superuser, who may be running this.
  const open = fs.openSync;
  const spy = vi.spyOn(fs, 'openSync').mockImplementation((file, ...rest) => {
    if (file === `${directory}/secret`) throw Object.assign(new Error('denied'), { code: 'EACCES' });
    return open(file, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  expect(summary(await turn('echo s > secret'))).toEqual(['secret new unreadable']);
  expect(await turn('true')).toEqual([]);
});

test('a keeper killed in a checkpoint harms nothing, and its saved turn can be diffed after a sweep', async () => {
  const { place, directory, contents, outside, sh } = workdir();
  const saved = path.join(outside, 'keeper', 'before');
  const source = (name) => JSON.stringify(path.join(__dirname, '../../../src/changes', name));
  const program = `
    const contents = new (require(${source('contents')}).Contents)(${JSON.stringify(contents.directory)});
    const checkpoints = new (require(${source('checkpoints')}).Checkpoints)({ ...${JSON.stringify(place)}, contents });
    checkpoints.take().then(async (before) => {
      await checkpoints.save(before, ${JSON.stringify(saved)});
      require('fs').writeFileSync(before.folder + '/b', 'c\\n');
      contents.put = () => process.kill(process.pid, 'SIGKILL');
      await checkpoints.take();
    });`;
  const repository = tree(`${directory}/.git`);
  const child = spawn(process.execPath, ['--require', 'tsx/cjs', '--eval', program], { stdio: 'inherit' });
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
  expect(tree(`${directory}/.git`)).toEqual(repository);

  sh('rm -r ../contents/caches');
  await contents.sweep(() => new Set());
  const heir = new Checkpoints(place);
  const files = await changesBetween(heir, await heir.load(saved), await heir.take());
  expect(String(await patchOf(files, contents))).toContain('-b\n+c\n');
});

test('a saved checkpoint that is missing or cut short is reported, and a damaged cache is ignored', async () => {
  const { checkpoints, place, outside, sh } = workdir();
  const file = path.join(outside, 'saved');
  await expect(checkpoints.load(file)).rejects.toMatchObject({ code: 'not-found' });
  await checkpoints.save(await checkpoints.take(), file);
  sh('sed -i 2d ../saved; truncate -s 300 ../contents/caches/*');
  await expect(checkpoints.load(file)).rejects.toThrow('incomplete');
  expect([...(await new Checkpoints(place).take()).files.keys()]).toEqual(['a', 'b']);
});

test('a sweep spares open turns, the cache and what is recorded, and frees the rest', async () => {
  const { turn, checkpoints, contents } = workdir();
  const [first] = await turn('echo one > b');
  const [second] = await turn('echo three > b');
  expect(await contents.sweep(() => new Set())).toBe(0);

  checkpoints.close();
  expect(await contents.sweep(() => new Set([first.before.hash]))).toBe('one\n'.length);
  await expect(contents.read(first.after.hash)).rejects.toThrow('gone');
  expect(String(await contents.read(first.before.hash))).toBe('b\n');
  expect(String(await contents.read(second.after.hash))).toBe('three\n');
});

test('a file that git stops tracking leaves the cache', async () => {
  const { turn, checkpoints, contents, sh } = workdir(`${start}; echo hunter2 > key; commit`);
  expect(await turn('git rm -q --cached key')).toEqual([]);
  checkpoints.close();
  await contents.sweep(() => new Set());
  expect(sh('grep -rl hunter2 ../contents || true')).toBe('');
});

test('the cache of a directory that is gone is freed', async () => {
  const { checkpoints, contents, directory } = workdir();
  await checkpoints.take();
  checkpoints.close();
  fs.rmSync(directory, { recursive: true });
  await contents.sweep(() => new Set());
  expect(await contents.size()).toBeLessThan(100);
});

test('contents are private, checked when read, and named by hash only', async () => {
  const { contents, sh } = workdir('true');
  const hash = await contents.write(Buffer.from('text'));
  expect(sh('find ../contents -perm /077')).toBe('');
  sh(`echo -n tixt > ../contents/*/${hash}`);
  await expect(contents.read(hash)).rejects.toThrow('damaged');
  await expect(contents.read('../shop/a')).rejects.toMatchObject({ code: 'bad-input' });
});

test('a home folder is refused', async () => {
  const { place, directory } = workdir('touch a');
  const checkpoints = new Checkpoints({ ...place, environment: { ...environment, HOME: directory } });
  await expect(checkpoints.take()).rejects.toMatchObject({ code: 'too-large' });
});

test.each([
  ['a repository', start],
  ['a plain folder', 'true'],
])('%s past the limit on files is refused before anything is copied', async (_name, setUp) => {
  const { checkpoints, contents } = workdir(`${setUp}; for n in {1..11}; do seq 999 > $n; done`);
  const { fileCount } = limits;
  onTestFinished(() => void Object.assign(limits, { fileCount }));
  Object.assign(limits, { fileCount: 10 });
  await expect(checkpoints.take()).rejects.toThrow('more than 10 files');
  expect(await contents.size()).toBeLessThan(1000);
});

test('a folder of many large files is refused before anything is copied', async () => {
  const { checkpoints, contents } = workdir('truncate -s 8M {1..300}');
  await expect(checkpoints.take()).rejects.toThrow('more than 2 GiB');
  expect(await contents.size()).toBe(0);
});

test('files that are too old to be read again are still seen to change, also by the next keeper', async () => {
  const { checkpoints, place, sh } = workdir(`${start}; mkdir d; echo f > d/f`);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  onTestFinished(() => clock.mockRestore());
  const before = await checkpoints.take();
  sh('cp -p b ../b; echo c > b; touch -r ../b b; chmod +x a; mv d ../d; ln -s ../d d');
  for (const keeper of [new Checkpoints(place), checkpoints]) {
    expect(summary(await changesBetween(keeper, before, await keeper.take()))).toEqual([
      'a executable +0 -0',
      'b +1 -1',
      'd new +1 -0',
      'd/f gone +0 -1',
    ]);
  }
});

test('in a repository large enough for git to watch, no change is missed and nothing is written', async () => {
  const lax =
    'git config core.trustctime false; git update-index --assume-unchanged 1; git update-index --skip-worktree 2';
  const { turn, sh, directory } = workdir(`${start}; mkdir d; touch {1..2000} d/f; commit; ${lax}`);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  onTestFinished(() => clock.mockRestore());
  // Git's times are whole seconds, and the clock above hides that these files are new.
  const made = fs.statSync(`${directory}/b`).ctimeMs;
  await until(() => Number(sh('touch ../now; stat -c %Z ../now')) * 1000 > made);
  const repository = tree(`${directory}/.git`);
  await turn('true');
  expect(sh('ls ../contents/indexes')).not.toBe('');

  const files = await turn(
    'cp -p b ../b; echo c > b; touch -r ../b b; echo x | tee 1 2; mv d ../d; ln -s ../d d',
  );
  expect(summary(files)).toEqual(['1 +1 -0', '2 +1 -0', 'b +1 -1', 'd new +1 -0', 'd/f gone +0 -0']);
  expect(tree(`${directory}/.git`)).toEqual(repository);
  expect(summary(await turn('echo x > 3; git commit -qm Work 3'))).toEqual(['3 +1 -0']);
  expect(summary(await turn('rm ../contents/indexes/*; echo x > 4'))).toEqual(['4 +1 -0']);
});

test('with no git installed, changes are still seen, and what needs git says so', async () => {
  const { turn, place } = workdir(`${start}; git init -q nested`, { environment: { PATH: '/nowhere' } });
  expect(summary(await turn('echo x | tee -a a nested/n'))).toEqual(['a +1 -0', 'nested/n new +1 -0']);
  await expect(git(place, ['status'])).rejects.toMatchObject({
    code: 'git',
    message: expect.stringContaining('Install git'),
  });
});

test('a failing git call gives its exit status and its words', async () => {
  await expect(git(workdir(), ['cat-file', 'blob', 'nothing'])).rejects.toThrow(
    /status 128.*Not a valid object/,
  );
});

test('variables that point git elsewhere are ignored', async () => {
  const redirected = { ...environment, GIT_DIR: '/nowhere', GIT_INDEX_FILE: '/nowhere/index' };
  const { checkpoints, sh } = workdir(start, { environment: redirected });
  expect((await checkpoints.take()).position).toEqual({ branch: 'main', head: sh('git rev-parse HEAD') });
});

test.each([
  ['tracks', ''],
  ['ignores', "echo 'app/' > .gitignore"],
])('a folder that its repository %s has a diff of its own files', async (_name, rule) => {
  const { turn } = workdir(`${start}; mkdir app; ${rule}`, { within: 'app' });
  expect(summary(await turn('echo x | tee -a a app/n'))).toEqual(['n new +1 -0']);
});

test('a folder is located through links and worktrees', async () => {
  const { directory, outside } = workdir(
    `${start}; git worktree add -q --detach ../tree; mkdir ../tree/d; ln -s tree/d ../link`,
  );
  const tree = `${outside}/tree`;
  expect(await locate(`${outside}/link`, environment)).toEqual({
    root: directory,
    checkout: tree,
    repository: `${directory}/.git`,
  });
  expect(await positionOf(tree, environment)).toEqual({ head: expect.any(String) });
  expect(await locate(outside, environment)).toEqual({ root: outside, checkout: outside });
  expect(await positionOf(outside, environment)).toEqual({});
  for (const absent of [`${outside}/none`, `${directory}/a`]) {
    await expect(locate(absent, environment)).rejects.toMatchObject({ code: 'directory-missing' });
  }
});

test("a run's diff follows renames, drops what ends as it began, and leaves out edits between turns", async () => {
  const { turn, sh, contents } = workdir();
  const first = await turn('mv a c; echo x >> b; echo t > t; echo n > n');
  sh('echo mine >> c');
  const second = await turn('mv c d; echo x >> d; echo b > b; rm t; mv n m');
  expect(summary(await combineChanges([first, second], contents))).toEqual(['a -> d +1 -0', 'm new +1 -0']);
});

test('two attempts are compared by their results', async () => {
  const { turn, sh, contents } = workdir();
  const a = await turn('echo same > s; echo A > b; echo only > o');
  sh('git checkout -q .; git clean -qf');
  const b = await turn('echo same > s; echo B > b; mv a c');
  expect(summary(await compareAttempts(a, b, contents))).toEqual(['b +1 -1', 'a -> c +0 -0', 'o gone +0 -1']);
});

test('a readable patch holds whole files within its length, and lists the rest', async () => {
  const { turn, contents } = workdir();
  const files = await turn(String.raw`seq 5000 > a; echo ş > b; printf '\0' > c`);
  const text = await readablePatch(files, contents, 500);
  expect(text).toMatch(/\+ş\n[^]*Binary files .* differ\n# Left out for length \(1\):\n# a \(\+4980 -0\)\n$/);
  for (let length = 0; length < 300; length += 23) {
    expect((await readablePatch(files, contents, length)).length).toBeLessThanOrEqual(length);
  }
});

test('with core.autocrlf, what a merge brings is not in the diff', async () => {
  const other = 'git switch -qc other; sed -i 1s/.*/theirs/ a; echo new > c; commit; git switch -q main';
  const { turn, sh } = workdir(
    `${start}; ${other}; git config core.autocrlf true; rm a b; git checkout -q .`,
  );
  expect(summary(await turn(`git merge -q other; printf 'own\\r\\n' >> b`))).toEqual(['b +1 -0']);
  expect(sh('od -c c')).toContain('\\r  \\n');
});

test('a file that comes back, or stops being ignored, is seen although the index is as it was', async () => {
  const { turn } = workdir(`${start}; echo u > u`);
  expect(
    summary(await turn('rm b; echo u > .git/info-exclude; git config core.excludesFile .git/info-exclude')),
  ).toEqual(['b gone +0 -1']);
  expect(summary(await turn('echo back > b; echo more >> u'))).toEqual(['b new +1 -0']);
  await turn('git config --unset core.excludesFile');
  expect(summary(await turn('echo again >> u'))).toEqual(['u +1 -0']);
});
