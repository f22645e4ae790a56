/** The sentences that the router learns from: the labelled cases, and those that the frames in `cases/frames` give. */
import fs from 'node:fs';
import path from 'node:path';
import type { Interpretation } from '../src/routing/decision';
import { lookUp } from '../src/routing/finder/look-up';
import { lastWorkRun } from '../src/routing/finder/rank';
import { isContent, type Addressee } from '../src/routing/requests/addressees';
import type { Request } from '../src/routing/requests/readings';
import { TaskIndex, type RoutingContext } from '../src/routing/task-index';
import { markUp } from '../src/routing/words/mark-up';
import { fold } from '../src/routing/words/spelling';

type Judge = (request: Request, addressee: Addressee, step: () => Interpretation | undefined) => boolean;

export interface TrainingCase {
  text: string;
  context: RoutingContext;
  isRight: Judge;
  /** For the words before a colon, if it is known how they alone should be read. */
  isLabelRight?: Judge;
}

interface Expected {
  action: string;
  task?: string;
  passes?: string;
  from?: string;
  scope?: string;
  then?: unknown[];
}

interface Case {
  world: string;
  lang: string;
  current: string | null;
  text: string;
  expect: Expected;
}

interface WorldFile {
  now: string;
  timeZone: string;
  tasks: {
    key: string;
    project: string;
    title: string;
    goal: string;
    status: 'open' | 'done';
    runs: {
      agent: string;
      role: 'work' | 'review';
      outcome: string;
      at: string;
      prompts: string[];
      answer?: string;
      files: string[];
    }[];
  }[];
}

const folder = path.resolve('test/unit/routing/cases');
const read = (...names: string[]) => fs.readFileSync(path.join(folder, ...names), 'utf8');
/** A frame gives a sentence for each of its choices and placeholders, and some more. */
const timesFor = (frame: string) =>
  4 + frame.replace(/[^|]/g, '').length + 4 * frame.replace(/[^{]/g, '').length;

let seed = 1;
export const random = () => (seed = (seed * 16_807) % 2_147_483_647) / 2_147_483_647;
const pick = <T>(list: readonly T[]) => list[Math.floor(random() * list.length)] as T;

/** A world of `cases/worlds`. Its tasks are numbered from 1, and `numbers` maps their keys to that. */
export function loadWorld(name: string) {
  const { now, timeZone, tasks: described } = JSON.parse(read('worlds', `${name}.json`)) as WorldFile;
  const tasks = new TaskIndex();
  for (const [at, { project, runs, ...task }] of described.entries()) {
    const cards = runs.map((run, index) => ({
      ...run,
      number: index + 1,
      failed: run.outcome === 'failed',
      times: [Date.parse(run.at)],
    }));
    tasks.put({
      ...task,
      number: at + 1,
      projectId: project,
      projectName: project,
      formerTitles: [],
      runs: cards,
    });
  }
  const agents = [
    { id: 'claude', name: 'Claude Code' },
    { id: 'codex', name: 'Codex' },
    { id: 'shell', name: 'Shell' },
  ];
  const projects = [...new Set(described.map(({ project }) => project))].map((id) => ({ id, name: id }));
  const numbers = Object.fromEntries(described.map(({ key }, at) => [key, at + 1]));
  return { name, described, numbers, context: { tasks, now: Date.parse(now), timeZone, agents, projects } };
}
type World = ReturnType<typeof loadWorld>;

export function trainingCases(): TrainingCase[] {
  const files = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort();
  const cases = files.flatMap((name) =>
    read(name)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as Case),
  );
  const worlds = new Map(
    [...new Set(cases.map(({ world }) => world))].map((name) => [name, loadWorld(name)]),
  );
  const framed = ['en', 'tr'].flatMap((language) => {
    const own = cases.filter(({ lang }) => lang === language).flatMap(({ world }) => worlds.get(world) ?? []);
    return casesOfFrames(language, own);
  });
  // The cases are fewer than the framed sentences, and more varied.
  return [...cases, ...cases, ...cases, ...framed].flatMap((each) => {
    const world = worlds.get(each.world);
    return world ? judged(each, world) : [];
  });
}

function judged({ text, current, expect }: Case, { context, numbers }: World): TrainingCase {
  const focus = numbers[current ?? ''];
  const task = numbers[expect.task ?? ''];
  const action = expect.then ? 'several' : expect.action;
  const isPlain =
    action === 'message' ||
    (action === 'continue' && task === focus) ||
    (action === 'new' && focus === undefined);
  const isRight: Judge = (request, { by, target }, step) => {
    if (action === 'ask')
      return by !== 'focus' ? target.task === undefined : step()?.action === 'ask' && request !== 'redirect';
    if (request === 'message') return isPlain;
    if (action === 'new') return request === 'new' && (!isPlain || /task|görev|gorev|new|yeni/i.test(text));
    const isOwnAgent = action === 'continue' && request === 'handoff';
    if ((request !== action && !isOwnAgent) || (task === undefined ? by !== 'focus' : target.task !== task))
      return false;
    const got = step();
    if (!got) return request === 'several' || request === 'unclear';
    const instruction = 'instruction' in got ? got.instruction : undefined;
    return (
      got.action === action && (expect.passes === undefined || instruction?.includes(expect.passes) === true)
    );
  };
  const isLabelRight: Judge = (request, { by, target }) => {
    if (request === 'message' || (isPlain && action !== 'new'))
      return request === 'message' && isPlain && !/^\W*(new|yeni)/i.test(text);
    return request === action && (task === undefined ? by === 'focus' : target.task === task);
  };
  const hasLabel = isPlain || ['continue', 'new', 'remember'].includes(action);
  return { text, context: { ...context, focus }, isRight, isLabelRight: hasLabel ? isLabelRight : undefined };
}

/**
 * A frames file has sections, each under a line `# NAME`. A section named after a request holds sentences that make it,
 * with choices `(a|b|)`. Any other is a list of fillers for `{NAME}`. `{T}` and `{U}` name two tasks other than the focus,
 * `{N}` and `{M}` are their numbers, `{A}` is an agent that is new to the task, `{L}` its last, `{P}` a project and `{X}` no task's number.
 * In Turkish, `{T:e}` and the like add a case ending. A sentence is about `{T}` if it names it, except under `message`.
 */
function casesOfFrames(lang: string, worlds: World[]): Case[] {
  const sections = new Map(
    read('frames', `${lang}.txt`)
      .split(/^# /m)
      .map((section) => {
        const [name = '', ...lines] = section.split('\n').filter(Boolean);
        return [name, lines];
      }),
  );
  return [...sections].flatMap(([action, frames]) =>
    (/^[a-z]/.test(action) ? frames : action === 'I' ? frames : []).flatMap((frame) =>
      Array.from({ length: timesFor(frame) * (action === 'message' || action === 'I' ? 1 : 2) }, (): Case => {
        const world = pick(worlds);
        const [focus, first, second] = world.described
          .map((task) => ({ task, order: random() - Number(task.status === 'open') }))
          .sort((a, b) => a.order - b.order)
          .map(({ task }) => task);
        const isPlain = action === 'message' || action === 'I';
        const isNamed = /\{[TN]/.test(frame) && !isPlain;
        const about = isNamed ? first : focus;
        const last =
          lastWorkRun(world.context.tasks.cards.get(world.numbers[about?.key ?? ''] ?? NaN))?.agent ??
          'claude';
        const values: Record<string, string> = {
          T: nameOf(first, world),
          U: nameOf(second, world),
          N: String(world.numbers[first?.key ?? '']),
          M: String(world.numbers[second?.key ?? '']),
          A: pick(['claude', 'codex', 'gemini'].filter((agent) => agent !== last)),
          L: last,
          X: String(30 + Math.floor(random() * 60)),
          P: pick(world.context.projects).name,
        };
        const fill = (words: string): string =>
          chosen(words).replace(/\{([A-Z])(?::(\w+))?\}/g, (_all, key: string, ending?: string) =>
            withEnding((values[key] ??= fill(pick(sections.get(key) ?? []))), ending),
          );
        const isLoose = random() < 0.5;
        const typed = (words: string) =>
          (isLoose ? fold(words).replaceAll("'", '') : words).replace(/ +/g, ' ').trim();
        const text = typed(fill(frame));
        const needsNoTask =
          isNamed ||
          action === 'continue' ||
          action === 'new' ||
          action === 'status' ||
          (isPlain && frame === '{I}');
        const hasTask = !['new', 'status', 'several', 'unclear', 'ask'].includes(action) && !isPlain;
        const passes = action === 'continue' && values.I !== undefined ? typed(values.I) : undefined;
        const current = needsNoTask && random() < 0.15 ? null : (focus?.key ?? null);
        if (hasTask && !isNamed && !current)
          return { world: world.name, lang, current, text, expect: { action: 'ask' } };
        return {
          world: world.name,
          lang,
          current,
          text,
          expect: { action: isPlain ? 'message' : action, task: hasTask ? about?.key : undefined, passes },
        };
      }),
    ),
  );
}

function chosen(frame: string): string {
  const next = frame.replace(/\(([^()]*\|[^()]*)\)/g, (_all, choices: string) => pick(choices.split('|')));
  return next === frame ? frame : chosen(next);
}

/** What a person might call a task: its key, or a word or two of its title. */
function nameOf(task: WorldFile['tasks'][number] | undefined, { context, numbers }: World): string {
  const { title = '', key = '' } = task ?? {};
  const { marks, language } = markUp(title, context);
  const words = marks
    .filter(isContent)
    .map(({ start, end }) => title.slice(start, end).toLocaleLowerCase(language.code));
  const from = Math.floor(random() * Math.max(1, words.length - 1));
  const isKeyKnown = lookUp(key, context.tasks, language).get(numbers[key] ?? NaN)?.inTitle;
  const rare = marks
    .filter(({ tags }) => tags.size === 0)
    .map(({ start, end }) => title.slice(start, end).toLowerCase());
  const short = isKeyKnown ? key : (rare[0] ?? key);
  return (
    pick([
      short,
      short,
      words.slice(from, from + 2).join(' '),
      words.slice(0, 2).join(' '),
      words.slice(-3).join(' '),
    ]) || key
  );
}

/** `e`, `i`, `de`, `den` and `in`, by vowel harmony. */
function withEnding(word: string, ending: string | undefined): string {
  if (!ending) return word;
  const vowel = /[aeıioöuü](?=[^aeıioöuü]*$)/.exec(word)?.[0] ?? 'e';
  const [low, high] = ['aıou'.includes(vowel) ? 'a' : 'e', 'ıuiü'['aıoueiöü'.indexOf(vowel) >> 1] ?? 'i'];
  const buffer = /[aeıioöuü]$/.test(word) && !ending.startsWith('d') ? (ending === 'in' ? 'n' : 'y') : '';
  return `${word}${pick(['', '', "'"])}${buffer}${ending.replace('e', low).replace(/^i/, high)}`;
}
