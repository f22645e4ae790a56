import fs from 'node:fs';
import path from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { CommandStart } from '../agents/evidence';
import { addedPlace, prefixed } from '../changes/added-directories';
import { Attributor, type TurnEvidence } from '../changes/attribution';
import { clockLagMs } from '../changes/checkpoint';
import type { Checkpoints } from '../changes/checkpoints';
import { ClaimLog, pathWordsIn, realNames, removeSpentClaims, type Author } from '../changes/claims';
import { leftOut } from '../changes/left-out';
import { Timeline } from '../changes/timeline';
import { msg } from '../i18n/phrase';
import { messageOf } from '../model/errors';
import type { GitPosition, TurnChanges } from '../model/file-change';
import { withTimeout } from '../platform/clock';
import type { Log } from '../platform/log';

/** The longest an agent is held for a checkpoint. The first one of 50,000 files takes about four seconds. */
const checkpointMs = 10_000;
/** Comparing delays only later events, not the agent. */
const compareMs = 30_000;
/** Others' writes are read once they have paused this long, so that git is not caught half-way through a pull. */
const pauseMs = 150;
/** A checkpoint that no call asked for waits this many times as long as the last one took. */
const restFactor = 5;

interface Result {
  changes: TurnChanges;
  position?: GitPosition;
}

/** A directory that the agent has worked in during the turn. */
interface Worktree {
  checkpoints: Checkpoints;
  /** The reason, if it could not be read. */
  timeline: Promise<Timeline | string>;
}

interface TrackerOptions {
  id: string;
  /** Of the run's own directory. */
  home: Checkpoints;
  /** What the names of the files that recover the turn begin with. */
  file: string;
  log: Log;
}

/** Gathers one turn's evidence, and works out from it what the agent changed. None of its promises rejects. */
export class TurnTracker {
  /** Resolves once the opening checkpoints are on disk. They are needed only if the keeper dies. */
  saved: Promise<unknown> = Promise.resolve();
  private readonly claims: ClaimLog;
  private readonly running = new Map<string, { hasLine: boolean }>();
  /** The last is where the agent is now. */
  private worktrees: Worktree[] = [];
  /** The task's further directories, which are followed wherever the agent is. */
  private added: Worktree[] = [];
  private reporting = false;
  private finished = false;
  private pause: NodeJS.Timeout | undefined;
  private lastCheckpointMs = 0;

  constructor(private readonly options: TrackerOptions) {
    this.claims = new ClaimLog(options.home.context.contents, options.id);
  }

  /** Resolves once the first checkpoint is taken, with where the repository stood. */
  async open(checkpoints: Checkpoints, author: Author, reporting: boolean): Promise<GitPosition | undefined> {
    const inUseWhile = `${this.options.file}.open`;
    this.attempt(() => fs.writeFileSync(inUseWhile, '', { mode: 0o600 }));
    const { context, added } = this.options.home;
    const { directory } = checkpoints;
    this.claim({ type: 'opened', at: Date.now(), directory, addDirs: context.addDirs, author, inUseWhile });
    this.reports(reporting);
    const timeline = await this.moveTo(checkpoints);
    this.added = added.map((each, at) => ({ checkpoints: each, timeline: this.begin(each, `.added${at}`) }));
    await timelinesOf(this.added);
    return typeof timeline === 'string' ? undefined : timeline.opening.position;
  }

  moveTo(checkpoints: Checkpoints): Promise<Timeline | string> {
    const known = this.worktrees.find((worktree) => worktree.checkpoints === checkpoints);
    const suffix = this.worktrees.length > 0 ? `.${this.worktrees.length}` : '';
    const worktree = known ?? { checkpoints, timeline: this.begin(checkpoints, suffix) };
    this.worktrees = [...this.worktrees.filter((other) => other !== worktree), worktree];
    return worktree.timeline;
  }

  reports(everything: boolean): void {
    this.reporting = everything;
    this.claim({ type: 'reports', at: Date.now(), everything });
  }

  willEdit(): Promise<void> {
    return this.checkpoint('if-dirty');
  }

  edited(paths: string[]): Promise<void> {
    this.attempt(() => this.claims.add({ type: 'edited', at: Date.now(), files: paths.flatMap(realNames) }));
    return this.checkpoint('always');
  }

  /** `cwd` is where the agent was last heard to be, which may be in another repository. */
  async commandBegan(id: string, { line, since }: CommandStart, cwd: string | undefined): Promise<void> {
    const directory = this.worktrees.at(-1)?.checkpoints.directory;
    if (this.running.has(id) || directory === undefined) return;
    const command = { hasLine: line !== undefined };
    const calledAt = Date.now();
    this.running.set(id, command);
    const words = line === undefined ? [] : [...pathWordsIn(line), ...(cwd ? [cwd] : [])];
    const claim = (at: number) => this.claim({ type: 'began', at, id, directory, words });
    if (since === undefined) await this.checkpoint('if-dirty');
    // If it ended during the checkpoint, the agent did not wait for this call.
    const isOver = this.running.get(id) !== command || this.finished;
    claim(since ?? (isOver ? calledAt : Date.now()));
    if (isOver) this.claim({ type: 'ended', at: Date.now(), id });
  }

  async commandEnded(id: string): Promise<void> {
    const command = this.running.get(id);
    if (!command) return;
    this.running.delete(id);
    this.claim({ type: 'ended', at: Date.now(), id });
    // The wait keeps a write that follows from being dated within the command.
    await Promise.all([this.checkpoint(command.hasLine ? 'always' : 'if-dirty'), sleep(clockLagMs)]);
  }

  /** Takes the last checkpoints. Resolves to why the agent's directory could not be read, if it could not. */
  async close(): Promise<string | undefined> {
    this.finished = true;
    clearTimeout(this.pause);
    const failure = await this.checkpointAll();
    this.claim({ type: 'closed', at: Date.now() });
    for (const timeline of await timelinesOf([...this.added, ...this.worktrees])) timeline.close();
    return failure;
  }

  async checkpointAll(): Promise<string | undefined> {
    const failures = await Promise.all([...this.added, ...this.worktrees].map((each) => this.advance(each)));
    return failures.at(-1);
  }

  /** The agent's changes up to the latest checkpoints, unless reading those ended in `failure`. */
  async result(failure: string | undefined, more: Pick<TurnEvidence, 'active' | 'lost'>): Promise<Result> {
    const missing = (because: string) => ({ changes: { missing: because } });
    if (failure !== undefined) return missing(failure);
    try {
      const result = await withTimeout(compareMs, this.credit({ ...this.claims.read(), ...more }));
      return result ?? missing(String(msg`Comparing the files took too long.`));
    } catch (error) {
      return missing(messageOf(error));
    }
  }

  /** Call it once the turn's end is spooled. */
  async discard(): Promise<void> {
    await this.saved;
    this.attempt(() => {
      for (const file of this.savedFiles()) fs.rmSync(file, { force: true });
      removeSpentClaims(this.options.home.context.contents);
    });
  }

  /** The result of a turn whose keeper died, from the evidence that it had gathered. */
  async recover(): Promise<Result> {
    const { file: first, home } = this.options;
    if (this.claims.isEmpty)
      this.claim({ type: 'opened', at: 0, directory: home.directory, author: 'agent', inUseWhile: first });
    let failure = 'No checkpoint of its start was left.';
    for (const file of this.savedFiles().filter((file) =>
      /^(\.(added)?\d+)?$/.test(file.slice(first.length)),
    )) {
      try {
        const timeline = await Timeline.recover(home, file);
        const list = file.startsWith(`${first}.added`) ? this.added : this.worktrees;
        list.push({ checkpoints: timeline.checkpoints, timeline: Promise.resolve(timeline) });
      } catch (error) {
        failure = messageOf(error);
      }
    }
    const lost = this.worktrees.length > 0 ? undefined : `The session was lost during the turn. ${failure}`;
    return this.result(lost, { lost: true });
  }

  private async credit(evidence: TurnEvidence): Promise<Result> {
    const attributor = new Attributor(evidence);
    const [timelines, added] = [await timelinesOf(this.worktrees), await timelinesOf(this.added)];
    const parts = [];
    for (const timeline of timelines) {
      const { checkpoints, latest } = timeline;
      const moved = checkpoints !== this.options.home && { directory: latest.folder };
      parts.push({ latest, changes: { files: await timeline.changes(attributor), ...moved } });
    }
    const further = [];
    for (const timeline of added)
      further.push(...prefixed(addedPlace(timeline.opening.folder), await timeline.changes(attributor)));
    const changed = parts.filter(({ changes }) => changes.files.length > 0);
    const last = changed.pop() ?? parts.at(-1);
    if (!last) return { changes: { files: [] } };

    const { folder, position } = last.latest;
    const names = (await leftOut([...timelines, ...added], evidence)).map((file) =>
      path.relative(folder, file).replaceAll(path.sep, '/'),
    );
    const changes = {
      ...last.changes,
      files: [...last.changes.files, ...further],
      ...(names.length > 0 && { leftOut: names }),
      ...(changed.length > 0 && { earlier: changed.map((part) => part.changes) }),
    };
    return { changes, position };
  }

  private async begin(checkpoints: Checkpoints, suffix: string): Promise<Timeline | string> {
    try {
      const opening = await withTimeout(checkpointMs, checkpoints.take());
      if (!opening) return tooSlow;
      const file = this.options.file + suffix;
      const saving = withTimeout(checkpointMs, checkpoints.save(opening, file)).catch(this.warn);
      this.saved = Promise.all([this.saved, saving]);
      const timeline: Timeline = new Timeline(checkpoints, opening, file, (name) => {
        if (timeline.latest.files.has(name)) this.checkpointAfterPause();
      });
      timeline.startWatching();
      return timeline;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Others' edits to a file can be told from the agent's next one only if a checkpoint falls between them. */
  private checkpointAfterPause(): void {
    if (!this.reporting || this.finished) return;
    clearTimeout(this.pause);
    this.pause = setTimeout(
      () => void (this.running.size === 0 && this.checkpoint('if-dirty')),
      Math.max(pauseMs, this.lastCheckpointMs * restFactor),
    ).unref();
  }

  /** A checkpoint in the middle of a turn only makes its diff more precise, so a failure is ignored. */
  private async checkpoint(when: 'always' | 'if-dirty'): Promise<void> {
    const followed = [...this.worktrees.slice(-1), ...this.added];
    await timelinesOf(followed);
    // The watch event for a write arrives in the same round of the event loop as the agent's report, or in the next.
    await setImmediate();
    await setImmediate();
    for (const worktree of followed) {
      const timeline = await worktree.timeline;
      if (typeof timeline === 'string' || this.finished) continue;
      if (when === 'always' || timeline.dirty) await this.advance(worktree);
    }
  }

  private async advance(worktree: Worktree): Promise<string | undefined> {
    const timeline = await worktree.timeline;
    if (typeof timeline === 'string') return timeline;
    try {
      const start = performance.now();
      const steps = await withTimeout(checkpointMs, timeline.advance());
      this.lastCheckpointMs = performance.now() - start;
      if (!steps) return tooSlow;
      this.attempt(() => timeline.save(steps));
      if (!this.finished && steps.some(({ before }) => !before)) timeline.startWatching();
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  private savedFiles(): string[] {
    const folder = path.dirname(this.options.file);
    const files = fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => path.join(folder, name)) : [];
    return files.filter((file) => file.startsWith(this.options.file));
  }

  private claim(entry: Parameters<ClaimLog['add']>[0]): void {
    this.attempt(() => this.claims.add(entry));
  }

  /** A full disk must not stop the agent. */
  private attempt(action: () => unknown): void {
    try {
      action();
    } catch (error) {
      this.warn(error);
    }
  }

  private readonly warn = (error: unknown): void => {
    this.options.log.warn(`A turn's evidence could not be kept: ${messageOf(error)}`);
  };
}

const tooSlow = String(msg`Reading the directory took too long.`);

/** Those that could be read. */
async function timelinesOf(worktrees: Worktree[]): Promise<Timeline[]> {
  const all = await Promise.all(worktrees.map(({ timeline }) => timeline));
  return all.filter((timeline) => typeof timeline !== 'string');
}
