import pLimit from 'p-limit';
import type { Evidence } from '../agents/evidence';
import type { Checkpoints } from '../changes/checkpoints';
import type { Author } from '../changes/claims';
import { messageOf } from '../model/errors';
import { limits } from '../model/limits';
import type { Outcome, Span } from '../model/turn';
import { newId } from '../platform/ids';
import type { Log } from '../platform/log';
import type { KeeperFolder } from './folder';
import type { Spool } from './spool';
import { TurnTracker } from './turn-tracker';

interface Parts {
  checkpoints: Checkpoints;
  spool: Spool;
  folder: KeeperFolder;
  log: Log;
  author?: Author;
}

/** Opens and closes a session's turns, and hands each its evidence. None of its promises rejects. */
export class Turns {
  private open: { id: string; tracker: TurnTracker; opening: Promise<unknown>; active?: Span[] } | undefined;
  /** Turns that are open, or are still being compared. */
  private unfinished = 0;
  private isOver = false;
  private notesOutput = false;
  private reporting = false;
  /** The agent's working directory as last heard, and the worktree that its turns follow. */
  private cwd: string | undefined;
  private worktree: Checkpoints;
  private readonly inOrder = pLimit(1);

  constructor(private readonly parts: Parts) {
    this.worktree = parts.checkpoints;
  }

  readonly evidence: Evidence = {
    reports: (everything) => {
      if (everything !== this.reporting) this.open?.tracker.reports(everything);
      this.reporting = everything;
    },
    willEdit: async () => this.open?.tracker.willEdit(),
    edited: async (paths) => this.open?.tracker.edited(paths),
    commandBegan: async (id, command = {}) => this.open?.tracker.commandBegan(id, command, this.cwd),
    commandEnded: async (id) => this.open?.tracker.commandEnded(id),
    movedTo: (directory) => {
      const isNew = directory !== this.cwd;
      this.cwd = directory;
      return this.inOrder(() => (isNew ? this.follow(directory) : undefined));
    },
  };

  get isOpen(): boolean {
    return this.open !== undefined;
  }

  get openId(): string | undefined {
    return this.open?.id;
  }

  /** Reads the directory while the agent starts, so that the first turn need only look for what changed. */
  warm(): void {
    if (this.isOver) return;
    // A failure is reported by the first turn, which meets it too.
    const taken = this.parts.checkpoints.take().catch(() => undefined);
    void taken.then(() => this.dropCopies());
  }

  /** For an agent with no signals, whose turn stays open while it rests. Only its output shows when it is at work. */
  followOutput(terminal: { onOutput(listener: () => void): void }): void {
    this.notesOutput = true;
    terminal.onOutput(() => this.noteSignOfWork());
  }

  async begin(): Promise<void> {
    if (!this.open) {
      const { checkpoints, spool, folder, log, author = 'agent' } = this.parts;
      const id = newId();
      const tracker = new TurnTracker({ id, home: checkpoints, file: folder.opening(id), log });
      const opening = tracker.open(this.worktree, author, this.reporting);
      this.open = { id, tracker, opening };
      this.unfinished++;
      this.noteSignOfWork();
      void opening.then(() => this.noteSignOfWork());
      void spool.add(
        opening.then(async (position) => {
          await tracker.saved;
          return { type: 'turn-started', turnId: id, position };
        }),
      );
    }
    await this.open.opening;
  }

  async end(outcome: Outcome): Promise<void> {
    if (!this.open) return;
    const { id, tracker, active } = this.open;
    this.open = undefined;
    // An agent may write its last file and exit without a word.
    const signs = active && extendSpans(active, Date.now());
    const closing = tracker.close();
    const ended = this.parts.spool.add(
      closing.then(async (failure) => {
        const result = await tracker.result(failure, { active: signs });
        this.unfinished--;
        await this.dropCopies();
        const answer = outcome.answer?.slice(0, limits.answerLength);
        return { type: 'turn-ended', turnId: id, outcome: { ...outcome, answer }, ...result, active };
      }),
    );
    void ended.then(() => tracker.discard());
    await closing;
  }

  /**
   * Ends the session's last turn. The copies that its diffs need then last only as long as the keeper's folder, which the
   * owner removes as it records the session's end. So deleting the task frees them, however slowly the keeper exits.
   */
  async endLast(outcome: Outcome): Promise<void> {
    const { spool, checkpoints } = this.parts;
    this.isOver = true;
    void this.end(outcome);
    await spool
      .drained()
      .then(() => checkpoints.releaseCopies())
      .catch(this.warn);
  }

  /** Reports what the open turn has changed so far. Resolves with the event's number, or 0 when no turn is open. */
  async progress(): Promise<number> {
    if (!this.open) return 0;
    const { id, tracker, active } = this.open;
    this.unfinished++;
    return this.parts.spool.add(
      tracker.checkpointAll().then(async (failure) => {
        const { changes } = await tracker.result(failure, { active });
        this.unfinished--;
        await this.dropCopies();
        return { type: 'turn-progress', turnId: id, changes, active };
      }),
    );
  }

  private async follow(directory: string): Promise<void> {
    const worktree = await this.parts.checkpoints.ofWorktree(directory).catch(this.warn);
    if (!worktree || worktree === this.worktree) return;
    this.worktree = worktree;
    await this.open?.tracker.moveTo(worktree);
  }

  private async dropCopies(): Promise<void> {
    if (this.unfinished === 0) await this.parts.checkpoints.dropTemporaryCopies().catch(this.warn);
  }

  private noteSignOfWork(): void {
    if (this.open && this.notesOutput) this.open.active = extendSpans(this.open.active ?? [], Date.now());
  }

  private readonly warn = (error: unknown): undefined => {
    this.parts.log.warn(`Checkpoints: ${messageOf(error)}`);
  };
}

/** A pause shorter than this is an agent that thinks, not one that rests. */
const pauseMs = 2000;
/** Keeps a turn that lasts for days small. Past it the oldest rests are forgotten, which errs towards "at work". */
const mostSpans = 50;

/** The spans in which an agent showed signs of work, with one more sign at `at`. */
function extendSpans(spans: Span[], at: number): Span[] {
  const last = spans.at(-1);
  if (last && at - last.to < pauseMs) return spans.with(-1, { from: last.from, to: at });
  const [first, second, ...rest] = spans;
  const kept =
    first && second && spans.length >= mostSpans ? [{ from: first.from, to: second.to }, ...rest] : spans;
  return [...kept, { from: at, to: at }];
}
