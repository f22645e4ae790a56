import { expect, test } from 'vitest';
import { revert } from '../../../src/changes/revert';
import { restoreIgnored } from '../../../src/changes/worktree-ignored';
import { copyIncluded } from '../../../src/changes/worktree-include';
import { addWorktree, removeWorktree, repairWorktrees } from '../../../src/changes/worktrees';
import { limits } from '../../../src/model/limits';
import { environment, start, summary, tree } from './workdir';
import { withWorktree } from './with-worktree';

test('removing a worktree saves its commits and its staged, dirty and untracked files, and it can be made again', async () => {
  const { request, inTree, sh } = await withWorktree();
  inTree('echo x >> a; commit; echo staged > b; git add b; echo dirty > b; echo u > u');
  const files = tree(request.directory);
  expect(await removeWorktree(request)).toEqual({ savedAs: 'devam/1' });
  expect(sh('ls ..; git status --porcelain; git show devam/1~:b')).toBe('shop\nstaged');
  await addWorktree(request);
  expect(tree(request.directory)).toEqual(files);
});

test('commits on a detached HEAD are saved to the branch too', async () => {
  const { request, inTree, sh } = await withWorktree();
  const commits = inTree(
    'echo x >> a; commit; git rev-parse HEAD; git switch -q --detach HEAD~; echo y >> b; commit; git rev-parse HEAD',
  );
  await removeWorktree(request);
  expect(sh('git rev-list devam/1').split('\n')).toEqual(expect.arrayContaining(commits.split('\n')));
});

test('a worktree in which nothing was done leaves no branch', async () => {
  const { request, sh } = await withWorktree();
  expect(await removeWorktree(request)).toEqual({});
  expect(await removeWorktree(request)).toEqual({});
  expect(sh('git branch; git worktree list | wc -l')).toBe('* main\n1');
});

test('a worktree that was deleted by hand is rebuilt, and one that is there is kept', async () => {
  const { request, inTree } = await withWorktree();
  inTree('echo x > b; commit; rm -rf ../tree');
  await addWorktree(request);
  inTree('echo dirty >> b');
  await addWorktree(request);
  expect(inTree('cat b')).toBe('x\ndirty');
});

test('worktrees work again after their repository has moved', async () => {
  const { request, outside, sh } = await withWorktree();
  expect(sh('mv ../shop ../moved; mkdir ../shop; git -C ../tree status 2>&1 || true')).toContain('fatal');
  await repairWorktrees({
    root: `${outside}/moved`,
    directories: [request.directory, `${outside}/removed`],
    environment,
  });
  expect(sh('git -C ../tree branch --show-current')).toBe('devam/1');
});

test('what cannot be made or removed safely is refused', async () => {
  const { request, outside, inTree, sh } = await withWorktree();
  const other = { ...request, directory: `${outside}/other`, branch: 'devam/2' };
  await expect(addWorktree({ ...other, base: 'f'.repeat(40) })).rejects.toMatchObject({ code: 'not-found' });
  await expect(addWorktree({ ...other, branch: '--force' })).rejects.toMatchObject({ code: 'bad-input' });
  await expect(addWorktree({ ...other, branch: 'main' })).rejects.toThrow('is checked out in');
  await expect(addWorktree({ ...other, directory: request.root })).rejects.toMatchObject({
    code: 'conflict',
  });
  await expect(addWorktree({ ...other, root: outside })).rejects.toThrow('plain folder');
  await expect(removeWorktree({ ...request, directory: request.root })).rejects.toMatchObject({
    code: 'refused',
  });
  inTree('git init -q nested; cd nested; echo n > n; commit');
  await expect(removeWorktree(request)).rejects.toThrow('not pushed');
  expect(sh('ls .. ../tree/nested')).toBe('..:\nshop\ntree\n\n../tree/nested:\nn');
});

const ignoring = String.raw`${start}; printf '.env\ndb/\n*.log\nnode_modules\ntarget\n' > .gitignore; commit`;

test('ignored files outlive their worktree and come back whole, and caches go', async () => {
  const { request, inTree, sh } = await withWorktree(ignoring);
  inTree(
    'mkdir db new node_modules target; echo mine | tee .env db/data new/x.log new/y node_modules/m target/CACHEDIR.TAG',
  );
  expect(await removeWorktree(request)).toEqual({ savedAs: 'devam/1', keptIn: `${request.directory}.kept` });
  expect(Object.keys(tree(`${request.directory}.kept`))).toEqual([
    '.devam-kept',
    '.env',
    'db/data',
    'new/x.log',
  ]);
  expect(sh('git ls-tree -r --name-only devam/1')).toBe('.gitignore\na\nb\nnew/y');

  await addWorktree(request);
  inTree('mkdir db; echo generated | tee .env db/fresh');
  restoreIgnored(request.directory);
  expect(inTree('cat .env db/* new/x.log; ls ..')).toBe('mine\nmine\nmine\nshop\ntree');
});

test('a worktree that git will not remove keeps its ignored files', async () => {
  const { request, inTree } = await withWorktree(ignoring);
  inTree('echo mine > .env; git worktree lock .');
  await expect(removeWorktree(request)).rejects.toThrow('locked');
  expect(inTree('cat .env; ls ..')).toBe('mine\nshop\ntree');
});

test('edits that git was told to overlook are saved too', async () => {
  const { request, inTree, sh } = await withWorktree();
  inTree('git update-index --assume-unchanged a; git update-index --skip-worktree b; echo mine | tee a b');
  await removeWorktree(request);
  expect(sh('git show devam/1:a devam/1:b')).toBe('mine\nmine');
});

/** A filter that, like git-crypt's, fails unless its key is in the git directory of the work tree. */
const encrypted = `${start}; mkdir .git/git-crypt; touch .git/git-crypt/key; echo 'secret filter=crypt' > .gitattributes
  for way in clean smudge; do git config filter.crypt.$way 'cat "$(git rev-parse --git-dir)/git-crypt/key" && tr a-z n-za-m'; done
  git config filter.crypt.required true; echo plain > secret; commit`;

test('a worktree that cannot be checked out leaves no folder and no branch', async () => {
  const { request, sh } = await withWorktree(encrypted);
  await removeWorktree(request);
  sh('rm -r .git/git-crypt');
  await expect(addWorktree(request)).rejects.toThrow(/nothing was left behind[^]*smudge filter crypt failed/);
  expect(sh('ls ..; git branch; git worktree list | wc -l')).toBe('shop\n* main\n1');
});

const list = '# Local settings\n\n.env\nconfig/*.json\n!config/prod.json\nşifre\nuntracked\n';
const utf16 = Buffer.from(`\ufeff${list}`, 'utf16le');

test.each([
  ['clean', list],
  ['CRLF', list.replaceAll('\n', '\r\n')],
  ['a BOM', `\ufeff${list.slice(list.indexOf('.env'))}`],
  ['stray blanks', list.replaceAll('\n', ' \t\n  ').trimEnd()],
  ['UTF-16', utf16],
  ['big-endian UTF-16', Buffer.from(utf16).swap16()],
])('.worktreeinclude saved as %s copies the ignored files that it lists', async (_name, bytes) => {
  const { request, sh, inTree } = await withWorktree();
  sh(
    String.raw`printf '.env\nconfig\nşifre\nlog\n' > .gitignore; mkdir config; echo 1 | tee .env config/{dev,prod}.json şifre log untracked; chmod 600 .env`,
  );
  sh('cat > .worktreeinclude', bytes);
  expect(await copyIncluded(request.root, request.directory, environment)).toEqual([
    '.env',
    'config/dev.json',
    'şifre',
  ]);
  expect(inTree('cat config/*; stat -c %a .env')).toBe('1\n600');
});

test('nothing outside the two folders is read or written for .worktreeinclude', async () => {
  const { request, sh, inTree } = await withWorktree();
  const copy = () => copyIncluded(request.root, request.directory, environment);
  expect(await copy()).toEqual([]);
  sh(
    String.raw`mkdir ../out d; echo s | tee ../secret d/f; ln -s ../secret link; ln -s a near; echo '*' > .gitignore; printf '../secret\nlink\nnear\nd\n' > .worktreeinclude`,
  );
  inTree('ln -s ../out d');
  expect(await copy()).toEqual(['near']);
  expect(sh('ls ../out')).toBe('');
  sh('ln -sf ../secret .worktreeinclude');
  await expect(copy()).rejects.toMatchObject({ code: 'bad-input' });
});

test("a worktree's changes are all that differs from its base, in the form a checkout has", async () => {
  const { changes, inTree } = await withWorktree(
    `${start}; truncate -s 9M big; echo i > .gitignore; echo k > k; commit; git config core.autocrlf true`,
  );
  inTree(
    String.raw`git mv a c; commit; printf 'x\r\n' >> b; echo u | tee u i; touch -d yesterday k big; git init -q nested`,
  );
  expect(summary(await changes())).toEqual(['b +1 -0', 'a -> c +0 -0', 'u new +1 -0']);
});

test('applying merges with edits in the checkout, stages nothing, and can be undone', async () => {
  const { apply, inTree, sh, place, directory } = await withWorktree();
  inTree('mv a c; echo x >> c; commit; rm b');
  sh('sed -i 1s/1/mine/ a');
  const before = tree(directory);
  const { done, conflicted } = await apply();
  expect(conflicted).toEqual([]);
  expect(sh('git status --porcelain; sed -n "1p;\\$p" c')).toBe(' D a\n D b\n?? c\nmine\nx');
  expect((await apply()).done).toEqual([]);
  await revert({ ...place, files: done });
  expect(tree(directory)).toEqual(before);
});

test('conflicts get markers and are listed by git, as after a merge', async () => {
  const { apply, inTree, sh } = await withWorktree();
  inTree('sed -i 1s/1/theirs/ a; rm b; echo theirs | tee n clean');
  sh('sed -i 1s/1/ours/ a; echo ours | tee b n');
  expect((await apply()).conflicted).toEqual(['a', 'b', 'n']);
  expect(sh('git status --porcelain')).toBe('UU a\nUD b\nAA n\n?? clean');
  expect(sh('head -6 a')).toBe('<<<<<<< checkout\nours\n=======\ntheirs\n>>>>>>> worktree\n2');
  expect(sh('for n in 1 2 3; do git show :$n:a | head -1; done')).toBe('1\nours\ntheirs');
  await expect(apply()).rejects.toThrow('unresolved conflict');
});

test.each([
  ['a file is too large to bring', `truncate -s ${limits.fileBytes + 1} big`, 'true', 'big is too large'],
  ['a link is in the way', 'mkdir d; touch d/f', 'ln -s .. d', 'd is not a folder'],
  ['the index is locked', 'echo theirs > b', 'echo ours > b; touch .git/index.lock', 'index.lock'],
])('nothing is applied when %s', async (_name, theirs, ours, reason) => {
  const { apply, inTree, sh, directory } = await withWorktree();
  inTree(`echo x >> a; ${theirs}`);
  sh(ours);
  const before = tree(directory);
  await expect(apply()).rejects.toThrow(reason);
  expect(tree(directory)).toEqual(before);
});
