/** One of the person's arguments under its long name, or a word that is no option, under the name ''. */
export interface Option {
  name: string;
  value?: string;
}

const longNames: Record<string, string> = {
  '-a': '--ask-for-approval',
  '-c': '--config',
  '-C': '--cd',
  '-m': '--model',
  '-p': '--profile',
  '-s': '--sandbox',
  '--yolo': '--dangerously-bypass-approvals-and-sandbox',
};
const takesValue = new Set([
  ...['--ask-for-approval', '--config', '--cd', '--model', '--profile', '--sandbox'],
  ...['--add-dir', '--disable', '--enable', '--local-provider'],
]);

/** Reads Codex's command line in each spelling that it accepts: `-s x`, `-sx`, `-s=x`, `--sandbox=x`. */
export function readOptions(args: string[]): Option[] {
  const options: Option[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, spelled, joined] =
      /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? /^(-[acCmps])(?:=?(.+))?$/s.exec(word) ?? [];
    const name = spelled === undefined ? '' : (longNames[spelled] ?? spelled);
    if (name === '') options.push({ name, value: word });
    else options.push({ name, value: joined ?? (takesValue.has(name) ? rest.shift() : undefined) });
  }
  return options;
}

export function spell(options: Option[]): string[] {
  return options.map(({ name, value }) =>
    [name || undefined, value].filter((part) => part !== undefined).join('='),
  );
}

export const named =
  (...names: string[]) =>
  ({ name }: Option) =>
    names.includes(name);

/** The key and the TOML text of a `--config key=value`. */
export function settingOf({ name, value = '' }: Option): { key: string; toml: string } | undefined {
  const at = value.indexOf('=');
  if (name !== '--config' || at < 0) return undefined;
  return { key: value.slice(0, at).trim(), toml: value.slice(at + 1).trim() };
}

/** `--config key=value`, with the value as inline TOML. */
export function setting(key: string, value: unknown): Option {
  return { name: '--config', value: `${key}=${inlineToml(value)}` };
}

export const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** JSON's strings, numbers and booleans are TOML's too. */
function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (!isTable(value)) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`);
  return `{${fields.join(',')}}`;
}
