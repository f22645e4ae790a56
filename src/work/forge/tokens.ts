import { execFile } from 'node:child_process';
import os from 'node:os';
import { promisify } from 'node:util';
import type { ForgeVariables } from '../../contract/operations/forge';
import { msg } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { WebAddress } from '../../model/forge';
import { findExecutable } from '../../platform/find-executable';

export const defaultHost = 'github.com';

/** `gh` may wait for a keyring to be unlocked. */
const programMs = 10_000;

/** The root of a host's REST API. */
export function apiOf(host: string): string {
  return host === defaultHost || host.endsWith('.ghe.com') ? `https://api.${host}` : `https://${host}/api/v3`;
}

/** The host that people know an API by. */
export function hostOf(api: string): string {
  const { host } = new URL(api);
  const bare = host.replace(/^api\./, '');
  return apiOf(bare) === api ? bare : host;
}

/** The API that the variables name, if any. */
export function configuredApi({ GITHUB_API_URL: url }: ForgeVariables): string | undefined {
  const api = url?.trim().replace(/\/+$/, '');
  if (!api || (WebAddress.safeParse(api).success && URL.canParse(api) && !new URL(api).username))
    return api || undefined;
  throw new DevamError(
    'bad-input',
    msg`GITHUB_API_URL must be a URL such as https://github.example.com/api/v3.`,
  );
}

/** Whether GitHub runs it, and not the customer. */
const isCloud = (api: string) => api === `https://api.${hostOf(api)}`;

/** Each token that the variables hold, with the one API that it is for. */
function tokensIn(variables: ForgeVariables): Map<string, string> {
  const { GH_TOKEN: token, GH_ENTERPRISE_TOKEN: enterprise, GH_HOST: host = defaultHost } = variables;
  const api = configuredApi(variables) ?? apiOf(host.toLowerCase() || defaultHost);
  const pairs: [string, string | undefined][] = [
    [isCloud(api) || variables.GITHUB_API_URL ? api : apiOf(defaultHost), token],
    [api, isCloud(api) ? undefined : enterprise],
  ];
  return new Map(pairs.flatMap(([to, secret]) => (secret?.trim() ? [[to, secret.trim()]] : [])));
}

/** Holds tokens in memory, each for one API. Nothing else decides where a token goes. */
export class Tokens {
  /** From a window's log-in or a terminal's variables, whichever came last. */
  private readonly given = new Map<string, string>();
  /** From the environment of the owner, or of a project's window. */
  private readonly inherited = new Map<string, string>();
  private readonly fromGh = new Map<string, string>();
  /** These are not sent again until the person acts, as GitHub blocks whoever keeps failing. */
  private readonly rejected = new Set<string>();
  private readonly configured = new Set<string | undefined>();

  constructor(private readonly own: Environment) {}

  give(api: string, token: string | undefined): void {
    if (token) this.given.set(api, token);
    else this.given.delete(api);
    this.rejected.delete(token ?? '');
  }

  /**
   * The person has asked for something, in a project with the variables `inherited` and from a terminal with `given`.
   * Each set is read alone, so that a token from one is never sent to an address from the other.
   */
  renew(inherited: ForgeVariables, given: ForgeVariables): void {
    this.rejected.clear();
    this.fromGh.clear();
    this.configured.add(configuredApi(inherited)).add(configuredApi(given));
    for (const [api, token] of tokensIn(inherited)) this.inherited.set(api, token);
    for (const [api, token] of tokensIn(given)) this.given.set(api, token);
  }

  async for(api: string): Promise<string> {
    const isUsable = (token: string | undefined) => token && !this.rejected.has(token);
    const held = [this.given, this.inherited, tokensIn(this.own)]
      .map((source) => source.get(api))
      .find(isUsable);
    const token = held ?? [await this.askGh(api)].find(isUsable);
    if (token) return token;
    const host = hostOf(api);
    const isDefault = host === defaultHost || api !== apiOf(host);
    const variables = isDefault
      ? 'GH_TOKEN'
      : `GH_HOST=${host}, ${isCloud(api) ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN'}`;
    throw new DevamError(
      'log-in',
      msg`Devam has no working log-in for ${host}. If that is GitHub, sign in from VS Code, run \`gh auth login\`, or set ${variables}.`,
    );
  }

  /** Drops a token that its API did not accept. Returns what to tell the person. */
  reject(api: string, token: string): DevamError {
    this.rejected.add(token);
    for (const source of [this.given, this.fromGh]) if (source.get(api) === token) source.delete(api);
    return new DevamError(
      'log-in',
      msg`${hostOf(api)} did not accept the token, which has expired or was revoked. Sign in again from VS Code, run \`gh auth login\`, or set a new GH_TOKEN.`,
    );
  }

  private async askGh(api: string): Promise<string | undefined> {
    const host = hostOf(api);
    // An address from a restored export may name the right host in a wrong way, such as without TLS.
    if (api !== apiOf(host) && api !== configuredApi(this.own) && !this.configured.has(api)) return undefined;
    // With these set, gh answers with them whatever host it is asked about.
    const blanked = { GH_TOKEN: '', GH_ENTERPRISE_TOKEN: '', GITHUB_ENTERPRISE_TOKEN: '' };
    const environment = { ...this.own, ...blanked, ...(host !== defaultHost && { GITHUB_TOKEN: '' }) };
    const token =
      this.fromGh.get(api) ?? (await askProgram('gh', ['auth', 'token', '--hostname', host], environment));
    if (token && !this.rejected.has(token)) this.fromGh.set(api, token);
    return token;
  }
}

/** What a program on the PATH prints. Nothing when it is missing or fails. */
export async function askProgram(
  name: string,
  args: string[],
  env: Environment,
): Promise<string | undefined> {
  const program = await findExecutable(name, env);
  if (!program) return undefined;
  const options = { env, cwd: os.tmpdir(), timeout: programMs, windowsHide: true };
  return promisify(execFile)(program.file, [...program.args, ...args], options).then(
    ({ stdout }) => stdout.trim() || undefined,
    () => undefined,
  );
}
