/**
 * `next`, with the fields that a schema dropped when it parsed `raw` into `known`: those of a newer version.
 * The items of a list are matched by their `id`.
 */
export function keepUnknownFields(next: unknown, known: unknown, raw: unknown): unknown {
  if (Array.isArray(next)) {
    return next.map((item: unknown) => keepUnknownFields(item, namesake(item, known), namesake(item, raw)));
  }
  if (!isObject(next) || !isObject(known) || !isObject(raw)) return next;
  return Object.fromEntries([
    ...Object.entries(raw).filter(([name]) => !Object.hasOwn(known, name)),
    ...Object.entries(next).map(
      ([name, value]) => [name, keepUnknownFields(value, known[name], raw[name])] as const,
    ),
  ]);
}

function namesake(item: unknown, list: unknown): unknown {
  if (!isObject(item) || item.id === undefined || !Array.isArray(list)) return undefined;
  return list.find((other) => isObject(other) && other.id === item.id);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
