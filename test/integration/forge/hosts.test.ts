import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hostingOf, parseIssue, repositoryOfIssue } from '../../../src/work/forge/repositories';
import { Tokens } from '../../../src/work/forge/tokens';
import { repository, scratch } from '../../support/scratch';

const [cloud, enterprise] = ['https://api.github.com', 'https://git.example/api/v3'];

test("a checkout's repository is found from remotes as people write them, with no request", async () => {
  const directory = repository();
  const bin = scratch();
  const ssh = '#!/bin/sh\n[ "$2" = work ] && echo hostname github.com || echo "hostname $2"\n';
  fs.writeFileSync(path.join(bin, 'ssh'), ssh, { mode: 0o755 });
  const place = { directory, environment: { PATH: `${bin}:/usr/bin:/bin`, HOME: bin } };
  const config = path.join(directory, '.git/config');
  const plain = fs.readFileSync(config, 'utf8');
  const hosting = (settings, variables = {}) => {
    fs.writeFileSync(config, plain + settings);
    return hostingOf(place, variables);
  };
  const remote = (url, name = 'origin') => `[remote "${name}"]\nurl = ${url}\n`;

  const cases = [
    [remote('https://github.com/acme/shop.git'), cloud],
    [remote('https://me:secret@www.github.com/acme/shop/'), cloud],
    [remote('git@github.com:acme/shop.git'), cloud],
    [remote('ssh://git@ssh.github.com:443/acme/shop'), cloud],
    [remote('work:acme/shop'), cloud],
    [`${remote('gh:acme/shop')}[url "https://github.com/"]\ninsteadOf = gh:\n`, cloud],
    [
      `${remote('https://github.com/acme/shop')}[url "https://mirror.example/"]\ninsteadOf = https://github.com/\n`,
      cloud,
    ],
    [remote('ssh://git@git.example:2222/acme/shop.git'), enterprise],
    [remote('https://acme.ghe.com/acme/shop'), 'https://api.acme.ghe.com'],
    [remote('git@github.com:acme/shop'), enterprise, { GITHUB_API_URL: `${enterprise}/` }],
    [remote('/srv/git/shop.git'), cloud, { GITHUB_REPOSITORY: 'acme/shop' }],
    [remote('git@github.com:acme/shop'), cloud, { GITHUB_REPOSITORY: 'some/job' }],
    [remote('/srv/acme/shop.git'), 'http://127.0.0.1:9', { GITHUB_API_URL: 'http://127.0.0.1:9' }],
    [remote('C:/git/shop.git'), enterprise, { GH_REPO: 'git.example/acme/shop' }],
  ];
  for (const [settings, api, variables] of cases)
    expect((await hosting(settings, variables)).repository, settings).toEqual({
      api,
      owner: 'acme',
      name: 'shop',
    });

  const [upstream, fork] = ['https://github.com/acme/shop', 'git@github.com:me/shop.git'];
  for (const settings of [
    remote(fork) + remote(upstream, 'upstream'),
    `${remote(upstream)}pushurl = ${fork}\n`,
  ])
    expect(await hosting(settings)).toMatchObject({
      repository: { owner: 'acme' },
      pushOwner: 'me',
      push: { name: 'origin' },
    });
  for (const variables of [{}, { GITHUB_API_URL: enterprise }])
    await expect(hosting(remote('/srv/git/shop.git'), variables)).rejects.toThrow('GH_REPO');

  const variables = { GITHUB_API_URL: enterprise };
  const own = () => hosting(remote('git@git.example:acme/shop'), variables);
  const apiFor = async (issue) => (await repositoryOfIssue(parseIssue(issue).address, own, variables)).api;
  expect(await apiFor('other/app#4')).toBe(enterprise);
  expect(await apiFor('https://github.com/other/app/issues/4')).toBe(cloud);
});

test.each([
  [{ GH_TOKEN: 'a' }, { [cloud]: 'a' }],
  [{ GH_TOKEN: 'a', GITHUB_API_URL: enterprise }, { [enterprise]: 'a' }],
  [
    { GH_TOKEN: 'a', GH_ENTERPRISE_TOKEN: 'b', GH_HOST: 'git.example' },
    { [cloud]: 'a', [enterprise]: 'b' },
  ],
  [{ GH_ENTERPRISE_TOKEN: 'b' }, {}],
])('the tokens in %j go only to %j', async (variables, expected) => {
  const tokens = new Tokens(variables);
  for (const api of [cloud, enterprise, 'http://api.github.com', 'https://api.github.com.example'])
    expect(await tokens.for(api).catch(() => undefined), api).toBe(expected[api]);
});
