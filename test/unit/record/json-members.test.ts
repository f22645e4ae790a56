import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { jsonMembers } from '../../../src/work/transfer/read-export';
import { scratch } from '../../support/scratch';

async function read(file, text) {
  fs.writeFileSync(file, text);
  const members = new Map();
  for await (const { name, value, item } of jsonMembers(file)) {
    if (item) members.set(name, [...(members.get(name) ?? []), value]);
    else if (!members.has(name)) members.set(name, value);
  }
  return Object.fromEntries(members);
}

test('any object reads as JSON.parse reads it', async () => {
  const file = path.join(scratch(), 'any.json');
  const objects = fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: 'binary' }));
  const agrees = async (object, indent) => {
    const text = JSON.stringify(object, undefined, indent);
    expect(await read(file, text)).toEqual(JSON.parse(text));
  };
  await fc.assert(fc.asyncProperty(objects, fc.nat(2), agrees), {
    seed: 3,
    numRuns: 100,
    examples: [[{ a: ['\ufeffmark', '\ud800'] }, 0]],
  });
});

test('the end of a chunk may fall anywhere in an escape, a character or a number', async () => {
  const file = path.join(scratch(), 'long.json');
  const rest = '{"a":["\\\\\\"🎉",123,{"b":"]"}]}';
  for (let cut = 0; cut < Buffer.byteLength(rest); cut++)
    expect(await read(file, ' '.repeat(64 * 1024 - cut) + rest)).toEqual(JSON.parse(rest));
});
