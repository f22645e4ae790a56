import type { Outcome } from '../../../model/turn';
import { timeOf, type Entry, type Origin, type Reader } from '../../history/history';
import { failureOf } from '../failure';
import { rowOf, type Payload } from './row';

const bulk = /^\{"timestamp":"[^"]*",("ordinal":\d+,)?"type":"(response_item|compacted)"/;

export function codexReader(): Reader {
  /** Older versions mark no turns, so theirs stay `unmarked`. */
  let turn: 'unmarked' | 'started' | 'prompted' | 'over' = 'unmarked';
  let countsRequests = false;
  let lastCount = '';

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
        const opened: Entry = { kind: 'opened', directory: payload.cwd, origin: originOf(payload) };
        return payload.git?.branch ? [opened, { kind: 'branch', branch: payload.git.branch }] : [opened];
      }
      case 'turn_context':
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
    ignores: (opening) => bulk.test(opening),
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
  const paths = Object.entries(changes).flatMap(([path, { move_path }]) =>
    move_path ? [path, move_path] : path,
  );
  return [{ kind: 'touched', paths }];
}
