import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { askOf } from '../../../src/agents/claude/ask';
import { Hook } from '../../../src/agents/claude/hooks';
import { PromptTracker } from '../../../src/agents/claude/prompts';
import { readStatusFile } from '../../../src/agents/claude/status';
import { entriesOf, Transcript } from '../../../src/agents/claude/transcript';
import { Ask } from '../../../src/model/approval';
import { Usage } from '../../../src/model/turn';
import { scratch, writeFiles } from '../../support/scratch';

const check = (arbitrary, holds) => fc.assert(fc.property(arbitrary, holds), { seed: 1, numRuns: 300 });

/** `sample` as another version might write it: any part of it may be something else. */
function drifted(sample) {
  const parts = (value) => Object.entries(value).map(([key, part]) => [key, drifted(part)]);
  const same = Array.isArray(sample)
    ? fc.tuple(...sample.map(drifted))
    : typeof sample === 'object'
      ? fc.record(Object.fromEntries(parts(sample)))
      : fc.constant(sample);
  return fc.oneof({ arbitrary: same, weight: 6 }, fc.jsonValue({ maxDepth: 2 }));
}

const reply = {
  type: 'assistant',
  message: {
    id: 'm',
    content: [{ type: 'text', text: 'ğ' }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 1, cache_creation_input_tokens: 2, cache_read_input_tokens: 4, output_tokens: 8 },
  },
};

test('a transcript line of any shape gives sound entries or none', () => {
  const user = { type: 'user', message: { content: [{ text: 'Hello' }] } };
  check(fc.oneof(drifted(reply), drifted(user)), (line) => {
    for (const entry of entriesOf(JSON.stringify(line))) {
      expect(entry.text).toBeTypeOf('string');
      Usage.optional().parse(entry.usage);
    }
  });
  check(fc.string(), (line) => void expect(entriesOf(line)).toEqual([]));
});

test("going on after a usage limit is not recorded as the person's prompt", () => {
  const typed = [];
  const prompts = new PromptTracker({ typed: (text) => typed.push(text) });
  for (const [content, kind] of [
    ['Your limit has reset.', 'auto-continuation'],
    ['Thanks', 'human'],
  ]) {
    prompts.announced(content, false);
    for (const row of [
      { type: 'queue-operation', operation: 'enqueue', content },
      { type: 'user', message: { content }, origin: { kind } },
    ]) {
      for (const entry of entriesOf(JSON.stringify(row))) prompts.read(entry);
      prompts.caughtUp();
    }
  }
  expect(typed).toEqual(['Thanks']);
});

test('a permission request of any shape can be shown', () => {
  const questions = [{ question: 'Which?', options: [{ label: 'A', description: 'a' }], multiSelect: true }];
  const inputs = {
    Bash: { command: 'ls', description: 'List' },
    Edit: { file_path: 'a', old_string: 'b', new_string: 'c', replace_all: true },
    ExitPlanMode: { plan: 'Plan' },
    AskUserQuestion: { questions },
  };
  const requests = Object.entries(inputs).map(([tool_name, tool_input]) =>
    drifted({ hook_event_name: 'PermissionRequest', tool_name, tool_input, cwd: '/shop' }),
  );
  check(fc.oneof(...requests), (payload) => {
    const request = Hook.safeParse(payload).data;
    if (request) expect(Ask.safeParse(askOf(request, '/shop')).success).toBe(true);
  });
});

test('an edit shows both sides, and a command says when it leaves the sandbox', () => {
  const edit = { file_path: 'a', old_string: 'b\nc', new_string: '', replace_all: true };
  expect(askOf({ tool_name: 'Edit', tool_input: edit }, '/shop').preview).toBe(
    '@@ every occurrence @@\n-b\n-c',
  );
  const command = { command: 'ls', dangerouslyDisableSandbox: true };
  expect(askOf({ tool_name: 'Bash', tool_input: command }, '/shop').reason).toBe('Outside the sandbox.');
});

test('a status that is not known is never taken for one that is', () => {
  const file = path.join(scratch(), '1.json');
  check(drifted({ pid: 1, sessionId: 'id', status: 'dreaming', statusUpdatedAt: 1 }), (content) => {
    fs.writeFileSync(file, JSON.stringify(content));
    expect(readStatusFile(file)?.status).toBeUndefined();
  });
});

test('a transcript is followed from its end, through half-written lines and a move', () => {
  const [config, line] = [scratch(), Buffer.from(`${JSON.stringify(reply)}\n`)];
  writeFiles(config, { 'projects/shop/id.jsonl': line });
  const transcript = new Transcript(config, 'id');
  const midLetter = line.indexOf('ğ') + 1;
  fs.appendFileSync(path.join(config, 'projects/shop/id.jsonl'), line.subarray(0, midLetter));
  expect(transcript.read()).toEqual([]);

  fs.renameSync(path.join(config, 'projects/shop'), path.join(config, 'projects/worktree'));
  fs.appendFileSync(path.join(config, 'projects/worktree/id.jsonl'), line.subarray(midLetter));
  expect(transcript.read()).toMatchObject([{ text: 'ğ', usage: { input: 7, cached: 4, output: 8 } }]);
});
