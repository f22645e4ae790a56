import fs from 'node:fs';
import path from 'node:path';
import type { Option } from './options';

const key = String.raw`[\w-]+(?:\.[\w-]+)*`;
const value = String.raw`"""[^]*?"""|'''[^]*?'''|\[[ \t]*\r?\n[^]*?\n[ \t]*\]|[^\r\n]+`;
const statement = new RegExp(String.raw`\s+|#.*|\[(${key})\]|(${key})[ \t]*=[ \t]*(${value})`, 'gy');

/** What may be a secret stays off command lines, and a path would no longer be relative to the profile. */
const immovable = /bearer_token\b|\bhttp_headers|query_params|\b(env|set|headers)\b|_(file|path|dir|json)\b/;

/**
 * A profile as `--config` options, since app-server has no `--profile` and the TUI passes on only a part of one. Codex
 * itself parses the values. `undefined` when the profile cannot be said that way.
 */
export function profileOptions(configDirectory: string, name: string): Option[] | undefined {
  const file = path.join(configDirectory, `${name}.config.toml`);
  if (!fs.existsSync(file)) return undefined;
  const text = fs.readFileSync(file, 'utf8');
  const options: Option[] = [];
  let table = '';
  let understood = 0;
  for (const [whole, header, setting, toml = ''] of text.matchAll(statement)) {
    understood += whole.length;
    if (header) table = `${header}.`;
    if (!setting) continue;
    if (immovable.test(`${table}${setting} ${toml.startsWith('{') ? toml : ''}`)) return undefined;
    options.push({ name: '--config', value: `${table}${setting}=${toml}` });
  }
  return understood === text.length ? options : undefined;
}
