import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openOwner } from '../../support/owner';
import { git } from '../../support/scratch';

async function shop() {
  const owner = await openOwner({ files: { 'cart.js': 'function total() {\n}\n' } });
  const file = (name = 'cart.js') => path.join(owner.repo, name);
  return {
    ...owner,
    file,
    /** Starts a task, or adds a turn to one, in which the agent answers `words` by running `command`. */
    async ask(words, command, { task = undefined, ...options } = {}) {
      owner.model.when(words, `@RUN ${command}`);
      if (task) return void (await owner.turn(task, words));
      const number = await owner.begin(words, options);
      await owner.settled(number);
      return number;
    },
    byHand: (edit, name = 'cart.js') =>
      fs.writeFileSync(file(name), edit(fs.readFileSync(file(name), 'utf8'))),
    /** Of the line that holds `text`, or of the whole file. */
    async why(text = undefined, name = 'cart.js') {
      const lines = fs.readFileSync(file(name), 'utf8').split('\n');
      const line = text && lines.findIndex((each) => each.includes(text)) + 1;
      const origins = await owner.call('why', { file: file(name), line });
      return origins.map(({ task, run, turn, words }) => `${task}.${run}.${turn} ${words}`);
    },
  };
}

test('a line is followed through later turns, edits by hand, formatting, renames and commits', async () => {
  const { ask, why, byHand, repo, call, file } = await shop();
  const task = await ask('add tax', "sed -i '1a const taxRate = 0.18;\\nconst currency = 1;' cart.js");
  await ask('free shipping', "sed -i '1a let shipping;' cart.js", { task });
  await ask('raise the tax', 'sed -i s/0.18/0.20/ cart.js; mv cart.js basket.js');
  byHand(
    (text) => `// Mine.\n${text.replace(/^const tax/m, '  const tax').replace('= 1;', '= euro;')}`,
    'basket.js',
  );
  git(repo, 'add', '--all');
  git(repo, 'commit', '--message=Tax');
  git(repo, 'mv', 'basket.js', 'order.js');
  git(repo, 'commit', '--message=Rename');

  expect(await why('taxRate', 'order.js')).toEqual(['2.1.1 raise the tax', '1.1.1 add tax']);
  expect(await why('shipping', 'order.js')).toEqual(['1.1.2 free shipping']);
  for (const text of ['Mine', 'function total', 'euro']) expect(await why(text, 'order.js')).toEqual([]);
  expect(await why(undefined, 'order.js')).toEqual([
    '2.1.1 raise the tax',
    '1.1.2 free shipping',
    '1.1.1 add tax',
  ]);

  const unsaved = { file: file('order.js'), text: '\n\n\n\n\n\n\nlet shipping;\n', line: 8 };
  expect(await call('why', unsaved)).toMatchObject([{ task, turn: 2 }]);
  await expect(call('why', { file: file('order.js'), line: 7 })).rejects.toThrow('has 6 lines');
  await expect(call('why', { file: file() })).rejects.toMatchObject({ code: 'not-found' });
});

test('reverted work explains nothing, and gives a line back to the turn that wrote it', async () => {
  const { ask, why, byHand, devam } = await shop();
  await ask('add tax', "sed -i '1a const taxRate = 0.18;' cart.js");
  const task = await ask('raise the tax', "sed -i 's/0.18/0.20/; $a rounding();' cart.js");
  await devam('revert', task);
  expect([await why('taxRate'), await why()]).toEqual([['1.1.1 add tax'], ['1.1.1 add tax']]);
  byHand((text) => `${text}rounding();\n`);
  expect(await why('rounding')).toEqual([]);
});

test('work from a worktree counts once it is applied or merged, and a rival that lost does not', async () => {
  const { ask, why, devam, show, repo } = await shop();
  const applied = await ask('first try', "sed -i '1a const taxRate = 1;' cart.js", { worktree: true });
  await ask('second try', "sed -i '1a const taxRate = 1;\\nround();\\ncheck();' cart.js", { worktree: true });
  const merged = await ask('add a footer', "echo 'footer();' >> cart.js", { worktree: true });
  expect(await why()).toEqual([]);

  const { directory } = (await show(merged)).runs[0];
  git(directory, 'commit', '--all', '--message=Footer');
  git(repo, 'merge', git(directory, 'rev-parse', 'HEAD'));
  await devam('worktree', 'apply', applied);
  expect([await why('taxRate'), await why('footer')]).toEqual([['1.1.1 first try'], ['3.1.1 add a footer']]);
});
