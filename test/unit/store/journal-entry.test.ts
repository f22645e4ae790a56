import fc from 'fast-check';
import { expect, test } from 'vitest';
import { put } from '../../../src/store/change';
import { decodeEntries, encodeEntry, restOf, validEntries } from '../../../src/store/journal-entry';
import { task } from '../../support/store/samples';

const entries = ['', 'ğ\n\0\u2028', 'x'.repeat(900)].map((goal, index) => {
  return { format: 1, sequence: index + 1, at: 5, changes: [put('task', task(index + 1, { goal }))] };
});
const lines = entries.map(encodeEntry);
const journal = Buffer.concat(lines);
const ends = lines.map((_, index) => Buffer.concat(lines.slice(0, index + 1)).length);
const wholeBefore = (offset) => entries.filter((_, index) => ends[index] <= offset);

function decode(bytes) {
  const decoded = [...decodeEntries(bytes)];
  const length = decoded.at(-1)?.length ?? 0;
  return { entries: decoded.map(({ entry }) => entry), length, rest: restOf(bytes, length) };
}

test('a journal cut at any offset gives every whole line, and is never called damaged', () => {
  for (let offset = 0; offset <= journal.length; offset++) {
    const whole = wholeBefore(offset);
    const length = ends[whole.length - 1] ?? 0;
    const rest = length === offset ? 'nothing' : 'torn';
    expect(decode(journal.subarray(0, offset))).toEqual({ entries: whole, length, rest });
  }
});

test('a journal with any one bit flipped is called damaged, even in its last line', () => {
  const missed = [];
  for (let bit = 0; bit < journal.length * 8; bit++) {
    const flipped = Buffer.from(journal);
    flipped[bit >> 3] ^= 1 << (bit & 7);
    const decoded = decode(flipped);
    if (decoded.rest !== 'damaged' || decoded.entries.length !== wholeBefore(bit >> 3).length)
      missed.push(bit);
  }
  expect(missed).toEqual([]);
});

test('a sector that never reached the disk is a torn write only in the last line', () => {
  const blanked = (from, to) => decode(Buffer.from(journal).fill(0, from, to)).rest;
  expect(blanked(ends[1], 1024)).toBe('torn');
  expect(blanked(1024, 1536)).toBe('torn');
  expect(blanked(ends[1], journal.length)).toBe('torn');
  expect(blanked(0, 512)).toBe('damaged');
  expect(blanked(512, journal.length)).toBe('damaged');
});

test('no garbling makes the parsers throw or invent an entry', () => {
  const offset = fc.nat(journal.length);
  const property = fc.property(offset, offset, fc.uint8Array({ maxLength: 60 }), (from, to, noise) => {
    const garbled = Buffer.concat([journal.subarray(0, from), noise, journal.subarray(to)]);
    const decoded = decode(garbled).entries;
    expect(decoded.slice(0, wholeBefore(from).length)).toEqual(wholeBefore(from));
    for (const entry of [...decoded, ...validEntries(garbled)]) expect(entries).toContainEqual(entry);
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});

test('a right checksum over something that is no entry is damage', () => {
  expect(decode(encodeEntry({ changes: 'none' })).rest).toBe('damaged');
});
