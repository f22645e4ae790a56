import { createHash } from 'node:crypto';
import { limits } from '../../model/limits';
import type { AgentReport } from '../../model/memory';
import { cut } from '../../model/text';
import type { Outcome, Usage } from '../../model/turn';
import type { Entry, History, Origin, Transcript } from './history';
import { JsonLinesFile } from './json-lines-file';

export interface PastTurn {
  /** The same however often the transcript is read, and in a fork that has copied the turn. */
  key: string;
  prompts: { text: string; at: number }[];
  startedAt: number;
  endedAt: number;
  /** Absent while the transcript shows no end. */
  state?: Outcome['state'];
  answer?: string;
  failure?: Outcome['failure'];
  branch?: string;
  requests: Map<string, Usage>;
  touched: Set<string>;
}

/** How the prompt begins when a tool has an agent name another conversation. */
const asksForTitle =
  /^(please )?(generate|write|create) an? [^.\n]{0,40}\btitle\b[^.\n]{0,40} (for|of) (the following|this) (\w+ )?(conversation|session|chat|thread)\b/i;

/** A conversation as far as its transcript has been read. */
export class PastSession {
  readonly records: JsonLinesFile;
  readonly turns: PastTurn[] = [];
  /** The latest of each kind, with the turn that it came in. */
  readonly reports = new Map<AgentReport['kind'], { report: AgentReport; at: number; turn?: PastTurn }>();
  directory: string | undefined;
  origin: Origin = 'person';
  title: { title: string; by: 'agent' | 'person' } | undefined;
  /** Whether it holds any title, its own or another conversation's. */
  hasTitles = false;
  private readonly keys = new Set<string>();
  private branch: string | undefined;

  /** `time` stands in until a record has one. */
  constructor(
    history: History,
    { file }: Transcript,
    private time: number,
  ) {
    const { entriesOf, ignores } = history.reader();
    const take = (record: unknown) => {
      for (const entry of entriesOf(record)) this.hear(entry);
    };
    this.records = new JsonLinesFile(file, take, ignores);
  }

  private hear(entry: Entry): void {
    this.time = entry.at ?? this.time;
    const turn = this.turns.at(-1);
    switch (entry.kind) {
      case 'opened':
        if (this.directory === undefined) ({ directory: this.directory, origin: this.origin } = entry);
        return;
      case 'branch':
        this.branch = entry.branch;
        return;
      case 'other-title':
        this.hasTitles = true;
        return;
      case 'title':
        this.hasTitles = true;
        if (entry.by === 'person' || this.title?.by !== 'person') this.title = entry;
        return;
      case 'report':
        this.reports.set(entry.report.kind, { report: entry.report, at: this.time, turn });
        return;
      case 'prompt': {
        const prompt = { text: cut(entry.text, limits.messageBytes), at: this.time };
        (entry.joins && turn ? turn : this.begin(entry)).prompts.push(prompt);
        return;
      }
      default:
        if (turn) this.advance(turn, entry);
    }
  }

  private begin({ text, at = 0 }: Entry & { kind: 'prompt' }): PastTurn {
    if (this.turns.length === 0 && this.origin === 'person' && asksForTitle.test(text))
      this.origin = 'title-writing';
    let key = digest(`${at} ${text.slice(0, 1000)}`);
    while (this.keys.has(key)) key = digest(key);
    this.keys.add(key);
    const { time, branch } = this;
    const turn = { key, prompts: [], startedAt: time, endedAt: time, branch };
    const begun: PastTurn = { ...turn, requests: new Map(), touched: new Set() };
    this.turns.push(begun);
    return begun;
  }

  private advance(turn: PastTurn, entry: Entry & { kind: 'reply' | 'usage' | 'touched' | 'ended' }): void {
    turn.endedAt = Math.max(turn.endedAt, this.time);
    turn.branch = this.branch;
    if (entry.kind === 'usage') turn.requests.set(entry.request, entry.usage);
    else if (entry.kind === 'touched') for (const path of entry.paths) turn.touched.add(path);
    else {
      const { state, answer, failure }: Partial<Outcome> =
        entry.kind === 'ended'
          ? entry.outcome
          : { state: entry.last ? 'completed' : undefined, answer: entry.text };
      turn.state = state;
      turn.failure = failure;
      if (answer) turn.answer = cut(answer, limits.answerLength);
    }
  }
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
