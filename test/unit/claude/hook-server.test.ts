import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startHookServer } from '../../../src/agents/claude/hooks';

const prompt = JSON.stringify({ hook_event_name: 'UserPromptSubmit', prompt: 'Private words' });

async function serve() {
  const [heard, logged] = [[], []];
  const log = { info: (line) => logged.push(line), warn: (line) => logged.push(line) };
  const server = await startHookServer(async (hook) => {
    heard.push(hook);
    return { additionalContext: 'News' };
  }, log);
  onTestFinished(() => server.close());
  const authorization = `Bearer ${server.token}`;
  const post = (body, headers = { authorization }) => fetch(server.url, { method: 'POST', body, headers });
  return { url: server.url, authorization, post, heard, logged };
}

test('only a caller with the token is heard', async () => {
  const { post, heard } = await serve();
  for (const headers of [{}, { authorization: 'Bearer wrong' }]) {
    expect((await post(prompt, headers)).status).toBe(401);
  }
  expect(heard).toEqual([]);
  expect(await (await post(prompt)).json()).toEqual({
    hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: 'News' },
  });
});

test('an oversized body is refused, whether or not it says its size', async () => {
  const { url, authorization, heard } = await serve();
  const send = (headers, body) =>
    new Promise((resolve) => {
      const request = http.request(url, { method: 'POST', headers: { authorization, ...headers } });
      request.on('response', (response) => resolve(response.statusCode)).on('error', resolve);
      request.end(body);
    });
  expect(await send({ 'content-length': 2 ** 30 }, '{')).toBe(413);
  await send({ 'transfer-encoding': 'chunked' }, prompt + ' '.repeat(33 * 2 ** 20));
  expect(heard).toEqual([]);
});

test('a payload that makes no sense lets the agent go on, and stays out of the log', async () => {
  const { post, heard, logged } = await serve();
  const bodies = ['Private words', 'null', '{"hook_event_name":"Private"}', prompt.replace('prompt', 'text')];
  for (const body of bodies) expect(await (await post(body)).json()).toEqual({});
  expect([heard, logged.length]).toEqual([[], bodies.length]);
  expect(logged.join()).not.toContain('Private');
});
