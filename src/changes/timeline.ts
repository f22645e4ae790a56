import path from 'node:path';
import pLimit from 'p-limit';
import type { FileChange } from '../model/file-change';
import { groupBy } from '../model/group-by';
import type { Span } from '../model/turn';
import { FileStep, type Attribution, type Attributor } from './attribution';
import { clockLagMs } from './checkpoint';
import type { Checkpoint, Checkpoints } from './checkpoints';
import { appendLine, readLines } from './claims';
import { combineChanges, firstAndLastVersions } from './combine';
import { Disk } from './disk';
import { sameVersion, type Difference } from './file-changes';
import { foldersAbove } from './file-names';
import { changedAt, FolderWatch } from './folder-watch';

/** What happens to one directory's files during a turn, step by step, so that each step can be credited on its own. */
export class Timeline {
  latest: Checkpoint;
  private readonly watch: FolderWatch;
  private steps: FileStep[] = [];
  private readonly inOrder = pLimit(1);

  /** `file` is where the opening checkpoint is saved. The steps are kept beside it. */
  constructor(
    readonly checkpoints: Checkpoints,
    readonly opening: Checkpoint,
    private readonly file: string,
    onWrite: (name: string) => void = () => undefined,
  ) {
    this.latest = opening;
    this.watch = new FolderWatch(opening.folder, onWrite);
  }

  /** Loads what a lost keeper saved, and adds the steps since then. */
  static async recover(home: Checkpoints, file: string): Promise<Timeline> {
    const opening = await home.load(file);
    const timeline = new Timeline(home.of(opening.folder), opening, file);
    const saved = readLines(`${file}.steps`, FileStep.array()).flat();
    const last = new Map(saved.map((step) => [step.path, step]));
    await timeline.advance();
    const unseen = timeline.steps.flatMap((step) => {
      const known = last.get(step.path);
      if (!known) return step;
      const between = { from: known.between.to, to: step.between.to };
      return sameVersion(known.after, step.after) ? [] : { ...step, before: known.after, between };
    });
    timeline.steps = [...saved, ...unseen];
    return timeline;
  }

  /** Whether a watched file has been written since the latest checkpoint began. */
  get dirty(): boolean {
    return this.watch.dirty;
  }

  startWatching(): void {
    this.watch.follow(this.latest.files.keys());
  }

  close(): void {
    this.watch.close();
  }

  /** Takes a checkpoint, and resolves to the steps that it shows. Calls that overlap are served in order. */
  advance(): Promise<FileStep[]> {
    return this.inOrder(() => this.advanceNow());
  }

  /** Keeps steps for `recover`. */
  save(steps: FileStep[]): void {
    if (steps.length > 0) appendLine(`${this.file}.steps`, steps);
  }

  /** The agent's own changes up to the latest checkpoint. */
  async changes(attributor: Attributor): Promise<FileChange[]> {
    const { checkpoints, opening, latest } = this;
    const stepsOf = groupBy(this.steps, (step) => step.path);
    const own: Difference[] = [];
    // A file that ends as it began, or as git alone would have left it, has no change, whatever happened on the way.
    for (const { path: name, byGit } of await checkpoints.differences(opening, latest)) {
      const [file, steps] = [path.join(opening.folder, name), stepsOf.get(name) ?? []];
      if (byGit && !attributor.hasEdited(file)) continue;
      const net = await this.net(steps, attributor.attribute(file, steps));
      if (net) own.push(net);
    }
    return checkpoints.describe(own);
  }

  private async advanceNow(): Promise<FileStep[]> {
    const before = this.latest;
    this.watch.dirty = false;
    const after = await this.checkpoints.take();
    const between = { from: before.takenAt, to: Date.now() };
    const disk = new Disk(after.folder);
    const steps = (await this.checkpoints.differences(before, after)).map((difference) => ({
      ...difference,
      between,
      times: this.timesOf(difference.path, { before, after, between, disk }),
    }));
    this.steps = this.steps.concat(steps);
    this.latest = after;
    this.watch.forget(after.takenAt - clockLagMs);
    return steps;
  }

  private timesOf(
    name: string,
    { before, after, between, disk }: { before: Checkpoint; after: Checkpoint; between: Span; disk: Disk },
  ): number[] {
    const [old = 0, now] = [before, after].map(({ files }) => files.get(name)?.changed);
    const until = now === undefined ? between.to : Math.max(now, after.takenAt);
    const fits = (at: number) => at >= between.from - clockLagMs && at <= Math.min(until, between.to);
    const heard = this.watch.timesOf(name).filter((at) => at > old && fits(at));
    const last = Math.floor(now ?? 0);
    if (fits(last)) return heard.some((at) => at >= last) ? heard : [...heard, last];
    if (heard.length > 0) return heard;

    // It was moved or deleted along with a folder, or is in an unwatched one. Only the folders above it have a useful time.
    const folders = foldersAbove(name);
    const moves = folders.flatMap((folder) => this.watch.timesOf(folder)).filter(fits);
    if (moves.length > 0) return [Math.max(...moves)];
    const times = (now === undefined ? [name] : folders).map((each) => Math.floor(changedAt(disk, each)));
    return times.filter((at) => fits(at) && at <= after.takenAt).slice(0, 1);
  }

  /** The agent's steps in one file, as one change. What others did between them is taken out where a merge can do that. */
  private async net(steps: FileStep[], attributions: Attribution[]): Promise<Difference | undefined> {
    const own = steps.flatMap((step, at) =>
      attributions[at]?.own ? { ...step, marks: attributions[at].marks } : [],
    );
    const [first] = own;
    if (!first) return undefined;
    if (!firstAndLastVersions(own).interrupted) {
      const net = {
        ...first,
        after: own.at(-1)?.after,
        marks: [...new Set(own.flatMap(({ marks }) => marks))],
      };
      return sameVersion(net.before, net.after) && !net.after?.skipped ? undefined : net;
    }

    const kept = [];
    for (const step of own) kept.push(await this.checkpoints.keep(step));
    const [net] = await combineChanges([kept], this.checkpoints.context.contents);
    const others = attributions.flatMap((each) => (each.own ? [] : each.by));
    const marks = net?.marks.flatMap((mark) => (mark === 'between-turns' ? (others[0] ?? 'person') : mark));
    return net && { ...net, marks: [...new Set(marks)] };
  }
}
