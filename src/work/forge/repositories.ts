import type { GitContext } from '../../changes/git';
import { remotesOf, type Remote } from '../../changes/remotes';
import type { ForgeVariables } from '../../contract/operations/forge';
import { msg } from '../../i18n/phrase';
import type { Environment } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { Repository } from '../../model/forge';
import { oneLine } from '../../model/text';
import { isLoopback } from '../../model/values';
import { apiOf, askProgram, configuredApi, defaultHost, hostOf } from './tokens';

interface Address {
  host: string;
  owner: string;
  name: string;
}

/** Where a checkout's work goes. */
export interface Hosting {
  host: string;
  /** The repository that issues are in, and that pull requests are opened in. */
  repository: Repository;
  /** The remotes that it is fetched from and that branches are pushed to. */
  base?: Remote;
  push?: Remote;
  /** The account that has the repository behind `push`. In a fork it is not the `repository`'s. */
  pushOwner: string;
}

const ownerAndName = /^(\w[\w.-]*)\/((?!\.+$)[\w.-]+?)(?:\.git)?$/;

/** Finds a checkout's repository from its remotes, or from GH_REPO or GITHUB_REPOSITORY. It asks no server. */
export async function hostingOf(
  place: GitContext & { environment: Environment },
  variables: ForgeVariables,
): Promise<Hosting> {
  const { all, push } = await remotesOf(place);
  const read = (urls: string[] = []) => addressIn(urls, variables, place.environment);
  const addresses = await Promise.all(all.map(({ urls }) => read(urls)));
  const first = addresses.find((each) => each !== undefined);
  const host = variables.GH_HOST?.toLowerCase() || (first?.host ?? defaultHost);
  // Actions sets GITHUB_REPOSITORY for every checkout in a job, so a remote knows better.
  const named = variables.GH_REPO || (first ? undefined : variables.GITHUB_REPOSITORY);
  const address = named ? namedAddress(named, host) : (first ?? localAddress(all[0], variables, host));
  if (!address)
    throw new DevamError(
      'not-found',
      msg`${place.directory} has no remote on GitHub. Add one, or set GH_REPO to the repository's owner/name.`,
    );

  const isIt = (other?: Address) =>
    `${other?.owner}/${other?.name}`.toLowerCase() === `${address.owner}/${address.name}`.toLowerCase();
  const { owner, name } = address;
  return {
    host: address.host,
    repository: { api: configuredApi(variables) ?? apiOf(address.host), owner, name },
    base: all[addresses.findIndex(isIt)] ?? all[0],
    push,
    pushOwner: (await read(push?.pushUrls))?.owner ?? owner,
  };
}

/** An issue as a person names it: `42`, `#42`, `acme/app#42` or its URL. Without `address`, it is the checkout's. */
export function parseIssue(text: string): { number: number; address?: Partial<Address> } {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  const [, path = '', number] = url?.protocol.startsWith('http')
    ? (/^\/([^/]+\/[^/]+)\/(?:issues|pull)\/([1-9]\d{0,9})(?:\/|$)/.exec(url.pathname) ?? [])
    : (/^(?:(\S+)#|#?)([1-9]\d{0,9})$/.exec(text.trim()) ?? []);
  const [, owner, name] = ownerAndName.exec(path) ?? [];
  if (!number || (path && !name))
    throw new DevamError(
      'bad-input',
      msg`"${oneLine(text)}" is not an issue. Give its number, such as 42, or its URL.`,
    );
  return {
    number: Number(number),
    ...(name && { address: { host: url && plainHost(url.host), owner, name } }),
  };
}

/** The repository of an issue. GITHUB_API_URL stands for the checkout's host and its own, and for no other. */
export async function repositoryOfIssue(
  address: Partial<Address> | undefined,
  hosting: () => Promise<Hosting>,
  variables: ForgeVariables,
): Promise<Repository> {
  const { host, owner, name } = address ?? {};
  if (!owner || !name) return (await hosting()).repository;
  if (!host) return { ...(await hosting()).repository, owner, name };
  const api = configuredApi(variables);
  const ownHost = await hosting().then(
    (own) => own.host,
    () => defaultHost,
  );
  return { api: api && (host === ownHost || host === hostOf(api)) ? api : apiOf(host), owner, name };
}

/** A remote may be written as an alias, or be rewritten to a mirror or a folder. The form on a known host wins. */
async function addressIn(
  urls: string[],
  variables: ForgeVariables,
  environment: Environment,
): Promise<Address | undefined> {
  const api = configuredApi(variables);
  const known = [defaultHost, variables.GH_HOST?.toLowerCase(), api && hostOf(api)];
  const addresses = urls.flatMap((url) => parseRemote(url) ?? []);
  const address = addresses.find(({ host }) => known.includes(host)) ?? addresses.at(-1);
  if (!address?.isSsh || known.includes(address.host) || api) return address;
  // `git@work:acme/app` names a host of the person's SSH configuration. With -G, ssh only prints that.
  const config = await askProgram('ssh', ['-G', address.host], environment);
  return { ...address, host: plainHost(/^hostname (\S+)/m.exec(config ?? '')?.[1] ?? address.host) };
}

function parseRemote(remote: string): (Address & { isSsh: boolean }) | undefined {
  // One letter before the colon is a Windows drive.
  const spelled = remote.includes('://') ? remote : remote.replace(/^([^/:\\]{2,}):\/?/, 'ssh://$1/');
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  const [, owner, name] = ownerAndName.exec(url?.pathname.replace(/^\/|\/+$/g, '') ?? '') ?? [];
  if (!url || !/^\w/.test(url.hostname) || !owner || !name) return undefined;
  const isWeb = url.protocol.startsWith('http');
  return {
    host: plainHost(isWeb ? url.host : url.hostname),
    owner,
    name,
    isSsh: url.protocol.includes('ssh'),
  };
}

/** A GitHub on this machine keeps its repositories in folders, such as `/srv/git/acme/app.git`. */
function localAddress(
  remote: Remote | undefined,
  variables: ForgeVariables,
  host: string,
): Address | undefined {
  const api = configuredApi(variables);
  if (!api || !isLoopback(api)) return undefined;
  const [owner, name] =
    remote?.urls
      .at(-1)
      ?.replace(/[\\/]?\.git[\\/]*$/, '')
      .split(/[\\/]+/)
      .slice(-2) ?? [];
  return owner && name ? { host, owner, name } : undefined;
}

/** As `gh` takes it: `owner/name`, `host/owner/name` or a URL. */
function namedAddress(text: string, host: string): Address {
  const parts = text.trim().split('/');
  const address = parseRemote(
    text.includes(':') ? text : `https://${(parts.length === 2 ? [host, ...parts] : parts).join('/')}`,
  );
  if (address) return address;
  throw new DevamError(
    'bad-input',
    msg`GH_REPO or GITHUB_REPOSITORY must be a repository's owner/name, such as acme/app.`,
  );
}

const plainHost = (host: string) => host.toLowerCase().replace(/^(www|ssh)\.(?=github\.com$)/, '');
