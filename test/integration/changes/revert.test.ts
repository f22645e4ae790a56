import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { patchOf } from '../../../src/changes/patch';
import { describeConflicts } from '../../../src/changes/replay';
import { revert } from '../../../src/changes/revert';
import { Phrase } from '../../../src/i18n/phrase';
import { limits } from '../../../src/model/limits';
import { start, summary, tree, workdir } from './workdir';

test("a revert leaves another run's files and later edits in place, and can be undone", async () => {
  const { turn, sh, place, directory } = workdir();
  const files = await turn('sed -i 5s/5/five/ a; mkdir -p d/e; echo n > d/e/n');
  sh('sed -i 6s/6/six/ a; echo other > b; chmod 600 a');
  const edited = tree(directory, { withGit: true });

  const { done } = await revert({ ...place, files });
  expect(summary(done)).toEqual(['a +1 -1', 'd/e/n gone +0 -1']);
  expect(sh('sed -n 5,6p a; cat b; ls; stat -c %a a')).toBe('5\nsix\nother\na\nb\n600');
  await revert({ ...place, files: done });
  expect(tree(directory, { withGit: true })).toEqual(edited);
});

test('a rename is taken back with the edits made since', async () => {
  const { turn, sh, place } = workdir();
  const files = await turn('mv a c; sed -i 1d c');
  sh('echo mine >> c');
  await revert({ ...place, files });
  expect(sh('ls; sed -n "1p;\\$p" a')).toBe('a\nb\n1\nmine');
});

test('several turns are reverted around what was edited between them', async () => {
  const { turn, sh, place } = workdir();
  const first = await turn('sed -i 1s/1/one/ a');
  sh('sed -i 10s/10/mine/ a');
  await revert({ ...place, files: [...first, ...(await turn('echo x >> a'))] });
  expect(sh('git diff -U0 | tail -n +6')).toBe('-10\n+mine');
});

test('what is already taken back is left alone', async () => {
  const { turn, place } = workdir();
  const files = await turn('sed -i 5d a; mv b c; touch n');
  await revert({ ...place, files });
  expect(await revert({ ...place, files })).toEqual({ done: [] });
});

test.each([
  ['the same line was edited', 'sed -i 5s/5/five/ a', 'sed -i "5s/five/V/;1i top" a', { path: 'a', line: 6 }],
  ['an added file was edited', 'echo n > n', 'echo mine >> n', { path: 'n' }],
  ['an edited file was deleted', 'echo x >> a', 'rm a', { path: 'a' }],
  ['the old name is taken', 'mv a c', 'echo mine > a', { path: 'a' }],
  ['a binary file was edited', String.raw`printf '\0' >> a`, 'echo mine >> a', { path: 'a' }],
  [
    'the old content was too large to keep',
    'echo x >> a',
    `truncate -s ${limits.fileBytes + 1} a`,
    { path: 'a' },
  ],
  ['a folder of ignored files is in the way', 'rm a', 'mkdir a; echo "*" > a/.gitignore', { path: 'a' }],
  ['a pipe is in the way', 'rm a', 'mkfifo a', { path: 'a' }],
  ['a folder became a link to outside', 'rm d/f', 'rmdir d; mkdir ../out; ln -s ../out d', { path: 'd/f' }],
  ['a file became a link to outside', 'echo x >> a', 'mv a ../a; ln -s ../a a', { path: 'a' }],
])('nothing changes when %s', async (_name, edit, later, conflict) => {
  const { turn, sh, place, outside } = workdir(`${start}; mkdir d; echo f > d/f`);
  const files = await turn(`echo x >> b; ${edit}`);
  sh(later);
  const around = () => Object.entries(tree(outside)).filter(([name]) => !name.startsWith('contents/'));
  const before = around();
  expect(await revert({ ...place, files })).toEqual({
    conflicts: [{ ...conflict, because: expect.any(Phrase) }],
  });
  expect(around()).toEqual(before);
});

test.each(['../out', '/out', '.git/config', 'd/../../out', ''])(
  'the path "%s" is never written',
  async (path) => {
    const { turn, place } = workdir();
    const [deletion] = await turn('rm b');
    const { conflicts } = await revert({ ...place, files: [{ ...deletion, path }] });
    expect(String(describeConflicts(conflicts))).toMatch(/^\S* ?is outside the working directory$/);
  },
);

test('when a write fails midway, what was written is put back', async () => {
  const { turn, place, directory } = workdir();
  const files = await turn('echo x | tee -a a b n');
  const before = tree(directory);
  const rename = fs.renameSync;
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (to === `${directory}/a`) throw new Error('ENOSPC: no space left on device');
    rename(from, to);
  });
  onTestFinished(() => spy.mockRestore());
  await expect(revert({ ...place, files })).rejects.toThrow(/No file .* was changed.*no space/);
  expect(tree(directory)).toEqual(before);
});

test('a rename of letter case is taken back on a disk that ignores case', async () => {
  const { turn, sh, place, directory } = workdir();
  const files = await turn('mv a A; echo x >> A');
  const inAnyCase = (file) => {
    const same = (name) => `${directory}/${name}`.toLowerCase() === String(file).toLowerCase();
    const found = fs.readdirSync(directory).find(same);
    return found ? `${directory}/${found}` : file;
  };
  for (const name of ['lstatSync', 'openSync', 'unlinkSync'] as const) {
    const real = fs[name];
    const spy = vi.spyOn(fs, name).mockImplementation((file, ...rest) => real(inAnyCase(file), ...rest));
    onTestFinished(() => spy.mockRestore());
  }
  const { done } = await revert({ ...place, files });
  expect(sh('ls; git status --short')).toBe('a\nb');
  await revert({ ...place, files: done });
  expect(sh('ls A b; tail -1 A')).toBe('A\nb\nx');
});

test('a patch past the limit is refused before any file is read', async () => {
  const { contents } = workdir('true');
  const after = { mode: 'file', size: 8_000_000, hash: '0'.repeat(40) };
  const files = Array.from({ length: 26 }, (_, at) => ({
    path: `f${at}`,
    after,
    binary: at < 13,
    marks: [],
  }));
  await expect(patchOf(files, contents)).rejects.toMatchObject({ code: 'too-large' });
});

test('a file too large to compare line by line is brought back whole', async () => {
  const { turn, place, directory } = workdir(`${start}; seq 2000000 | tee big gone > /dev/null`);
  const before = tree(directory);
  await revert({ ...place, files: await turn('echo x >> big; rm gone') });
  expect(tree(directory)).toEqual(before);
});
