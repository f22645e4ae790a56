import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'smol-toml';
import { DevamError, messageOf } from '../../model/errors';
import type { AgentStart } from '../adapter';
import { isTable, setting, type Option } from './options';
import type { Params } from './protocol';

/** Where Codex keeps its settings and its conversations. */
export function configDirectory({
  environment,
  directory,
}: Pick<AgentStart, 'environment' | 'directory'>): string {
  const home = (process.platform === 'win32' ? environment.USERPROFILE : environment.HOME) ?? os.homedir();
  return path.resolve(directory, environment.CODEX_HOME || path.join(home, '.codex'));
}

const secret = /bearer_token\b|\bhttp_headers|query_params|\b(env|set|headers)\b/;
const namesFile = /_(file|path|dir|json)$/;

/**
 * A `--profile` as settings, since app-server has no such flag and the TUI passes on only a part of one. What may be a
 * secret stays off command lines: it is returned as `privateConfig`, for the request that opens a conversation.
 */
export function readProfile(
  configDirectory: string,
  name: string,
): { options: Option[]; privateConfig: Params } {
  const options: Option[] = [];
  const privateConfig: Params = {};
  for (const [key, value] of flatten(readToml(path.join(configDirectory, `${name}.config.toml`)))) {
    const isRelative = namesFile.test(key) && typeof value === 'string' && !value.startsWith('~');
    if (secret.test(isTable(value) ? `${key} ${JSON.stringify(value)}` : key)) privateConfig[key] = value;
    else options.push(setting(key, isRelative ? path.resolve(configDirectory, value) : value));
  }
  return { options, privateConfig };
}

function readToml(file: string): Params {
  try {
    return parse(fs.readFileSync(file, 'utf8'));
  } catch (cause) {
    // The parser goes on to quote the lines around a fault, which may hold a secret.
    const [reason = ''] = messageOf(cause).split('\n');
    throw new DevamError('bad-input', `Codex's profile ${file} cannot be read: ${reason}`, { cause });
  }
}

/** Each value under its dotted key. A table stays whole if one of its keys cannot be part of a dotted one. */
function flatten(table: Params, prefix = ''): [string, unknown][] {
  return Object.entries(table).flatMap(([key, value]): [string, unknown][] =>
    isTable(value) && Object.keys(value).every((inner) => /^[\w-]+$/.test(inner))
      ? flatten(value, `${prefix}${key}.`)
      : [[`${prefix}${key}`, value]],
  );
}
