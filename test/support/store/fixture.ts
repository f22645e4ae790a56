import { createHash } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod';
import { records } from '../../../src/model/records';
import { indexesOf, kinds } from '../../../src/store/schema';

export const fixtures = path.join(__dirname, '../../fixtures/stores');

/** What a format promises, a line for each field and index, so that a difference names what changed. */
export function describeSchema() {
  const digest = (schema) =>
    createHash('sha256')
      .update(JSON.stringify(z.toJSONSchema(schema)))
      .digest('hex');
  return kinds.flatMap((kind) => [
    ...Object.entries(records[kind].shape).map(
      ([name, schema]) => `${kind}.${name} ${digest(schema).slice(0, 12)}`,
    ),
    ...indexesOf[kind].map((fields) => `${kind} index ${fields.join(', ')}`),
  ]);
}
