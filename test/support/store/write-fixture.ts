import fc from 'fast-check';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { put, remove } from '../../../src/store/change';
import { formatAfter, migrations } from '../../../src/store/migrations';
import { kinds } from '../../../src/store/schema';
import { Store } from '../../../src/store/store';
import { anyRecord } from './arbitrary-records';
import { describeSchema, fixtures } from './fixture';
import { placeIn } from './samples';

// Writes the fixture store of the current format, with records in both its snapshot and its journal.
// Build first. Never run it for a format that has been released: add a migration instead.

async function main() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'devam-fixture-'));
  const place = placeIn(root);
  const store = await Store.create(place);
  const expected = {};
  for (const kind of kinds) {
    const samples = fc.sample(anyRecord(kind), { seed: 1, numRuns: 4 });
    expected[kind] = samples.map((record, index) => ({ ...record, id: `${kind}-${index}` }));
  }
  const puts = (from, to) =>
    kinds.flatMap((kind) => expected[kind].slice(from, to).map((record) => put(kind, record)));
  store.commit(puts(0, 3));
  await store.snapshot();
  store.commit(puts(3, 4));
  store.commit(kinds.map((kind) => remove(kind, expected[kind].shift().id)));
  if (place.warnings.length > 0) throw new Error(place.warnings.join('\n'));

  const fixture = path.join(fixtures, `format-${formatAfter(migrations)}`);
  fs.rmSync(fixture, { recursive: true, force: true });
  fs.cpSync(place.directory, path.join(fixture, 'store'), { recursive: true });
  fs.writeFileSync(path.join(fixture, 'records.json'), `${JSON.stringify(expected)}\n`);
  fs.writeFileSync(path.join(fixture, 'schema.txt'), `${describeSchema().join('\n')}\n`);
  await store.close();
  fs.rmSync(root, { recursive: true });
  console.log(`Wrote ${fixture}`);
}

void main();
