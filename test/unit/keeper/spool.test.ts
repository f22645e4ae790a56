import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { appendToSpool, knownEvents, readSpool, Spool } from '../../../src/keeper/spool';
import { scratch } from '../../support/scratch';

const title = (number) => ({ number, at: 1, event: { type: 'title', title: `Başlık\n${number}` } });

function spooled() {
  const file = path.join(scratch(), 'spool');
  const entries = [1, 2, 3].map(title);
  appendToSpool(file, entries);
  return { file, entries, bytes: fs.readFileSync(file) };
}

test('a spool cut at any offset keeps its whole entries, and takes new ones', () => {
  const { file, entries, bytes } = spooled();
  for (let length = 0; length <= bytes.length; length++) {
    fs.writeFileSync(
      file,
      Buffer.concat([bytes.subarray(0, length), bytes.subarray((bytes.length * 2) / 3)]),
    );
    const whole = Math.min(2, Math.floor(length / (bytes.length / 3)));
    expect(readSpool(file)).toEqual([...entries.slice(0, whole), entries[2]]);
  }
});

test('damage to a spool costs the entries it touches, and never invents one', () => {
  const { file, entries, bytes } = spooled();
  const damage = fc.property(fc.nat(bytes.length), fc.uint8Array({ maxLength: 40 }), (offset, junk) => {
    const damaged = Buffer.from(bytes);
    Buffer.from(junk).copy(damaged, offset);
    fs.writeFileSync(file, damaged);
    const read = knownEvents(readSpool(file));
    expect(read.length).toBeGreaterThan(0);
    expect(read).toEqual(read.map(({ number }) => entries[number - 1]));
  });
  fc.assert(damage, { seed: 4, numRuns: 300 });
});

test('events of any other shape are skipped', () => {
  const others = fc.property(fc.jsonValue(), (event) => {
    expect(knownEvents([{ number: 1, at: 1, event }, title(2)])).toEqual([title(2)]);
  });
  fc.assert(others, { seed: 4 });
});

test('a spool that cannot be written still serves its owner', async () => {
  const warnings = [];
  const spool = new Spool(path.join(scratch(), 'gone/spool'), { warn: (line) => warnings.push(line) });
  await spool.add(title(1).event);
  expect(await spool.next(0)).toMatchObject([{ number: 1, event: title(1).event }]);
  expect(warnings).toEqual([expect.stringContaining('could not be written')]);
});
