import fs from 'node:fs/promises';
import type { Evidence } from '../agents/evidence';
import type { Checkpoint, Checkpoints } from '../changes/checkpoints';
import { messageOf } from '../model/errors';
import type { TurnChanges } from '../model/file-change';
import { limits } from '../model/limits';
import type { Outcome, Span } from '../model/turn';
import { newId } from '../platform/ids';
import type { Log } from '../platform/log';
import { within } from '../platform/within';
import { withSignAt } from './active-spans';
import type { KeeperFolder } from './folder';
import type { Spool } from './spool';

/** The longest an agent is held for a checkpoint. The first one of 50,000 files takes about four seconds. */
const checkpointMs = 10_000;
/** Comparing holds up no agent, only the events behind it. */
const compareMs = 30_000;

type Taken = { checkpoint: Checkpoint } | { checkpoint?: undefined; missing: string };

/** Opens and closes a session's turns, with a checkpoint at each boundary. None of its promises rejects. */
export class Turns {
  private open: { id: string; opening: Promise<Taken>; active?: Span[] } | undefined;
  private notesOutput = false;

  constructor(
    private readonly parts: { checkpoints: Checkpoints; spool: Spool; folder: KeeperFolder; log: Log },
  ) {}

  readonly evidence: Evidence = {
    reports: () => undefined,
    willEdit: () => Promise.resolve(),
    edited: () => Promise.resolve(),
    commandBegan: () => Promise.resolve(),
    commandEnded: () => Promise.resolve(),
    movedTo: () => Promise.resolve(),
  };

  get isOpen(): boolean {
    return this.open !== undefined;
  }

  /** Reads the directory while the agent starts, so that the first turn need only look for what changed. */
  warm(): void {
    void this.take();
  }

  /** For an agent with no signals, whose turn stays open while it rests. Only its output shows when it is at work. */
  followOutput(terminal: { onOutput(listener: () => void): void }): void {
    this.notesOutput = true;
    terminal.onOutput(() => this.noteSignOfWork());
  }

  async begin(): Promise<void> {
    if (!this.open) {
      const { id, opening } = (this.open = { id: newId(), opening: this.take() });
      this.noteSignOfWork();
      void this.parts.spool.add(
        opening.then(async ({ checkpoint }) => {
          if (checkpoint) await this.save(checkpoint, id);
          return { type: 'turn-started', turnId: id, position: checkpoint?.position };
        }),
      );
    }
    await this.open.opening;
  }

  async end(outcome: Outcome): Promise<void> {
    if (!this.open) return;
    const { id, opening, active } = this.open;
    this.open = undefined;
    const closing = opening.then(() => this.take());
    const ended = this.parts.spool.add(
      closing.then(async (after) => ({
        type: 'turn-ended',
        turnId: id,
        outcome: { ...outcome, answer: outcome.answer?.slice(0, limits.answerLength) },
        position: after.checkpoint?.position,
        changes: await this.compare(await opening, after),
        active,
      })),
    );
    ended.then(() => fs.rm(this.parts.folder.opening(id), { force: true })).catch(this.warn);
    await closing;
  }

  /** Reports what the open turn has changed so far. Resolves with the event's number, or 0 when no turn is open. */
  async progress(): Promise<number> {
    if (!this.open) return 0;
    const { id, opening, active } = this.open;
    return this.parts.spool.add(
      opening.then(async (before) => ({
        type: 'turn-progress',
        turnId: id,
        changes: await this.compare(before, await this.take()),
        active,
      })),
    );
  }

  private noteSignOfWork(): void {
    if (this.open && this.notesOutput) this.open.active = withSignAt(this.open.active ?? [], Date.now());
  }

  private async take(): Promise<Taken> {
    try {
      const checkpoint = await within(checkpointMs, this.parts.checkpoints.take());
      return checkpoint ? { checkpoint } : { missing: 'Reading the directory took too long.' };
    } catch (error) {
      return { missing: messageOf(error) };
    }
  }

  private async compare(before: Taken, after: Taken): Promise<TurnChanges> {
    if (!before.checkpoint) return { missing: before.missing };
    if (!after.checkpoint) return { missing: after.missing };
    try {
      const files = await within(
        compareMs,
        this.parts.checkpoints.between(before.checkpoint, after.checkpoint),
      );
      return files ? { files } : { missing: 'Comparing the files took too long.' };
    } catch (error) {
      return { missing: messageOf(error) };
    }
  }

  /** The saved copy is needed only if this keeper dies, so the turn goes on without it. */
  private async save(checkpoint: Checkpoint, turnId: string): Promise<void> {
    const { checkpoints, folder } = this.parts;
    await within(checkpointMs, checkpoints.save(checkpoint, folder.opening(turnId))).catch(this.warn);
  }

  private readonly warn = (error: unknown): void => {
    this.parts.log.warn(`A turn's checkpoint file: ${messageOf(error)}`);
  };
}
