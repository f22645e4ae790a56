import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import fs from 'node:fs';
import path from 'node:path';
import { root } from './scratch';

let loaded;

/** GitHub's own description of its REST API, and a validator for its schemas. */
function load() {
  const file = path.join(root, 'node_modules/@octokit/openapi/generated/api.github.com.json');
  const { paths, components } = JSON.parse(fs.readFileSync(file, 'utf8'));
  const ajv = addFormats(
    new Ajv({ strict: false, logger: false, validateSchema: false, code: { optimize: false } }),
  );
  return { paths, components, ajv, validators: new Map() };
}

function resolve(node) {
  const [, , kind, name] = node?.$ref?.split('/') ?? [];
  return kind ? resolve(loaded.components[kind][name]) : node;
}

/** One operation, such as `GET /repos/{owner}/{repo}`. Its functions throw where the description does not allow something. */
export function operationOf(route) {
  loaded ??= load();
  const [method, template] = route.split(' ');
  const { parameters = [], requestBody, responses } = loaded.paths[template][method.toLowerCase()];
  const schemaOf = (part) => resolve(part)?.content?.['application/json']?.schema;
  return {
    checkRequest(values, body) {
      const known = new Map(parameters.map(resolve).map(({ name, schema }) => [name, schema]));
      for (const [name, text] of Object.entries(values)) {
        if (!known.has(name)) throw new Error(`${route} has no parameter ${name}.`);
        const schema = known.get(name);
        validate(schema, resolve(schema).type === 'integer' ? Number(text) : text, `${route}, ${name}`);
      }
      if (!requestBody) return;
      validate(schemaOf(requestBody), body, `The body of ${route}`);
      const stray = Object.keys(body).find((name) => !(name in schemaOf(requestBody).properties));
      if (stray) throw new Error(`${route} takes no ${stray}.`);
    },
    /** `value`, with whatever else the schema requires. */
    reply(status, value) {
      const schema = schemaOf(responses[status]);
      const whole = complete(schema, value);
      validate(schema, whole, `The answer to ${route}`);
      return whole;
    },
  };
}

function validate(schema, value, what) {
  const { ajv, validators } = loaded;
  if (!validators.has(schema)) validators.set(schema, ajv.compile(asJsonSchema(schema)));
  const check = validators.get(schema);
  if (!check(value)) throw new Error(`${what}: ${ajv.errorsText(check.errors)}`);
}

/** Registers what a schema refers to, and spells OpenAPI's `nullable` as JSON Schema does. */
function asJsonSchema(node) {
  if (Array.isArray(node)) return node.map(asJsonSchema);
  if (typeof node !== 'object' || node === null) return node;
  if (node.$ref) {
    const name = path.basename(node.$ref);
    if (!loaded.ajv.schemas[name]) loaded.ajv.addSchema(asJsonSchema(resolve(node)), name);
    return { $ref: name };
  }
  const { nullable, example: _, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, part]) => [key, asJsonSchema(part)]));
  return nullable === true ? { anyOf: [{ type: 'null' }, schema] } : schema;
}

const samples = { uri: 'https://github.invalid/', 'date-time': '2026-01-01T00:00:00Z' };

function complete(reference, value) {
  const schema = resolve(reference);
  if (value === null || (value === undefined && schema.nullable)) return null;
  const [alternative] = schema.oneOf ?? schema.anyOf ?? schema.allOf ?? [];
  if (alternative) return value ?? complete(alternative);
  if (schema.type === 'array') return (value ?? []).map((item) => complete(schema.items, item));
  if (schema.type === 'object') {
    const names = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
    return Object.fromEntries(
      [...names].map((name) => [name, complete(schema.properties[name], value?.[name])]),
    );
  }
  const plain = { string: samples[schema.format] ?? 'x', integer: 1, number: 1, boolean: false };
  return value ?? schema.enum?.[0] ?? plain[schema.type];
}
