import path from 'node:path';
import * as z from 'zod';
import { FileChange, type Mark } from '../model/file-change';
import type { Span } from '../model/turn';
import { isInside } from '../platform/paths';
import { clockLagMs } from './checkpoint';
import { fileMatcher, type Claims, type Command } from './claims';

/** One file's change between two checkpoints in a row. */
export const FileStep = FileChange.pick({ path: true, before: true, after: true, marks: true }).extend({
  /** A pull, a stash or the like explains all of it. */
  byGit: z.boolean(),
  /** From the start of the first checkpoint to the end of the second. */
  between: z.object({ from: z.number(), to: z.number() }),
  /** When the file is known to have been written. Empty if its times cannot be trusted. */
  times: z.array(z.number()),
});
export type FileStep = z.infer<typeof FileStep>;

/** A step is the agent's, with marks if others may have changed the file too, or it is someone else's. */
export type Attribution = { own: true; marks: Mark[] } | { own: false; by: Mark };

export interface TurnEvidence {
  own: Claims;
  others: Claims[];
  person: Claims;
  /** Of an agent with no signals: when it showed signs of work. */
  active?: Span[];
  /** The keeper died, so the turn's end was not seen. */
  lost?: boolean;
}

/** How well a claim explains a write. The best one takes it, and equal ones share it. */
const strength = { none: 0, wasRunning: 1, namedIt: 2, savedIt: 3, editedIt: 4 };

/** The report of an edit follows its last write by less than this. */
const reportMs = 10_000;
/** One edit may empty a file and then fill it. */
const burstMs = 100;
/** An agent with no signals prints something within this of a write. */
const quietMs = 2000;

/** Decides who made each of a file's steps, from the claims of all who were at work. */
export class Attributor {
  private readonly namers = new Map<Command, (file: string) => boolean>();
  /** By composed name: on macOS git composes a name that the disk has decomposed. */
  private readonly edits = new Map<Claims, Map<string, number[]>>();

  constructor(private readonly evidence: TurnEvidence) {
    for (const claims of [evidence.own, evidence.person, ...evidence.others]) {
      const times = new Map<string, number[]>();
      for (const { at, files } of claims.edits)
        for (const file of new Set(files.map((name) => name.normalize())))
          times.set(file, [...(times.get(file) ?? []), at]);
      this.edits.set(claims, times);
    }
  }

  /** `file` is absolute, and `steps` are all of its own, in order. */
  attribute(file: string, steps: FileStep[]): Attribution[] {
    const { own, others, person } = this.evidence;
    const writes = steps.flatMap((step): Write[] =>
      (step.times.length > 0 ? step.times.map((at) => ({ from: at, to: at })) : [step.between]).map(
        (when) => ({ step, ...when, editors: new Set() }),
      ),
    );
    // In a shell the person is the one at work, so their saves are its changes.
    for (const claims of [own, ...others, ...(own.author === 'person' ? [] : [person])])
      for (const at of this.editTimes(claims, file)) assignEdit(writes, steps, claims, at);

    return steps.map((step): Attribution => {
      const ofStep = writes.filter((write) => write.step === step);
      if (step.byGit && !ofStep.some(({ editors }) => editors.has(own))) return { own: false, by: 'git' };
      const attributions = ofStep.map((write) => this.attributeWrite(file, write));
      const marks = attributions.flatMap((attribution) =>
        attribution.own ? attribution.marks : [attribution.by],
      );
      return attributions.some((attribution) => attribution.own)
        ? { own: true, marks: [...new Set([...step.marks, ...marks])] }
        : { own: false, by: marks[0] ?? 'person' };
    });
  }

  /** Whether one of the agent's edit tools wrote the file. */
  hasEdited(file: string): boolean {
    return this.editTimes(this.evidence.own, file).length > 0;
  }

  private attributeWrite(file: string, write: Write): Attribution {
    const { own, others, person } = this.evidence;
    const ours = this.claim(own, file, write);
    const theirs = Math.max(strength.none, ...others.map((other) => this.claim(other, file, write).strength));
    const saved = write.editors.has(person) ? strength.savedIt : strength.none;
    if (ours.strength === strength.none || ours.strength < Math.max(theirs, saved))
      return { own: false, by: theirs > saved ? 'overlap' : 'person' };

    const doubts = ours.commands.map((command) => this.doubtAbout(command, ours.strength, write));
    const doubt = doubts.includes(undefined) ? undefined : doubts[0];
    const marks: Mark[] = ours.strength === theirs ? ['overlap'] : [];
    return { own: true, marks: doubt ? [doubt, ...marks] : marks };
  }

  private claim(claims: Claims, file: string, write: Write): { strength: number; commands: Command[] } {
    if (write.editors.has(claims)) return { strength: strength.editedIt, commands: [] };
    const isAdded = claims.addDirs?.some((directory) => isInside(directory, file));
    const running = claims.commands.filter(
      (command) => covers(command, write) && (isAdded || isInside(command.directory, file)),
    );
    // A hook that formats what the agent has edited has no command line to name it by.
    const edited = this.editTimes(claims, file).some((at) => at < write.to + reportMs);
    const naming = running.filter(
      (command) => this.names(command, file) || (edited && command.kind === 'ended'),
    );
    if (naming.length > 0) return { strength: strength.namedIt, commands: naming };
    return { strength: running.length > 0 ? strength.wasRunning : strength.none, commands: running };
  }

  /** A write during a command with no known end may well be someone else's, so it is marked. */
  private doubtAbout({ kind }: Command, claimed: number, write: Write): Mark | undefined {
    const { own, active, lost } = this.evidence;
    if (kind === 'ended' || claimed > strength.wasRunning) return undefined;
    if (lost) return 'unattended';
    if (kind === 'background') return 'person';
    const resting = active?.every(({ from, to }) => write.to < from - quietMs || write.from > to + quietMs);
    return resting && own.author === 'agent' ? 'person' : undefined;
  }

  private names(command: Command, file: string): boolean {
    if (command.words.length === 0) return false;
    const names = this.namers.get(command) ?? fileMatcher(command.words);
    this.namers.set(command, names);
    return names(file);
  }

  /** When `claims` reported an edit of the file, or of a folder above it. */
  private editTimes(claims: Claims, file: string): number[] {
    const times = this.edits.get(claims);
    if (!times?.size || file === path.dirname(file)) return [];
    return [...(times.get(file.normalize()) ?? []), ...this.editTimes(claims, path.dirname(file))];
  }
}

/** A moment at which a file was written, or the stretch in which it must have been. */
interface Write extends Span {
  step: FileStep;
  editors: Set<Claims>;
}

/** An edit that was reported at `at` is the file's last write before then. If none was seen, a later write has replaced its time. */
function assignEdit(writes: Write[], steps: FileStep[], editor: Claims, at: number): void {
  const earlier = writes.filter(({ from, to }) => from <= at && to > at - reportMs);
  const last = earlier.toSorted((a, b) => a.from - b.from).at(-1);
  for (const write of earlier)
    if (write.step === last?.step && write.to >= last.from - burstMs) write.editors.add(editor);
  const hidden = last ? undefined : steps.find(({ between }) => between.from < at && at < between.to);
  if (hidden) writes.push({ step: hidden, from: at, to: at, editors: new Set([editor]) });
}

function covers(command: Span, { from, to, step: { between } }: Write): boolean {
  const duringStep = command.from < between.to && command.to > between.from;
  return duringStep && command.from - clockLagMs <= to && from <= command.to;
}
