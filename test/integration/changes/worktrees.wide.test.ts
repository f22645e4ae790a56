import { expect, test } from 'vitest';
import { addWorktree, removeWorktree } from '../../../src/changes/worktrees';
import { start } from './workdir';
import { withWorktree } from './with-worktree';

test('a worktree has the submodules that the checkout has, without their remotes being reached', async () => {
  const { request, inTree, sh, outside } = await withWorktree(`
    add() { git -c protocol.file.allow=always submodule -q add "$@"; }
    for name in inner lib; do (git init -q ../$name; cd ../$name; echo $name > f; echo .env > .gitignore; commit); done
    (cd ../lib; add ../inner; commit)
    ${start}; add ../lib; add ../inner unused; commit; git submodule -q deinit unused
    git -c protocol.file.allow=always submodule -q update --init --recursive lib; rm -rf ../lib ../inner`);
  expect(
    inTree('cat lib/f lib/inner/f; ls unused; git status --porcelain; git -C lib remote get-url origin'),
  ).toBe(`lib\ninner\n${outside}/lib`);
  inTree('echo mine > lib/.env; echo work > lib/inner/f');
  await expect(removeWorktree(request)).rejects.toThrow('not pushed');
  inTree('git -C lib/inner checkout -q f');
  await removeWorktree(request);
  expect(sh('cat ../tree.kept/lib/.env lib/f; git branch; git status --porcelain')).toBe('mine\nlib\n* main');
});

/** A filter that, like git-crypt's, fails unless its key is in the git directory of the work tree. */
const encrypted = `${start}; mkdir .git/git-crypt; touch .git/git-crypt/key; echo 'secret filter=crypt' > .gitattributes
  for way in clean smudge; do git config filter.crypt.$way 'cat "$(git rev-parse --git-dir)/git-crypt/key" && tr a-z n-za-m'; done
  git config filter.crypt.required true; echo plain > secret; commit`;

test('a worktree of an unlocked git-crypt repository is unlocked, and its removal leaves the key', async () => {
  const { request, inTree, sh } = await withWorktree(encrypted);
  expect(inTree('cat secret; git status --porcelain')).toBe('plain');
  await removeWorktree(request);
  expect(sh('ls .git/git-crypt')).toBe('key');
});

test.each(['--no-sparse-index', '--sparse-index'])(
  'a file added outside a sparse checkout (%s) is saved, and is there when the worktree is made again',
  async (index) => {
    const { request, inTree, sh } = await withWorktree(
      `${start}; mkdir in out; touch in/f out/f; commit; git sparse-checkout set ${index} in`,
    );
    inTree('mkdir d; echo n > d/n');
    expect(await removeWorktree(request)).toEqual({ savedAs: 'devam/1' });
    expect(sh('git diff --name-status main devam/1')).toBe('A\td/n');
    await addWorktree(request);
    expect(inTree('cat d/n; ls; git status --porcelain')).toBe('n\na\nb\nd\nin');
  },
);
