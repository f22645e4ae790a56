import fc from 'fast-check';
import * as z from 'zod';
import { records } from '../../../src/model/records';

const awkward = [
  '\0',
  '\ud800',
  '\udc00',
  '\u2028',
  '\ufeff',
  '\n',
  '"',
  "'",
  '\\',
  'ğ',
  '🙂',
  '1',
  'e',
  ' ',
];
const anyText = fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(...awkward) }));

/** Any valid record of a kind. It is drawn from the schema, so a new field or kind is covered unasked. */
export function anyRecord(kind) {
  return valuesOf(z.toJSONSchema(records[kind]));
}

function valuesOf(schema) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return fc.oneof(...choices.map(valuesOf));
  if ('const' in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  switch (schema.type) {
    case 'null':
      return fc.constant(null);
    case 'boolean':
      return fc.boolean();
    case 'string':
      return schema.pattern ? fc.stringMatching(new RegExp(schema.pattern, 'u')) : textOf(schema);
    case 'integer':
      return fc.integer({ min: schema.minimum ?? schema.exclusiveMinimum + 1, max: schema.maximum });
    case 'number':
      return fc
        .double({ min: schema.minimum, max: schema.maximum, noNaN: true, noDefaultInfinity: true })
        .map((n) => n + 0);
    case 'array':
      return fc.array(valuesOf(schema.items), { minLength: schema.minItems ?? 0, maxLength: 2 });
    case 'object':
      return objectOf(schema);
    default:
      throw new Error(`Teach arbitrary-records.ts to make ${JSON.stringify(schema)}.`);
  }
}

function textOf({ minLength = 0, maxLength = Infinity }) {
  return anyText.filter(({ length }) => length >= minLength && length <= maxLength);
}

function objectOf({ properties = {}, required = [] }) {
  const fields = Object.entries(properties).map(([name, field]) => [name, valuesOf(field)]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: required, noNullPrototype: true });
}
