import path from 'node:path';
import * as z from 'zod';
import type { Outcome } from '../../../model/turn';
import { timeOf, type Entry, type Origin, type Reader } from '../../history/history';
import { failureOf } from '../failure';
import { maybe, readJson } from '../protocol';
import { rowOf, type Payload } from './row';

const bulk = /^\{"timestamp":"[^"]*",("ordinal":\d+,)?"type":"(response_item|compacted)"/;
const call = /"payload":\{"type":"(function|custom_tool|local_shell)_call"/;
const callOutput = /"payload":\{"type":"\w+_call_output"/;

export function codexReader(): Reader {
  /** Older versions mark no turns, so theirs stay `unmarked`. */
  let turn: 'unmarked' | 'started' | 'prompted' | 'over' = 'unmarked';
  let countsRequests = false;
  let lastCount = '';
  let directory = '';
  /** The files that each unanswered call would patch. */
  const patches = new Map<string, string[]>();

  function prompt(text: string): Entry[] {
    const joins = turn === 'prompted';
    if (turn === 'started') turn = 'prompted';
    return [{ kind: 'prompt', text: text.trim() ? text : '[Image]', joins }];
  }

  function end(outcome: Outcome): Entry[] {
    // A turn that nobody prompted and that said nothing, such as a compaction, is no news of the one before it.
    const silent = turn === 'started' && outcome.answer === undefined;
    if (turn !== 'unmarked') turn = 'over';
    return silent ? [] : [{ kind: 'ended', outcome }];
  }

  const reply = (text: string): Entry[] => [{ kind: 'reply', text, last: turn !== 'prompted' }];

  function entriesOf(payload: Payload): Entry[] {
    switch (payload.type) {
      case 'session_meta': {
        directory = payload.cwd;
        const opened: Entry = { kind: 'opened', directory: payload.cwd, origin: originOf(payload) };
        return payload.git?.branch ? [opened, { kind: 'branch', branch: payload.git.branch }] : [opened];
      }
      case 'turn_context':
        directory = payload.cwd;
        return [{ kind: 'opened', directory: payload.cwd, origin: 'person' }];
      case 'task_started':
        turn = 'started';
        return [];
      case 'UserMessage':
        return prompt(textOf(payload.content));
      case 'user_message':
        return prompt(payload.message);
      case 'AgentMessage':
        return reply(textOf(payload.content));
      case 'agent_message':
        return reply(payload.message);
      case 'FileChange':
        return payload.status === 'completed' ? touched(payload.changes) : [];
      case 'patch_apply_end':
        return payload.success === false ? [] : touched(payload.changes);
      case 'call': {
        const paths = patchedBy(payload, directory);
        if (paths.length > 0) patches.set(payload.call_id, paths);
        return [];
      }
      case 'output': {
        const paths = patches.get(payload.call_id);
        patches.delete(payload.call_id);
        const applied =
          paths && JSON.stringify([payload.output]).includes('Success. Updated the following files');
        return applied ? [{ kind: 'touched', paths }] : [];
      }
      case 'token_usage_record':
        countsRequests = true;
        return [{ kind: 'usage', request: payload.response_id, usage: payload.usage }];
      case 'token_count': {
        // The same count is written again with each change of rate limits, and its running total tells it apart.
        const request = JSON.stringify(payload.info.total_token_usage);
        const repeated = countsRequests || request === lastCount;
        lastCount = request;
        return repeated ? [] : [{ kind: 'usage', request, usage: payload.info.last_token_usage }];
      }
      case 'turn_aborted':
        return end({ state: 'interrupted' });
      case 'task_complete': {
        const { error, last_agent_message: answer } = payload;
        const failure = error && failureOf(error.message, error.codex_error_info);
        return end(failure ? { state: 'failed', failure } : { state: 'completed', answer });
      }
    }
  }

  return {
    ignores: (opening) =>
      bulk.test(opening) && !call.test(opening) && !(patches.size > 0 && callOutput.test(opening)),
    entriesOf(record) {
      const row = rowOf(record);
      const at = timeOf(row?.timestamp);
      return row ? entriesOf(row.payload).map((entry) => ({ ...entry, at })) : [];
    },
  };
}

/** `source` is a word for a way in (`cli`, `exec`), and an object for a thread that Codex began itself. */
function originOf({ source, thread_source = 'user' }: Extract<Payload, { type: 'session_meta' }>): Origin {
  if (thread_source.includes('title')) return 'title-writing';
  const own =
    /"(sub_?agent|internal)":/i.test(JSON.stringify(source ?? '')) ||
    /subagent|memory|guardian/.test(thread_source);
  return own ? 'sub-agent' : 'person';
}

const textOf = (content: { text?: string }[]) => content.map(({ text }) => text).join('');

function touched(changes: Record<string, { move_path?: string }>): Entry[] {
  const paths = Object.entries(changes).flatMap(([file, { move_path }]) =>
    move_path ? [file, move_path] : file,
  );
  return [{ kind: 'touched', paths }];
}

const text = maybe(z.string());
/** The arguments of `apply_patch` and of each shell tool that it can be run through. */
const Arguments = z.object({
  input: text,
  cmd: text,
  command: maybe(z.union([z.string(), z.array(z.string())])),
  workdir: text,
  working_directory: text,
});

/** The files that a call's patch names, if it has one. */
function patchedBy(payload: Extract<Payload, { type: 'call' }>, directory: string): string[] {
  if ('arguments' in payload && !payload.arguments.includes('*** Begin Patch')) return [];
  const given =
    'arguments' in payload ? readJson(payload.arguments) : 'action' in payload ? payload.action : payload;
  const { input, cmd, command, workdir, working_directory } = Arguments.safeParse(given).data ?? {};
  const script = [input, cmd, command].flat().join('\n');
  const [, , folder = ''] = /^cd (['"]?)(.+?)\1 && apply_?patch\b/m.exec(script) ?? [];
  const names = script.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return [...names].map(([, name = '']) =>
    path.resolve(directory, workdir ?? working_directory ?? '', folder, name.trim()),
  );
}
