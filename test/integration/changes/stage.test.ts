import { expect, test } from 'vitest';
import { stage } from '../../../src/changes/stage';
import { start, tree, workdir } from './workdir';

const stagedLines = 'git diff --cached -U0 | grep "^[-+][^-+]" || true';

test("only the turn's edits are staged, and the files stay as they are", async () => {
  const { turn, sh, place, directory } = workdir(`${start}; sed -i 1s/1/earlier/ a; echo mine > mine`);
  const files = await turn('sed -i 10s/10/ten/ a; rm b; echo new > n; chmod +x n; ln -s a l');
  sh('echo later >> a');
  const before = tree(directory);
  expect(await stage({ ...place, files })).toEqual({
    staged: ['a', 'b', 'l', 'n'],
    alreadyStaged: [],
    alsoStaged: [],
    left: [],
  });
  expect(sh(stagedLines)).toBe('-10\n+ten\n-b\n+a\n+new');
  expect(sh('git ls-files -s l n | cut -c1-6')).toBe('120000\n100755');
  expect(tree(directory)).toEqual(before);
  expect(await stage({ ...place, files })).toEqual({
    staged: [],
    alreadyStaged: ['a', 'b', 'l', 'n'],
    alsoStaged: [],
    left: [],
  });
});

test.each([
  ['a rename with an edit', start, 'mv a c; echo x >> c', 'R  a -> c'],
  ['a file that becomes a folder', start, 'rm b; mkdir b; echo n > b/n', 'D  b\nA  b/n'],
  ['a name that is not UTF-8', start, String.raw`echo 1 > $'\xe9'`, String.raw`A  "\351"`],
  ['a large file', start, 'truncate -s 9M big', 'A  big'],
  ['an intent to add', start, 'echo n > n; git add -N n', 'A  n'],
  ['a first commit', 'git init -q', 'echo n > n', 'A  n'],
  [
    'a SHA-256 repository',
    start.replace('init', 'init --object-format=sha256'),
    'echo x >> a; rm b',
    'M  a\nD  b',
  ],
  ['a change that is committed already', start, 'echo x >> a; commit; echo y >> a; commit', ''],
])('%s is staged as git would', async (_name, setUp, edit, status) => {
  const { turn, sh, place } = workdir(setUp);
  expect((await stage({ ...place, files: await turn(edit) })).left).toEqual([]);
  expect(sh('git status --porcelain')).toBe(status);
});

test.each([
  [
    'autocrlf',
    `${start}; git config core.autocrlf true; rm a; git checkout -q a`,
    String.raw`x\r\n`,
    '20\nx\n',
  ],
  [
    'a file committed with CRLF',
    String.raw`${start}; sed -i 's/$/\r/' a; commit; git config core.autocrlf true`,
    String.raw`x\r\n`,
    '20\r\nx\r\n',
  ],
  [
    'a filter',
    `${start}; git config filter.up.clean 'tr a-z A-Z'; echo 'a filter=up' > .gitattributes`,
    String.raw`x\n`,
    '20\nX\n',
  ],
])('staging part of a file honours %s', async (_name, setUp, line, end) => {
  const { turn, sh, place } = workdir(`${setUp}; sed -i 1d a`);
  await stage({ ...place, files: await turn(`printf '${line}' >> a`) });
  expect(sh('git show :a | tail -2; git diff --cached --numstat')).toBe(`${end}1\t0\ta`);
});

test('paths are staged from a folder inside the repository', async () => {
  const { turn, sh, place } = workdir(`${start}; mkdir app; cp a app; commit; sed -i 1d app/a`, {
    within: 'app',
  });
  await stage({ ...place, files: await turn('echo x >> app/a; echo n > app/n') });
  expect(sh('git status --porcelain')).toBe('MM app/a\nA  app/n');
});

test("what is tangled with the person's work, or in another repository, is left with a reason", async () => {
  const { turn, sh, place } = workdir(`${start}; echo mine | tee b u; git init -q nested`);
  const { staged, left } = await stage({
    ...place,
    files: await turn('echo x >> a; echo y | tee b nested/n; echo z >> u'),
  });
  expect(staged).toEqual(['a']);
  expect(left.map(({ path }) => path)).toEqual(['b', 'nested/n', 'u']);
  expect(sh(stagedLines)).toBe('+x');
});

test('a plain folder has nothing to stage into', async () => {
  const { turn, place } = workdir('true');
  await expect(stage({ ...place, files: await turn('touch a') })).rejects.toThrow('not in a git repository');
});

test.each([
  ['a new file', start, 'n', ''],
  ['a file that was committed meanwhile', start, 'n', 'commit'],
  ['a file with an edit of the person', `${start}; sed -i 1d a`, 'a', ''],
])('%s is staged a second time', async (_name, setUp, name, between) => {
  const { turn, sh, place } = workdir(setUp);
  const files = [...(await turn(`echo one >> ${name}`)), ...(await turn(`sed -i s/one/two/ ${name}`))];
  await stage({ ...place, files });
  sh(between);
  files.push(...(await turn(`sed -i s/two/three/ ${name}`)));
  expect(await stage({ ...place, files })).toEqual({
    staged: [name],
    alreadyStaged: [],
    alsoStaged: [],
    left: [],
  });
  expect(sh(`git show :${name} | grep '[a-z]'`)).toBe('three');
});

test('nothing is staged when git fails after the first file', async () => {
  const { turn, sh, place } = workdir(`${start}; sed -i 1d a`);
  const files = await turn('echo x >> a; echo n > n');
  sh(
    'git config filter.bad.clean false; git config filter.bad.required true; echo "n filter=bad" > .gitattributes',
  );
  await expect(stage({ ...place, files })).rejects.toMatchObject({ code: 'git' });
  expect(sh('git diff --cached --name-only; ls .git | grep index')).toBe('index');
});
