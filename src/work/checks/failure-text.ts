import { stripVTControlCharacters } from 'node:util';
import { cut } from '../../model/text';

/** In characters, but for `endingLines`. An excerpt is the telling parts and then the end, where most tools sum up. */
const most = { telling: 4000, ending: 2000, line: 400, endingLines: 60 };
const linesAround = { before: 2, after: 10 };
const gap = '[…]';

/** What test runners, compilers and linters print at a failure. */
const failure =
  /\bFAIL(?:ED|URE)?\b|^\s*not ok\b|[✗✘✖×●]|Assertion|^Traceback|\bpanic(?:ked)?\b|\berror(?: TS\d+|\[\w+\]|:)|\d\s+error\s|^E {2,}/;
/** These also turn up in the logs of tests that pass, so they get only the room that is left. */
const suspicious = /error|exception|fail|expected/i;
const success = /^\s*(?:[✓✔√]|ok\s|PASS\b|--- PASS|# Subtest)|(?: PASSED|\.\.\. ok)\s*(?:\[.*\])?$/;

interface Line {
  number: number;
  text: string;
}

/** Keeps what matters of a command's output as it comes, in bounded memory however much there is. */
export class OutputExcerpt {
  private count = 0;
  private unfinished = '';
  /** The output, until it has grown too long to be kept whole. */
  private whole = '';
  /** The indentation of the passing test whose lines are being passed over, and how many such lines there were. */
  private passDepth = Infinity;
  private passes = 0;
  private readonly recent: Line[] = [];
  private readonly tiers = [failure, suspicious].map((pattern) => ({
    pattern,
    lines: new Set<Line>(),
    length: 0,
    until: 0,
  }));

  add(chunk: string): void {
    const lines = (this.unfinished + chunk).split('\n');
    // A progress bar draws one line again and again.
    const last = lines.pop() ?? '';
    this.unfinished = last.slice(last.lastIndexOf('\r', last.length - 2) + 1).slice(0, most.line * 10);
    for (const line of lines) this.addLine(line);
  }

  /** All of the output if it is short. Otherwise its failures and its end, without the tests that passed. */
  finish(passed: boolean): string {
    this.add('\n');
    if (this.whole.length <= most.telling + most.ending) return this.whole.trim();
    const ending = firstThatFit(this.recent.toReversed(), most.ending);
    const candidates = new Set(passed ? [] : this.tiers.flatMap(({ lines }) => [...lines]));
    const telling = firstThatFit(
      [...candidates].filter((line) => !ending.includes(line)),
      most.telling,
    );
    const lines = [...telling, ...ending]
      .sort((a, b) => a.number - b.number)
      .map(({ number, text }, at, all) =>
        number === (all[at - 1]?.number ?? 0) + 1 ? text : `${gap}\n${text}`,
      );
    return [...(this.passes > 0 ? [`[${this.passes} lines on what passed are left out]`] : []), ...lines]
      .join('\n')
      .trim();
  }

  private addLine(raw: string): void {
    const drawn = raw.trimEnd();
    const last = drawn.slice(drawn.lastIndexOf('\r') + 1).slice(0, most.line * 10);
    const text = cut(stripVTControlCharacters(last), most.line);
    if (this.whole.length <= most.telling + most.ending) this.whole += `${text}\n`;

    const depth = text.search(/\S/);
    const isDetail = depth > this.passDepth && !failure.test(text);
    if (!isDetail) this.passDepth = success.test(text) ? depth : Infinity;
    if (this.passDepth < Infinity) {
      this.passes++;
      return;
    }

    const line = { number: ++this.count, text };
    if (this.recent.push(line) > most.endingLines) this.recent.shift();
    for (const tier of this.tiers.filter(({ length }) => length < most.telling)) {
      const opens = tier.pattern.test(text);
      if (opens) tier.until = line.number + linesAround.after;
      const wanted = opens
        ? this.recent.slice(-1 - linesAround.before)
        : line.number <= tier.until
          ? [line]
          : [];
      for (const each of wanted.filter((one) => !tier.lines.has(one))) {
        tier.lines.add(each);
        tier.length += each.text.length + 1;
      }
    }
  }
}

function firstThatFit(lines: Line[], length: number): Line[] {
  let room = length;
  return lines.filter(({ text }) => (room -= text.length + 1) >= 0);
}

/** What differs between two runs of the same failure: durations, times, addresses, process ids and temporary names. */
const incidental =
  /\d[\d.]*\s?(?:[mnµu]?s|secs?|seconds?|m(?:in)?)\b|duration\w*\W+[\d.]+|\d{4}-\d\d-\d\d[\w:.+-]*|\d\d?:\d\d:\d\d[\d.]*|\b0x[\da-f]{6,}|\b(?:pid|node|seed)\W{1,3}\d+|[\\/]te?mp[\\/][^\s\\/]+/gi;

/** Order does not count, as tests run side by side. Nor does a line beside a gap, where a longer duration moves the cut. */
export function isSameFailure(one: string, other: string): boolean {
  const linesOf = (output: string) =>
    output
      .replace(incidental, '')
      .split('\n')
      .map((line) => line.replace(/\s+/g, ' '));
  const isWithin = (some: string[], all: string[]) =>
    some.every(
      (line, at) =>
        all.includes(line) || (some.slice(Math.max(0, at - 1), at + 2).includes(gap) && !failure.test(line)),
    );
  const [ones, others] = [linesOf(one), linesOf(other)];
  return isWithin(ones, others) && isWithin(others, ones);
}
