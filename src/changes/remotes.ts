import { msg } from '../i18n/phrase';
import { DevamError } from '../model/errors';
import { cut } from '../model/text';
import { git, GitError, gitText, gitTextIfAny, type GitContext } from './git';
import { commitOf } from './locate';

export interface Remote {
  name: string;
  /** As it is written, and as `insteadOf` rewrites it. */
  urls: string[];
  pushUrls: string[];
}

/** A large first push takes minutes. A prompt for a passphrase would wait for ever. */
const networkMs = 5 * 60_000;

/** `all` begins with the one that work is merged into, and `push` is the one that branches go to. In a fork they differ. */
export async function remotesOf(place: GitContext): Promise<{ all: Remote[]; push?: Remote }> {
  const config = (await gitTextIfAny(place, ['config', '--get-regexp', '^remote\\.'])) ?? '';
  const listing = await gitText(place, ['remote', '--verbose']);
  const setting = (key: string) =>
    config
      .split('\n')
      .find((line) => line.startsWith(`remote.${key} `))
      ?.slice(`remote.${key} `.length);
  const rows = [...listing.matchAll(/^(.+?)\t(.+) \((fetch|push)\)/gm)];
  const remotes = [...new Set(rows.map(([, name = '']) => name))].map((name): Remote => {
    const used = (way: string) => rows.find((row) => row[1] === name && row[3] === way)?.[2];
    const [url, pushUrl = url] = [setting(`${name}.url`), setting(`${name}.pushurl`)];
    const present = (urls: (string | undefined)[]) => urls.filter((each) => each !== undefined);
    return { name, urls: present([url, used('fetch')]), pushUrls: present([pushUrl, used('push')]) };
  });
  const named = (names: (string | undefined)[]) =>
    names.flatMap((name) => remotes.filter((remote) => remote.name === name));
  // `gh repo set-default` marks the person's choice.
  const chosen = remotes.filter(({ name }) => setting(`${name}.gh-resolved`) === 'base');
  const all = [...new Set([...chosen, ...named(['upstream', 'github', 'origin']), ...remotes])];
  return { all, push: named([setting('pushdefault'), 'origin'])[0] ?? all[0] };
}

/** What to fetch from, to see what was pushed to a remote. */
export function pushTarget({ name, urls, pushUrls }: Remote): string {
  return pushUrls.at(-1) === urls.at(-1) ? name : (pushUrls.at(-1) ?? name);
}

/** The commit that a branch of a remote is at now, fetched if need be. Nothing when it has no such branch. */
export async function remoteTip(
  place: GitContext,
  remote: string,
  branch: string,
): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const listing = await overNetwork(place, ['ls-remote', '--', remote, ref]);
  const tip = listing
    .split('\n')
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split('\t')[0];
  if (tip && !(await commitOf(place, tip)))
    await overNetwork(place, [
      'fetch',
      '--quiet',
      '--no-tags',
      '--no-write-fetch-head',
      '--no-recurse-submodules',
      '--',
      remote,
      ref,
    ]);
  return tip;
}

/** Pushes one commit to one branch, never by force. The person's `pre-push` hook runs, as Git LFS needs. */
export async function push(place: GitContext, remote: string, commit: string, branch: string): Promise<void> {
  const alone = ['--no-follow-tags', '--recurse-submodules=check'];
  await overNetwork(
    place,
    ['push', '--quiet', ...alone, '--', remote, `${commit}:refs/heads/${branch}`],
    true,
  );
}

/** Whether git was refused for want of a name and password. */
export function lacksCredentials(error: unknown): boolean {
  const stderr = error instanceof DevamError && error.cause instanceof GitError ? error.cause.stderr : '';
  return /could not read (Username|Password)|Authentication failed/.test(stderr);
}

async function overNetwork(place: GitContext, args: [string, ...string[]], hooks = false): Promise<string> {
  const signal = AbortSignal.timeout(networkMs);
  try {
    return (await git({ ...place, signal }, args, { hooks })).toString();
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (signal.aborted) throw new DevamError('offline', msg`git ${args[0]} got no answer in five minutes.`);
    // A remote's URL may hold a password.
    const said = cut(error.stderr.replace(/(?<=:\/\/)[^/\s]*@/g, ''), 4000);
    const isOffline =
      /Could not resolve host|Failed to connect|Connection (refused|timed out)|is unreachable/.test(said);
    throw new DevamError(isOffline ? 'offline' : 'git', msg`git ${args[0]} failed: ${said}`, {
      cause: error,
    });
  }
}
