import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { expect, inject, test } from 'vitest';
import { combineChanges } from '../../../src/changes/combine';
import { decodeName, encodeName } from '../../../src/changes/file-names';
import { mergeText } from '../../../src/changes/merge-text';
import { patchOf } from '../../../src/changes/patch';
import { revert } from '../../../src/changes/revert';
import { changesBetween, tree, workdir } from './workdir';

/** Names and contents are written one character for each byte. */
const name = fc.constantFrom(
  'a',
  'b',
  'a/b',
  'd',
  'd/e/f',
  'd/x y',
  ' q"\\ ',
  'n\nt\t',
  '\xc5\x9f',
  '\xff/\xe9',
  '-- b',
);
const line = fc.constantFrom(
  '1\n',
  '2\n',
  '3\n',
  '\n',
  'crlf\r\n',
  'cr\r',
  '\xe9\n',
  '-- x\n',
  '\\ y\n',
  'end',
  ' \t\n',
);
const text = fc.array(line, { maxLength: 30, size: 'max' }).map((lines) => lines.join(''));
const binary = fc
  .uint8Array({ maxLength: 200, size: 'max' })
  .map((bytes) => `\0${Buffer.from(bytes).toString('latin1')}`);
const edit = fc.record({
  kind: fc.constantFrom('write', 'write', 'splice', 'splice', 'remove', 'move', 'move', 'chmod', 'link'),
  name,
  other: name,
  content: fc.oneof(text, text, binary),
  at: fc.nat(100),
});
const edits = fc.array(edit, { minLength: 3, maxLength: 10 });

function make(directory, { kind, name, other, content, at }) {
  const file = (name) => Buffer.from(`${directory}/${name}`, 'latin1');
  const existing = Object.entries(tree(directory));
  const [victim, state] = existing[at % existing.length] ?? [];
  const clear = (name) => {
    for (const [found] of existing)
      if (`${name}/`.startsWith(`${found}/`) || found.startsWith(`${name}/`)) fs.unlinkSync(file(found));
    fs.rmSync(file(name), { recursive: true, force: true });
    fs.mkdirSync(file(path.dirname(name)), { recursive: true });
    return file(name);
  };
  if (kind === 'write') fs.writeFileSync(clear(name), content, 'latin1');
  if (kind === 'link') fs.symlinkSync(Buffer.from(other, 'latin1'), clear(name));
  if (kind === 'remove' && victim) fs.unlinkSync(file(victim));
  if (!victim || state.startsWith('link')) return;
  if (kind === 'chmod') fs.chmodSync(file(victim), state.startsWith('0') ? 0o755 : 0o644);
  if (kind === 'splice' || kind === 'move') {
    const old = fs.readFileSync(file(victim), 'latin1');
    const target = kind === 'move' ? clear(name) : file(victim);
    if (kind === 'move' && !`${name}/`.startsWith(`${victim}/`))
      fs.rmSync(file(victim === name ? name : victim), { force: true, recursive: true });
    fs.writeFileSync(target, old.slice(0, at) + content.slice(0, 5) + old.slice(at + 2), 'latin1');
  }
}

test("before plus a run's patch is after, a revert leads back and can be undone, and .git is untouched", async () => {
  const property = fc.asyncProperty(
    edits,
    fc.array(edits, { minLength: 1, maxLength: 3 }),
    async (first, turns) => {
      const { directory, place, outside, contents, checkpoints, sh } = workdir('git init -q --template=');
      for (const edit of first) make(directory, edit);
      sh('commit --allow-empty; cp -a . ../copy');
      const [before, repository] = [tree(directory), tree(`${directory}/.git`)];

      const changes = [];
      let checkpoint = await checkpoints.take();
      for (const turn of turns) {
        for (const edit of turn) make(directory, edit);
        changes.push(await changesBetween(checkpoints, checkpoint, (checkpoint = await checkpoints.take())));
      }
      const after = tree(directory);
      const files = await combineChanges(changes, contents);
      sh('cd ../copy; git apply --allow-empty', await patchOf(files, contents));
      expect(tree(`${outside}/copy`)).toEqual(after);

      for (const taken of [files, changes.flat()]) {
        const reverted = await revert({ ...place, files: taken });
        expect(tree(directory)).toEqual(before);
        await revert({ ...place, files: reverted.done });
        expect(tree(directory)).toEqual(after);
      }
      expect(tree(`${directory}/.git`)).toEqual(repository);
    },
  );
  await fc.assert(property, {
    seed: 4,
    numRuns: Number(process.env.DEVAM_TEST_RUNS ?? (inject('wide') ? 20 : 4)),
    endOnFailure: true,
  });
});

test('any bytes survive as a name, also through JSON', () => {
  const property = fc.property(fc.uint8Array(), fc.string({ unit: 'binary' }), (raw, text) => {
    const bytes = Buffer.concat([raw, Buffer.from(text)]);
    expect(encodeName(JSON.parse(JSON.stringify(decodeName(bytes))))).toEqual(bytes);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test('edits to different lines merge, and a side that did nothing or the same changes nothing', () => {
  const owners = fc.array(fc.tuple(fc.constantFrom('none', 'none', 'ours', 'theirs'), fc.nat(2)));
  const apart = fc.property(owners, (lines) => {
    const by = (...sides) =>
      Buffer.from(
        lines
          .map(([owner, count], at) => (sides.includes(owner) ? `${owner} ${at}\n`.repeat(count) : `${at}\n`))
          .join(''),
      );
    expect(mergeText({ base: by(), ours: by('ours'), theirs: by('theirs') }, 'merge')).toEqual({
      bytes: by('ours', 'theirs'),
    });
  });
  const alone = fc.property(text, text, (old, fresh) => {
    const [base, bytes] = [Buffer.from(old), Buffer.from(fresh)];
    for (const [ours, theirs] of [
      [base, bytes],
      [bytes, base],
      [bytes, bytes],
    ]) {
      expect(mergeText({ base, ours, theirs }, 'merge')).toEqual({ bytes });
    }
  });
  for (const property of [apart, alone]) fc.assert(property, { seed: 4, numRuns: 300 });
});
