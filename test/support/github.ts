import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { operationOf } from './openapi';
import { git, scratch } from './scratch';

const without = (object, name) => Object.fromEntries(Object.entries(object).filter(([key]) => key !== name));

const site = 'https://github.invalid/acme/shop';

/**
 * GitHub for one repository, acme/shop, on loopback, with a real bare repository as its remote. Requests and answers are
 * held to GitHub's OpenAPI description, and the test fails if one strays. Lists come in pages of `pageSize`.
 */
export async function startGitHub({ pageSize = 100 } = {}) {
  const remote = path.join(scratch(), 'shop.git');
  git(path.dirname(remote), 'init', '--quiet', '--bare', '--initial-branch=main', remote);
  const faults = [];
  let lastId = 100;
  const remark = (login, body, more = {}) => ({
    id: ++lastId,
    html_url: `${site}#${lastId}`,
    user: { login },
    body,
    ...more,
  });

  const github = {
    remote,
    token: 'made-up-token',
    url: '',
    environment: {},
    /** `{method, path, headers, body, status}`, oldest first. */
    requests: [],
    /** Answers that the next requests get instead: `{status, headers, message}`, or `'drop'` to cut the connection. */
    failures: [],
    issues: [],
    pulls: [],
    checks: [],
    statuses: [],
    /** Where pull requests from another account have their branches. */
    fork: undefined,
    /** Replaces this server's address in links to next pages. */
    nextPageAt: undefined,
    /** The next request with this method is carried out, and its connection is then cut. */
    loseNextAnswerTo: undefined,
    /** Handles what is asked of this host outside the API. */
    serveGit: undefined,

    /** Makes this the checkout's `origin`, with `main` pushed. */
    host(checkout) {
      git(checkout, 'remote', 'add', 'origin', remote);
      git(checkout, 'push', '--quiet', '--set-upstream', 'origin', 'main');
    },
    addIssue(number, title, body, comments = []) {
      const thread = comments.map((comment) => remark('passer-by', comment));
      github.issues.unshift({
        ...remark('reporter', body),
        number,
        title,
        html_url: `${site}/issues/${number}`,
        thread,
      });
    },
    /** Comments on a line of the pull request's latest commit, or without `path` under it. */
    comment(number, body, { path: file = undefined, line = undefined, by = 'reviewer', type = 'User' } = {}) {
      const pull = pullNumbered(number);
      const place = file && { path: file, line, side: 'RIGHT', commit_id: headOf(pull) };
      const comment = remark(by, body, { ...place, user: { login: by, type } });
      (file ? pull.lineComments : pull.thread).push(comment);
      return comment;
    },
    review: (number, state, body) =>
      void pullNumbered(number).reviews.push(remark('reviewer', body, { state })),
    /** Reports a check of the pull request's latest commit, in place of an earlier one of that name. */
    check(number, name, conclusion, { log = undefined, annotations = [] } = {}) {
      const head_sha = headOf(pullNumbered(number));
      github.checks = github.checks.filter((check) => check.name !== name || check.head_sha !== head_sha);
      github.checks.push({ id: ++lastId, name, head_sha, conclusion, log, annotations });
    },
    merge(number) {
      const pull = pullNumbered(number);
      git(remote, 'update-ref', `refs/heads/${pull.base}`, headOf(pull));
      Object.assign(pull, { state: 'closed', merged: true });
    },
  };

  const pullNumbered = (number) => github.pulls.find((pull) => pull.number === Number(number));
  const issueNumbered = (number) => github.issues.find((issue) => issue.number === Number(number));
  function headOf({ head }) {
    const [branch, account] = head.split(':').reverse();
    return git(account ? github.fork : remote, 'rev-parse', `refs/heads/${branch}`);
  }
  const issueOf = (issue) => issue && without(issue, 'thread');
  function pullOf(pull) {
    if (!pull) return undefined;
    const { number, title, body, state, merged, base } = pull;
    const closed_at = state === 'closed' ? '2026-01-02T00:00:00Z' : null;
    const branches = { head: { sha: headOf(pull), ref: pull.head.split(':').at(-1) }, base: { ref: base } };
    return {
      number,
      title,
      body,
      state,
      closed_at,
      merged_at: merged ? closed_at : null,
      html_url: `${site}/pull/${number}`,
      ...branches,
    };
  }
  const wholePullOf = (pull) => pull && { ...pullOf(pull), merged: pull.merged };
  const checkNumbered = (id) => github.checks.find((check) => check.id === Number(id));

  const routes = {
    'GET ': () => ({ default_branch: 'main' }),
    'GET /issues': () => [
      ...github.pulls.map(({ number, title }) => ({ number, title, pull_request: {} })),
      ...github.issues.map(issueOf),
    ],
    'GET /issues/{issue_number}': ({ issue_number }) => issueOf(issueNumbered(issue_number)),
    'GET /issues/{issue_number}/comments': ({ issue_number }) =>
      (issueNumbered(issue_number) ?? pullNumbered(issue_number))?.thread,
    'GET /pulls': ({ head, state }) =>
      github.pulls
        .filter((pull) => pull.state === state && [pull.head, `acme:${pull.head}`].includes(head))
        .map(pullOf),
    'POST /pulls'(_, body) {
      const lists = { thread: [], lineComments: [], reviews: [] };
      github.pulls.push({ ...body, ...lists, number: github.pulls.length + 7, state: 'open', merged: false });
      return wholePullOf(github.pulls.at(-1));
    },
    'GET /pulls/{pull_number}': ({ pull_number }) => wholePullOf(pullNumbered(pull_number)),
    'PATCH /pulls/{pull_number}': ({ pull_number }, body) =>
      wholePullOf(Object.assign(pullNumbered(pull_number), body)),
    'GET /pulls/{pull_number}/comments': ({ pull_number }) => pullNumbered(pull_number).lineComments,
    'GET /pulls/{pull_number}/reviews': ({ pull_number }) => pullNumbered(pull_number).reviews,
    'GET /commits/{ref}/check-runs'({ ref }) {
      const check_runs = github.checks
        .filter(({ head_sha }) => head_sha === ref)
        .map(({ annotations, ...check }) => ({
          ...without(check, 'log'),
          status: check.conclusion ? 'completed' : 'in_progress',
          app: { slug: 'github-actions' },
          output: { annotations_count: annotations.length },
        }));
      return { total_count: check_runs.length, check_runs };
    },
    'GET /commits/{ref}/status': () => ({ total_count: github.statuses.length, statuses: github.statuses }),
    'GET /check-runs/{check_run_id}/annotations': ({ check_run_id }) =>
      checkNumbered(check_run_id).annotations,
    'GET /actions/jobs/{job_id}/logs': ({ job_id }) => checkNumbered(job_id).log,
  };

  function answer({ method, headers }, url, body) {
    const failure = github.failures.shift();
    if (failure)
      return failure === 'drop' ? failure : { ...failure, body: { message: failure.message ?? 'No.' } };
    if (headers.authorization !== `Bearer ${github.token}`)
      return { status: 401, body: { message: 'Bad credentials' } };
    for (const [key, handle] of Object.entries(routes)) {
      const route = key.replace(' ', ' /repos/{owner}/{repo}');
      const found = new RegExp(`^${route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(
        `${method} ${url.pathname.replace('/api/v3', '')}`,
      );
      if (!found) continue;
      const values = { ...found.groups, ...Object.fromEntries(url.searchParams) };
      const operation = operationOf(route);
      operation.checkRequest(values, body);
      const value = `${values.owner}/${values.repo}` === 'acme/shop' ? handle(values, body) : undefined;
      if (value === undefined) return { status: 404, body: { message: 'Not Found' } };
      if (key.endsWith('/logs'))
        return { status: 302, headers: { location: `${storageUrl}/${values.job_id}` } };

      const status = method === 'POST' ? 201 : 200;
      const { items, link } = Array.isArray(value) ? pageOf(value, url) : { items: value, link: undefined };
      const whole = operation.reply(status, items);
      const etag = `"${createHash('sha1').update(JSON.stringify(whole)).digest('hex')}"`;
      const reply = { status, headers: { etag, ...(link && { link }) } };
      return headers['if-none-match'] === etag ? { ...reply, status: 304 } : { ...reply, body: whole };
    }
    throw new Error(`No route for ${method} ${url.pathname}.`);
  }

  function pageOf(list, url) {
    const page = Number(url.searchParams.get('page') ?? 1);
    const next = new URL(url.pathname + url.search, github.nextPageAt ?? github.url);
    next.searchParams.set('page', String(page + 1));
    const link = list.length > page * pageSize ? `<${next.href}>; rel="next"` : undefined;
    return { items: list.slice((page - 1) * pageSize, page * pageSize), link };
  }

  // Logs are on another host, as at GitHub, and it must never see the token.
  const storageUrl = await listen((request, response) => {
    if (request.headers.authorization) faults.push('The token went to the storage of logs.');
    response.setHeader('content-type', 'text/plain').end(checkNumbered(request.url.slice(1)).log);
  });
  const origin = await listen(async (request, response) => {
    if (!request.url.startsWith('/api/')) return github.serveGit(request, response);
    const [url, sent] = [new URL(request.url, github.url), await text(request)];
    const body = sent ? JSON.parse(sent) : undefined;
    try {
      const reply = answer(request, url, body);
      const { method, headers } = request;
      github.requests.push({
        method,
        path: url.pathname.replace(/.*\/shop/, ''),
        headers,
        body,
        status: reply.status,
      });
      const isLost = method === github.loseNextAnswerTo;
      if (isLost) github.loseNextAnswerTo = undefined;
      if (reply === 'drop' || isLost) return void response.destroy();
      response.writeHead(reply.status, {
        ...(reply.body && { 'content-type': 'application/json' }),
        ...reply.headers,
      });
      response.end(reply.body && JSON.stringify(reply.body));
    } catch (error) {
      faults.push(error.message);
      response.writeHead(500).end();
    }
  });
  github.url = `${origin}/api/v3`;
  github.environment = { GITHUB_API_URL: github.url, GH_REPO: 'acme/shop', GH_TOKEN: github.token };
  onTestFinished(() => expect(faults).toEqual([]));
  return github;
}

/** Serves on loopback until the test ends. Resolves to the server's origin. */
export async function listen(handle) {
  const server = http.createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
