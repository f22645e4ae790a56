import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { listen } from '../../support/github';
import { hostedOwner } from './hosted';

test('paging, limits, an expired token and a lost connection go as GitHub documents them', async () => {
  const { owner, github } = await hostedOwner({ pageSize: 2, environment: { GH_TOKEN: '' } });
  for (const number of [1, 2, 3]) github.addIssue(number, `Issue \u001b[31m${number}`, '');
  const list = (variables) => owner.call('issue.list', { directory: owner.repo, variables });
  const fails = async (code, requests, variables) => {
    github.requests.length = 0;
    await expect(list(variables)).rejects.toMatchObject({ code });
    expect(github.requests).toHaveLength(requests);
  };

  // A stand-in for gh, which knows one host. It comes first on the PATH, so that no real one is asked.
  const gh = path.join(owner.environment.HOME, 'bin/gh');
  const ghAnswers = (token) =>
    fs.writeFileSync(
      gh,
      `#!/bin/sh\n[ "$*" = 'auth token --hostname ${new URL(github.url).host}' ] && echo ${token}\n`,
      { mode: 0o755 },
    );
  ghAnswers('');
  await fails('log-in', 0);
  // This token is for github.com, and the owner's own address is another.
  await fails('log-in', 0, { GH_TOKEN: github.token });
  await fails('log-in', 1, { ...github.environment, GH_TOKEN: 'expired' });
  ghAnswers(github.token);
  expect((await list()).map(({ title }) => title)).toEqual(['Issue 3', 'Issue 2', 'Issue 1']);

  github.failures.push('drop');
  await fails('offline', 1);
  github.failures.push({ status: 502 });
  await fails('offline', 1);
  github.failures.push({ status: 403, message: 'Resource not accessible by personal access token' });
  await fails('refused', 1);

  const reset = String(Math.ceil(owner.clock.now() / 1000) + 1800);
  const limits = [
    [{ status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset } }, 1800],
    [{ status: 429, headers: { 'retry-after': '300' } }, 300],
    [{ status: 403, message: 'You have exceeded a secondary rate limit.' }, 60],
  ];
  for (const [refusal, seconds] of limits) {
    github.failures.push(refusal);
    await fails('rate-limited', 1);
    owner.clock.advance((seconds - 30) * 1000);
    await fails('rate-limited', 0);
    owner.clock.advance(31_000);
    expect(await list()).toHaveLength(3);
  }

  const reached = [];
  const elsewhere = await listen((request, response) => response.end(String(reached.push(request.url))));
  github.nextPageAt = elsewhere;
  await fails('refused', 1);
  const read = (issue) =>
    owner.call('issue.read', { directory: owner.repo, issue, variables: github.environment });
  await expect(read(`${elsewhere}/acme/shop/issues/1`)).rejects.toMatchObject({ code: 'log-in' });
  expect(reached).toEqual([]);
  expect(await read(`${new URL(github.url).origin}/acme/shop/issues/2#top`)).toMatchObject({
    issue: { number: 2 },
  });
  await expect(read('9')).rejects.toThrow('acme/shop has no issue 9');
  await expect(read('nine')).rejects.toMatchObject({ code: 'bad-input' });
});
