import type { Devam, InputOf, OperationName, OutputOf } from '../../src/contract/devam';
import type { OwnerEvent } from '../../src/contract/events';
import {
  heartbeatMs,
  languageHeader,
  terminalProtocol,
  timeZoneHeader,
  tokenHeader,
  type DeviceState,
} from '../../src/contract/web-protocol';
import type { PageStorage } from './page-storage';
import { readEvents, request, RequestError, unreachable } from './request';

export type ConnectionState =
  | { kind: 'connecting' | 'online' }
  | { kind: 'unreachable'; since: number; refusal?: string }
  | { kind: 'unpaired'; lost?: 'revoked' | 'expired' };

/** Pauses before reconnecting. The first is short enough to hide a change of owner, and the last one repeats. */
const retryMs = [300, 1000, 2000, 5000];
/** The stream's first event is sent at once, so silence this long means that the laptop is asleep behind a live tunnel. */
const openingMs = 8000;
/** Longer than an agent takes to start. Giving up is safe, since a request that is made again is done once. */
const callMs = 60_000;
/** How often everything is read again while calls fail and the stream stays up. */
const recheckMs = 2000;

const superseded = Symbol();

/** The page's connection to Devam. It streams only while the page is shown, and catches up each time that it opens. */
export class Connection implements Devam {
  state: ConnectionState = { kind: 'connecting' };

  private readonly listeners = new Set<(event: OwnerEvent) => void>();
  private readonly watchers = new Set<(state: ConnectionState) => void>();
  private readonly calls = new Set<AbortController>();
  private stream: AbortController | undefined;
  /** A browser opens six connections to a host, so a wait for a conversation that was left must not keep one. */
  private longPoll: AbortController | undefined;
  private timer: number | undefined;
  private failures = 0;
  /** Set from a call that got no answer until one does. A live stream alone does not make the page current. */
  private recheck: number | undefined;
  private streaming = false;

  constructor(private readonly storage: PageStorage) {
    document.addEventListener('visibilitychange', this.reconnect);
    addEventListener('online', this.reconnect);
    addEventListener('offline', this.reconnect);
    this.reconnect();
  }

  async call<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
    return (await this.post<{ answer: OutputOf<Name> }>(`call/${name}`, input)).answer;
  }

  onEvent(listener: (event: OwnerEvent) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  onState(watcher: (state: ConnectionState) => void): () => void {
    this.watchers.add(watcher);
    return () => void this.watchers.delete(watcher);
  }

  async pair(code: string, name: string): Promise<void> {
    const { token } = await this.post<{ token: string }>('pair', { code, name });
    this.storage.token = token;
    this.setState({ kind: 'connecting' });
    this.reconnect();
  }

  /** What the desk has granted this device, and whether it gets notifications. */
  async device(): Promise<DeviceState> {
    return (await request('device', { headers: this.headers() })).json() as Promise<DeviceState>;
  }

  /** Without a subscription, notifications stop. */
  async setPush(subscription: PushSubscriptionJSON | undefined): Promise<void> {
    await this.post('push', { subscription });
  }

  /** A browser sends no headers with a WebSocket, so the token goes as a subprotocol. */
  openTerminal(task: number, run: number | undefined): WebSocket {
    const url = new URL(`api/terminal?task=${task}${run ? `&run=${run}` : ''}`, location.href);
    return new WebSocket(url.href.replace(/^http/, 'ws'), [terminalProtocol, this.storage.token ?? '']);
  }

  async unpair(): Promise<void> {
    await this.post('unpair', {});
    this.forget();
  }

  readonly reconnect = (): void => {
    clearTimeout(this.timer);
    this.stream?.abort();
    // After a sleep it may never be answered.
    this.longPoll?.abort(superseded);
    this.stream = undefined;
    this.streaming = false;
    if (this.storage.token === null) {
      if (this.state.kind !== 'unpaired') this.setState({ kind: 'unpaired' });
    } else if (document.hidden) {
      if (this.state.kind === 'online') this.setState({ kind: 'connecting' });
    } else {
      void this.listen((this.stream = new AbortController()));
    }
  };

  private async listen(stream: AbortController): Promise<void> {
    const allowSilence = (ms: number) => {
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => stream.abort(), ms);
    };
    let failure: unknown;
    try {
      allowSilence(openingMs);
      const response = await request('events', { headers: this.headers(), signal: stream.signal });
      for await (const events of readEvents(response)) {
        if (this.stream !== stream) return;
        allowSilence(2.5 * heartbeatMs);
        this.failures = 0;
        this.streaming = true;
        this.checkOnline();
        for (const event of events) this.emit(event);
      }
    } catch (error) {
      failure = error;
    }
    if (this.stream === stream) this.lose(failure instanceof RequestError ? failure : unreachable());
  }

  private lose({ kind, message }: RequestError): void {
    clearTimeout(this.timer);
    this.streaming = false;
    if (kind === 'revoked' || kind === 'expired') return this.forget(kind);
    // Proxies end long streams as a matter of course, so the first loss is not shown as an outage.
    if (this.failures === 0) {
      if (this.state.kind === 'online') this.setState({ kind: 'connecting' });
    } else {
      for (const call of this.calls) call.abort();
      this.becomeUnreachable(kind === 'refused' ? message : undefined);
    }
    this.timer = window.setTimeout(this.reconnect, retryMs[this.failures++] ?? retryMs.at(-1));
  }

  private async post<Answer>(path: string, body: object): Promise<Answer> {
    const call = new AbortController();
    // What has an id may run a check or a worktree's set-up. While the stream stays unbroken, so does its connection.
    const { stream } = this;
    const mayGoOn = () => 'id' in body && this.streaming && this.stream === stream;
    // A check takes as long as the project's tests do.
    const timer = setInterval(() => path === 'call/check.run' || mayGoOn() || call.abort(), callMs);
    this.calls.add(call);
    if (path === 'call/conversation.next') {
      this.longPoll?.abort(superseded);
      this.longPoll = call;
    }
    try {
      const headers = { ...this.headers(), 'content-type': 'application/json' };
      const response = await request(path, {
        method: 'POST',
        headers,
        body: JSON.stringify(body),
        signal: call.signal,
      });
      const answer = (await response.json().catch(() => Promise.reject(unreachable()))) as Answer;
      this.noteCall(undefined);
      return answer;
    } catch (error) {
      if (error instanceof RequestError && call.signal.reason !== superseded) this.noteCall(error.kind);
      throw error;
    } finally {
      clearInterval(timer);
      this.calls.delete(call);
    }
  }

  private noteCall(failure: RequestError['kind'] | undefined): void {
    if (this.state.kind === 'unpaired') return;
    if (failure === 'revoked' || failure === 'expired') return this.forget(failure);
    if (failure === 'unreachable') {
      // While the stream is down, its own attempts say how things stand and end in a fresh reading.
      if (!this.streaming) return;
      this.recheck ??= window.setInterval(() => {
        if (this.streaming && this.calls.size === 0) this.emit({ type: 'changed' });
      }, recheckMs);
      return this.becomeUnreachable();
    }
    clearInterval(this.recheck);
    this.recheck = undefined;
    this.checkOnline();
  }

  private checkOnline(): void {
    if (this.streaming && this.recheck === undefined && this.state.kind !== 'online')
      this.setState({ kind: 'online' });
  }

  private becomeUnreachable(refusal?: string): void {
    const since = this.state.kind === 'unreachable' ? this.state.since : Date.now();
    this.setState({ kind: 'unreachable', since, refusal });
  }

  private forget(lost?: 'revoked' | 'expired'): void {
    clearInterval(this.recheck);
    this.recheck = undefined;
    this.storage.clear();
    this.setState({ kind: 'unpaired', lost });
    this.reconnect();
  }

  private emit(event: OwnerEvent): void {
    for (const listener of [...this.listeners]) listener(event);
  }

  private headers(): Record<string, string> {
    return {
      [tokenHeader]: this.storage.token ?? '',
      [timeZoneHeader]: Intl.DateTimeFormat().resolvedOptions().timeZone,
      [languageHeader]: document.documentElement.lang,
    };
  }

  private setState(state: ConnectionState): void {
    this.state = state;
    for (const watcher of this.watchers) watcher(state);
  }
}
