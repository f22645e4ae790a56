import fs from 'node:fs';
import { expect, test } from 'vitest';
import { encodeName } from '../../../src/changes/file-names';
import { changesBetween, digest, start, summary, tree, workdir } from './workdir';

const library = 'git init -q -b main ../lib; (cd ../lib; echo 1 > l; commit)';
const submodule = `${start}; ${library}; git -c protocol.file.allow=always submodule -q add ../lib sub; commit`;
const twoFolders = `${start}; mkdir in out; echo 1 > in/f; echo 2 > out/f; commit`;
const conflict = `${start}; git switch -qc other; echo o > b; commit; git switch -q main; echo m > b; commit`;
const prune = 'git reflog expire --expire=now --all; git gc -q --prune=now';

/** A name, how the folder is made, what the turn does, and the diff. */
const scenarios = [
  [
    'an edit, an addition and a deletion',
    start,
    'echo x >> a; echo n > n; rm b',
    ['a +1 -0', 'b gone +0 -1', 'n new +1 -0'],
  ],
  ['an idle turn over dirty files', `${start}; echo x >> a; commit; echo y >> a; echo u > u`, 'touch a', []],
  ['an edit to a dirty file', `${start}; echo mine >> a`, 'echo x >> a', ['a +1 -0']],
  ['a discarded edit', `${start}; echo mine >> a`, 'git checkout -q a', ['a +0 -1']],
  ['a rename with an edit', start, 'mv a c; echo x >> c', ['a -> c +1 -0']],
  ['a moved folder', twoFolders, 'mv in deep', ['in/f -> deep/f +0 -0']],
  ['two files that swap names', start, 'mv a t; mv b a; mv t b', ['a +1 -20', 'b +20 -1']],
  ['a binary file', start, String.raw`printf '\0\1' > b`, ['b binary']],
  ['empty files', `${start}; touch e`, 'rm e; touch f', ['e gone +0 -0', 'f new +0 -0']],
  ['a change of mode', start, 'chmod +x a', ['a executable +0 -0']],
  ['a file that becomes a link', start, 'ln -sf nowhere b', ['b symlink +1 -1']],
  ['a link to a folder outside', start, 'ln -s .. up', ['up new +1 -0']],
  ['a hard link', `${start}; ln b h`, 'echo x >> h', ['b +1 -0', 'h +1 -0']],
  ['a file that becomes a folder', start, 'rm b; mkdir b; echo n > b/n', ['b gone +0 -1', 'b/n new +1 -0']],
  ['a folder that becomes a file', twoFolders, 'rm -r in; echo n > in', ['in new +1 -0', 'in/f gone +0 -1']],
  [
    'a folder that becomes a link',
    twoFolders,
    'mv in ../in; ln -s ../in in',
    ['in new +1 -0', 'in/f gone +0 -1'],
  ],
  ['a pipe', start, 'rm b; mkfifo b pipe', ['b gone +0 -1']],
  ['an edit that keeps size and time', start, 'cp -p b ../b; echo c > b; touch -r ../b b', ['b +1 -1']],
  [
    'odd names',
    start,
    String.raw`for n in 'ş "x"' $'l\nn' -f ':*'; do echo 1 > "./$n"; done`,
    ['-f new +1 -0', ':* new +1 -0', 'l\nn new +1 -0', 'ş "x" new +1 -0'],
  ],
  [
    'a name that is not UTF-8',
    start,
    String.raw`mkdir $'\xff'; echo 1 > $'\xff/caf\xe9'`,
    ['\udcff/caf\udce9 new +1 -0'],
  ],
  [
    'CRLF under autocrlf',
    `${start}; git config core.autocrlf true; rm a; git checkout -q a`,
    String.raw`printf 'x\r\n' >> a`,
    ['a +1 -0'],
  ],
  [
    'a change of line endings alone',
    `${start}; git config core.autocrlf input`,
    String.raw`printf 'b\r\n' > b`,
    ['b +1 -1'],
  ],
  [
    'a clean filter',
    `${start}; git config filter.up.clean 'tr a-z A-Z'; echo 'f filter=up' > .gitattributes; echo f > f; commit`,
    'echo g >> f',
    ['f +1 -0'],
  ],
  [
    'assume-unchanged and skip-worktree',
    `${start}; git update-index --assume-unchanged a; git update-index --skip-worktree b`,
    'echo x | tee -a a b',
    ['a +1 -0', 'b +1 -0'],
  ],
  [
    'every kind of exclude',
    `${start}; echo i > .gitignore; mkdir .git/info; echo j > .git/info/exclude; echo k > ../x; git config core.excludesFile "$PWD/../x"`,
    'touch i j k',
    [],
  ],
  ['a tracked file that is also ignored', `${start}; echo a > .gitignore`, 'echo x >> a', ['a +1 -0']],
  ['a newly ignored file', `${start}; echo u > u`, 'echo u > .gitignore', ['.gitignore new +1 -0']],
  [
    'a file that is no longer ignored',
    `${start}; echo u | tee u .gitignore; sleep 0.05`,
    'rm .gitignore',
    ['.gitignore gone +0 -1'],
  ],
  ['a split index', `${start}; git update-index --split-index`, 'echo x >> a', ['a +1 -0']],
  [
    'a sparse index',
    `${twoFolders}; git sparse-checkout set --sparse-index in`,
    'echo x >> in/f',
    ['in/f +1 -0'],
  ],
  ['a locked index', `${start}; touch .git/index.lock`, 'echo x >> a', ['a +1 -0']],
  [
    'a file system monitor',
    `${start}; git config core.fsmonitor 'touch .git/ran; false'`,
    'echo x >> a',
    ['a +1 -0'],
  ],
  ['a submodule', submodule, 'echo x >> sub/l', ['sub/l +1 -0']],
  ['a nested repository', `${start}; ${library}; mv ../lib lib`, 'echo x >> lib/l', ['lib/l +1 -0']],
  [
    'a folder that becomes a repository',
    `${start}; mkdir n; echo 1 > n/f`,
    'git init -q n; echo x >> n/f',
    ['n/f +1 -0'],
  ],
  [
    'a SHA-256 repository',
    start.replace('init', 'init --object-format=sha256'),
    'echo x >> a; commit',
    ['a +1 -0'],
  ],
  ['a repository with no commits', 'git init -q; echo 1 > a', 'echo x >> a; commit', ['a +1 -0']],
  ['a detached HEAD', `${start}; git switch -q --detach`, 'echo x >> a; commit', ['a +1 -0']],
  ['a merge in progress', `${conflict}; git merge other || true`, 'echo m > b', ['b +0 -4']],
  [
    'a staged-only blob that gc prunes',
    `${start}; echo s > s; git add s`,
    `echo t > s; git add s; ${prune}`,
    ['s +1 -1'],
  ],
  ['history that is rewritten and pruned', start, `echo c > b; commit --amend; ${prune}`, ['b +1 -1 git']],
  ['a repository that is deleted', start, 'rm -rf .git; echo c > b', ['b +1 -1']],
  ['a plain folder', 'echo 1 > a', 'echo x >> a; mkdir node_modules; touch node_modules/m', ['a +1 -0']],
  [
    'a plain folder with .gitignore',
    'mkdir d; echo i > d/.gitignore',
    'touch d/i; echo 1 > d/n',
    ['d/n new +1 -0'],
  ],
  [
    'a plain folder of repositories',
    `${library}; mv ../lib lib`,
    'cd lib; echo x >> l; commit',
    ['lib/l +1 -0'],
  ],
];

test.each(scenarios)(
  'the diff is right and nothing is written, for %s',
  async (_name, setUp, edit, expected) => {
    const { directory, contents, checkpoints, sh } = workdir(setUp);
    const look = async () => {
      const files = tree(directory, { withGit: true });
      const checkpoint = await checkpoints.take();
      expect(tree(directory, { withGit: true })).toEqual(files);
      return { files, checkpoint };
    };
    const before = await look();
    sh(edit);
    const after = await look();
    const changes = await changesBetween(checkpoints, before.checkpoint, after.checkpoint);
    expect(tree(directory, { withGit: true })).toEqual(after.files);
    expect(summary(changes)).toEqual(expected);

    fs.rmSync(`${directory}/.git`, { recursive: true, force: true });
    const described = async (side) => {
      const bytes = side && (await contents.read(side.hash));
      if (side?.mode === 'symlink') return `link ${bytes}`;
      return side && `${side.mode === 'executable' ? 0o100 : 0} ${digest(bytes)}`;
    };
    for (const { path, renamedFrom = path, ...sides } of changes) {
      expect(await described(sides.before)).toBe(before.files[encodeName(renamedFrom).toString('latin1')]);
      expect(await described(sides.after)).toBe(after.files[encodeName(path).toString('latin1')]);
    }
  },
);

const dirty = 'echo mine >> a; echo u > u';
const upstream = `${start}; git clone -q . ../up; git remote add origin ../up; (cd ../up; sed -i 1s/1/one/ a; echo u > u; commit); git fetch -q; git branch -qu origin/main`;

test.each([
  ['a pull is left out', upstream, 'git pull -q; echo x >> b', ['b +1 -0']],
  ['a file that was pulled and edited is marked', upstream, 'git pull -q; echo x >> a', ['a +2 -1 git']],
  [
    'own commits stay plain around a rebase',
    upstream,
    'echo x >> b; commit; git pull -q --rebase',
    ['b +1 -0'],
  ],
  [
    'own commits stay plain around a merge',
    upstream,
    'echo x >> b; commit; git pull -q --no-rebase',
    ['b +1 -0'],
  ],
  [
    'a file both committed and merged is marked',
    upstream,
    'echo x >> a; commit; git pull -q --rebase',
    ['a +2 -1 git'],
  ],
  ['a commit after a pull is marked', upstream, 'git pull -q; echo x >> u; commit', ['u new +2 -0 git']],
  ['a switch of branch is left out', conflict, 'git switch -q other', []],
  ['a reset is left out', conflict, 'git reset -q --hard HEAD~', []],
  ['an unfinished merge is marked', conflict, 'git merge other || true', ['b +4 -0 git']],
  [
    'a conflict resolved by hand is marked',
    conflict,
    'git merge other || true; echo both > b; commit',
    ['b +1 -1 git'],
  ],
  [
    'own commits that are amended and pushed stay plain',
    upstream,
    'echo x >> b; commit; echo y >> b; commit --amend; git push -q origin main:new',
    ['b +2 -0'],
  ],
  [
    'own work on a branch stays plain when merged',
    start,
    'git switch -qc w; echo x >> b; commit; git switch -q main; git merge -q --no-ff w',
    ['b +1 -0'],
  ],
  [
    'an own commit that is taken back stays plain',
    start,
    'echo x >> b; commit; git reset -q HEAD~',
    ['b +1 -0'],
  ],
  [
    'a visit to another branch marks nothing',
    conflict,
    'git switch -q other; git switch -q main; echo x >> b',
    ['b +1 -0'],
  ],
  [
    'a pull with no reflog is marked',
    `${upstream}; git config core.logAllRefUpdates false; rm -r .git/logs`,
    'git pull -q',
    ['a +1 -1 git', 'u new +1 -0 git'],
  ],
  [
    'a pull in a submodule is left out',
    `${submodule}; cd ../lib; echo 2 > l; commit`,
    'git -C sub pull -q',
    [],
  ],
  ['a stash is left out', `${start}; ${dirty}`, 'git stash -qu; echo x >> b', ['b +1 -0']],
  ['a pop is left out', `${start}; ${dirty}; git stash -qu`, 'git stash pop -q; echo x >> b', ['b +1 -0']],
  ['a stash that is applied is left out', `${start}; ${dirty}; git stash -qu`, 'git stash apply -q', []],
  [
    'a file that was popped and edited is marked',
    `${start}; ${dirty}; git stash -qu`,
    'git stash pop -q; echo x >> a',
    ['a +2 -0 git'],
  ],
  [
    'a pop that conflicts is left out',
    `${start}; echo s > b; git stash -q; echo m > b; commit`,
    'git stash pop -q || true',
    [],
  ],
  [
    'an edit to a file that an old stash holds stays plain',
    `${start}; ${dirty}; git stash -qu`,
    'echo x >> a',
    ['a +1 -0'],
  ],
  [
    'an edit beside a stash that is dropped stays plain',
    `${start}; ${dirty}; git stash -qu`,
    'git stash drop -q; echo x >> a',
    ['a +1 -0'],
  ],
  [
    'an edit that is stashed and popped stays plain',
    start,
    'echo x >> a; git stash -q; git stash pop -q',
    ['a +1 -0'],
  ],
  [
    'a pop onto a changed file is left out',
    `${upstream}; echo mine >> a; git stash -q; git pull -q`,
    'git stash pop -q',
    [],
  ],
  [
    'a squash onto a changed file is left out',
    `${upstream}; echo x >> a; commit`,
    'git merge -q --squash origin/main',
    [],
  ],
  ['a squash is left out', upstream, 'git merge -q --squash origin/main; echo x >> b', ['b +1 -0']],
  [
    'a squash that is committed is left out',
    upstream,
    'git merge -q --squash origin/main; echo x >> b; commit',
    ['b +1 -0'],
  ],
  ['a squash that conflicts is left out', conflict, 'git merge -q --squash other || true', []],
  ['an own commit to a file that a branch changes stays plain', conflict, 'echo x > b; commit', ['b +1 -1']],
  [
    'own work on a branch stays plain when squashed',
    start,
    'git switch -qc w; echo x >> b; commit; git switch -q main; git merge -q --squash w; commit',
    ['b +1 -0'],
  ],
  ['a worktree inside the checkout is left out', start, 'git worktree add -q w; echo x >> w/b', []],
  ['a clone is left out', `${start}; ${library}`, 'git clone -q ../lib lib', []],
])('%s', async (_name, setUp, edit, expected) => {
  expect(summary(await workdir(setUp).turn(edit))).toEqual(expected);
});
