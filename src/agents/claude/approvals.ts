import { isDeepStrictEqual } from 'node:util';
import { msg } from '../../i18n/phrase';
import type { Answer, Ask } from '../../model/approval';
import { DevamError } from '../../model/errors';
import { newId } from '../../platform/ids';
import type { AgentHost } from '../adapter';
import { askOf, decisionOf } from './ask';
import type { HookReply, ToolCall } from './hooks';
import { keysIn } from './keys';
import { isSteady, type Status } from './status';
import type { TranscriptEntry } from './transcript';
import type { WriteReporter } from './write-reporter';

/** How long an answer that was sent is waited on before the status is asked about it, as that lags. */
const takingMs = 300;
/** A key that answered a dialog would have closed it by now. */
const keyMs = 1500;

interface Request {
  id: string;
  call: ToolCall;
  ask: Ask;
  /** The tool call's id, which the request itself lacks. */
  callId: string | undefined;
  reply(reply: HookReply): void;
  /** `shown` once the status has said `waiting`, and `gone` while it says something else again. */
  dialog: 'coming' | 'shown' | 'gone';
  /** The person has pressed a key since, and so may have answered first. */
  contested: boolean;
  /** When the request came, and then when the person's latest run of keys on its dialog began. */
  touchedAt: number;
  sent?: { answer: Answer; at: number };
}

/**
 * Claude Code's open questions. Each is a held hook that races the dialog in the terminal. Claude Code says nothing
 * when the dialog wins and ignores the late reply, so who answered is worked out from what happens next.
 */
export class Approvals {
  private readonly requests = new Set<Request>();
  private readonly calls = new Map<string, ToolCall>();
  /** The approval that stands for a dialog with no request behind it. */
  private terminalOnly: string | undefined;
  private settledAt = 0;
  private keyAt = 0;

  constructor(
    private readonly host: AgentHost,
    private readonly writes: WriteReporter,
  ) {
    host.terminal.onInput((data) => {
      if (!keysIn(data)) return;
      const paused = Date.now() - this.keyAt > keyMs;
      this.keyAt = Date.now();
      for (const request of this.requests) {
        if (!request.contested || (paused && request.dialog !== 'gone')) request.touchedAt = this.keyAt;
        request.contested = true;
      }
    });
  }

  get answerable(): boolean {
    return [...this.requests].some((request) => !request.sent);
  }

  announced(call: ToolCall): void {
    if (call.tool_use_id) this.calls.set(call.tool_use_id, call);
  }

  async ask(call: ToolCall, directory: string, abandoned: AbortSignal): Promise<HookReply> {
    const [id, ask, callId] = [newId(), askOf(call, directory), this.claim(call)];
    let reply: Request['reply'] = () => undefined;
    const replied = new Promise<HookReply>((resolve) => (reply = resolve));
    const request: Request = {
      id,
      call,
      ask,
      callId,
      reply,
      dialog: 'coming',
      contested: false,
      touchedAt: Date.now(),
    };
    this.requests.add(request);
    void this.writes.asking(callId);
    this.host.signal({ type: 'asked', approvalId: id, ask });
    // No and Esc hang up. So does an agent that is interrupted or ends.
    abandoned.addEventListener('abort', () =>
      this.settle(request, request.contested ? 'terminal' : 'nobody'),
    );

    const answer = await replied;
    // A Yes in the terminal is learnt of after the tool has started.
    const since = request.sent && !request.contested ? request.sent.at : request.touchedAt;
    if (!abandoned.aborted) await this.writes.answered(callId, since);
    return answer;
  }

  answer(id: string, answer: Answer): void {
    if (id === this.terminalOnly)
      throw new DevamError('refused', msg`This can only be answered in the terminal.`);
    const request = [...this.requests].find((request) => request.id === id);
    if (request?.sent && isDeepStrictEqual(request.sent.answer, answer)) return;
    if (!request || request.sent || (request.dialog === 'gone' && request.contested)) {
      throw new DevamError('conflict', msg`Claude Code is no longer asking this, so nothing was sent.`);
    }
    request.reply({ decision: decisionOf(answer, request.ask, request.call) });
    request.sent = { answer, at: Date.now() };
    const stillOpen = this.requests.size === 1 && request.dialog === 'shown';
    if (stillOpen && Date.now() - this.keyAt > keyMs) request.contested = false;
  }

  /** A tool has run, so it was allowed. */
  ran(callId: string | undefined): void {
    if (callId) this.calls.delete(callId);
    const request = this.requestFor(callId);
    if (!request) return;
    if (!request.sent || request.sent.answer.decision === 'deny') {
      this.settle(request, 'terminal', request.ask.kind === 'questions' ? undefined : { decision: 'allow' });
    } else if (!request.contested) this.settle(request, 'devam');
  }

  /** The transcript has the last word: a hook's decision is noted there only if it was taken. */
  read(entry: TranscriptEntry): void {
    if (entry.kind !== 'hook-decided' && entry.kind !== 'result') return;
    this.calls.delete(entry.callId);
    const request = this.requestFor(entry.callId);
    if (!request) return;
    const denied = request.sent?.answer.decision === 'deny';
    const taken = entry.kind === 'hook-decided' ? denied === (entry.decision === 'deny') : !request.contested;
    this.settle(request, request.sent && taken ? 'devam' : 'terminal');
  }

  observe(status: Status, inTurn: boolean): void {
    const waiting = status.state === 'waiting';
    for (const request of this.requests) {
      if (waiting) request.dialog = 'shown';
      else if (request.dialog === 'shown') request.dialog = 'gone';
      if (!waiting && isSteady(status)) this.dialogClosed(request, status);
    }
    if (!inTurn && status.state === 'idle' && isSteady(status)) {
      // A request that outlived its turn would hold every later message back.
      for (const request of this.requests) if (!request.sent) this.settle(request, 'nobody');
      this.calls.clear();
    }
    this.observeTerminalOnly(status, inTurn);
  }

  private observeTerminalOnly(status: Status, inTurn: boolean): void {
    const waiting = status.state === 'waiting';
    // A menu that the person opened at rest, such as /config, asks nothing of them.
    const unexplained =
      waiting && inTurn && this.requests.size === 0 && Date.now() - this.settledAt > takingMs;
    if (unexplained && isSteady(status) && !this.terminalOnly) {
      this.terminalOnly = newId();
      const description = `Claude Code is waiting (${status.waitingFor ?? 'dialog open'}). Answer it in the terminal.`;
      this.host.signal({
        type: 'asked',
        approvalId: this.terminalOnly,
        ask: { kind: 'terminal', description },
      });
    } else if (this.terminalOnly && (!waiting || this.requests.size > 0)) {
      this.host.signal({
        type: 'settled',
        approvalId: this.terminalOnly,
        by: waiting ? 'nobody' : 'terminal',
      });
      this.terminalOnly = undefined;
    }
  }

  private dialogClosed(request: Request, status: Status): void {
    if (!request.sent) {
      // The screen alone cannot tell a closed dialog from one that Claude Code holds back while the person types.
      if (request.dialog === 'gone' && status.source === 'file') this.settle(request, 'terminal');
    } else if (Date.now() - request.sent.at > takingMs) {
      if (!request.contested) this.settle(request, 'devam');
      // A subagent's calls are not in the transcript, so that may never tell.
      else if (status.state === 'idle') this.settle(request, 'terminal');
    }
  }

  /** The announced call that a request is for. The person's own hooks may have changed its input in between. */
  private claim({ tool_name, tool_input }: ToolCall): string | undefined {
    const named = [...this.calls].filter(([, call]) => call.tool_name === tool_name);
    const same = named.find(([, call]) => isDeepStrictEqual(call.tool_input, tool_input));
    const callId = (same ?? (named.length === 1 ? named[0] : undefined))?.[0];
    if (callId) this.calls.delete(callId);
    return callId;
  }

  private requestFor(callId: string | undefined): Request | undefined {
    return callId ? [...this.requests].find((request) => request.callId === callId) : undefined;
  }

  private settle(request: Request, by: 'devam' | 'terminal' | 'nobody', answer?: Answer): void {
    if (!this.requests.delete(request)) return;
    this.settledAt = Date.now();
    request.reply(undefined);
    answer = by === 'devam' ? request.sent?.answer : answer;
    this.host.signal({ type: 'settled', approvalId: request.id, by, answer });
  }
}
