import * as z from 'zod';
import { isTable } from './options';
import { maybe, type Params } from './protocol';

const Access = z.record(z.string(), z.unknown());
const Profile = z.object({ extends: maybe(z.string()), filesystem: maybe(Access) });
const ConfigRead = z.object({
  config: z.object({
    default_permissions: maybe(z.string()),
    permissions: maybe(z.record(z.string(), Profile)),
  }),
});

const workspace = ':workspace_roots';

export type Profiles = NonNullable<ReturnType<typeof profilesWithin>>;

/**
 * Codex's built-in permission profiles can read every file. These two are like them, but read only what the person's own
 * profile can. `undefined` if that is a built-in one. `configured` is the server's reply to `config/read`, and `more` the
 * thread's own settings, by their dotted keys.
 */
export function profilesWithin(configured: unknown, more: Params) {
  const { default_permissions: own, permissions = {} } = ConfigRead.parse(configured).config;
  const chain: string[] = [];
  let base = own;
  for (; base && !base.startsWith(':') && !chain.includes(base); base = permissions[base]?.extends)
    chain.unshift(base);
  if (chain.length === 0) return undefined;

  const tables = chain.flatMap((name) => [
    permissions[name]?.filesystem,
    more[`permissions.${name}.filesystem`],
  ]);
  const readable: Params = {};
  for (const [place, access] of tables.flatMap((table) =>
    Object.entries(Access.safeParse(table).data ?? {}),
  )) {
    if (access === null) continue;
    const inner = Access.safeParse(
      place === workspace && typeof access === 'string' ? { '.': access } : access,
    ).data;
    const entries =
      inner && Object.entries(inner).map(([name, each]) => [name, withoutWriting(each)] as const);
    readable[place] = entries
      ? { ...Access.safeParse(readable[place]).data, ...Object.fromEntries(entries) }
      : withoutWriting(access);
  }
  const writable = {
    ...readable,
    [workspace]: { ...Access.safeParse(readable[workspace]).data, '.': 'write' },
  };
  // A profile that extends none reads only what it lists.
  return {
    readOnly: { ...(base && { extends: ':read-only' }), filesystem: readable },
    workspace: { ...(base && { extends: ':workspace' }), filesystem: writable },
  };
}

/** Each of Codex's built-in profiles that a mode uses, and the one that stands in for it. */
const standIns: Record<string, string> = { ':read-only': 'devam-read-only', ':workspace': 'devam-workspace' };

/** A thread's settings that define the stand-ins. */
export function standInConfig(within: Profiles | undefined): Params {
  if (!within) return {};
  return { 'permissions.devam-read-only': within.readOnly, 'permissions.devam-workspace': within.workspace };
}

/** The profile to use for a built-in one, in a thread that was opened with `config`. */
export function profileFor(builtIn: string, config: unknown): string {
  const standIn = standIns[builtIn];
  return standIn && isTable(config) && `permissions.${standIn}` in config ? standIn : builtIn;
}

const withoutWriting = (access: unknown) => (access === 'write' ? 'read' : access);
