/** The sentences that the router learns from: the labelled cases, their parts put together anew, and what the frames give. */
import fs from 'node:fs';
import path from 'node:path';
import type { Interpretation } from '../src/routing/decision';
import { lookUp } from '../src/routing/finder/look-up';
import { lastWorkRun } from '../src/routing/finder/rank';
import { languages } from '../src/routing/languages/languages';
import { interpret } from '../src/routing/requests/interpret';
import { restOf } from '../src/routing/requests/labels';
import { canAsk } from '../src/routing/requests/readings';
import { cutsOf } from '../src/routing/requests/steps';
import { endsClause } from '../src/routing/words/mark';
import { addresseesIn, isContent, type Addressee } from '../src/routing/requests/addressees';
import { requests, type Request } from '../src/routing/requests/requests';
import { indexOf, type RoutingContext } from '../src/routing/task-index';
import { markUp } from '../src/routing/words/mark-up';
import { fold } from '../src/routing/words/spelling';

type Judge = (request: Request, addressee: Addressee, step: () => Interpretation | undefined) => boolean;

export interface TrainingCase {
  text: string;
  context: RoutingContext;
  isRight: Judge;
  /** How many sentences it counts for. */
  weight: number;
  /** For the words before a colon, if it is known how they alone should be read. */
  isLabelRight?: Judge;
}

interface Expected {
  action: string;
  task?: string;
  passes?: string;
  from?: string;
  scope?: string;
  then?: Expected[];
}

interface Case {
  world: string;
  lang: string;
  current: string | null;
  text: string;
  expect: Expected;
  isStep?: boolean;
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
  const tasks = indexOf(
    described.map(({ project, runs, ...task }, at) => ({
      ...task,
      number: at + 1,
      projectId: project,
      formerTitles: [],
      runs: runs.map((run) => ({ ...run, failed: run.outcome === 'failed', times: [Date.parse(run.at)] })),
    })),
  );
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
  const made = languages.flatMap(({ code: language }) => {
    const own = cases.filter(({ lang }) => lang === language);
    const sections = sectionsOf(language);
    return [
      ...casesOfFrames(
        language,
        sections,
        own.flatMap(({ world }) => worlds.get(world) ?? []),
        own.filter(isFollowUp),
      ),
      ...recombined(own, sections),
    ];
  });
  // The cases are fewer than the sentences made from them, and more varied.
  const own = cases.flatMap((each) => [each, ...stepsOf(each, worlds.get(each.world))]);
  return [...own, ...made].flatMap((each, at) => {
    const world = worlds.get(each.world);
    return world ? { ...judged(each, world), weight: at < own.length ? 3 : 1 } : [];
  });
}

/** The two halves of a list of steps, where just one of its cuts can be read as expected. */
function stepsOf(list: Case, world: World | undefined): Case[] {
  const { then: [second, ...later] = [], ...first } = list.expect;
  if (!second || !world) return [];
  const { context } = judged(list, world);
  const cuts = cutsOf(markUp(list.text, context), context)
    .filter(({ isGuessed }, _at, all) => !isGuessed || all.every((cut) => cut.isGuessed))
    .map(({ left, right }): Case[] => {
      const rest = markUp(right, context);
      return [
        { ...list, isStep: true, text: left, expect: first },
        {
          ...list,
          isStep: true,
          text: restOf(rest.marks.slice(rest.marks.findIndex((mark) => !endsClause(mark))), rest) ?? '',
          current: first.action === 'done' ? list.current : (first.task ?? null),
          expect: { ...second, then: later.length > 0 ? later : undefined },
        },
      ];
    });
  const [only, another] = cuts.filter((halves) => halves.every((half) => canBeRead(judged(half, world))));
  return only && !another ? only : [];
}

function canBeRead({ text, context, isRight }: Omit<TrainingCase, 'weight'>): boolean {
  const sentence = markUp(text, context);
  return addresseesIn(sentence, context).some((addressee) =>
    requests.some(
      (request) =>
        canAsk(request, addressee, sentence) &&
        isRight(request, addressee, () => interpret({ request, addressee, sentence, context })),
    ),
  );
}

const isFollowUp = ({ text, current, expect }: Case) =>
  expect.action === 'continue' && expect.task === current && expect.passes === text && text.length > 15;

/** Each case with other words to pass on, with a slip of the fingers, or joined to another. */
function recombined(cases: Case[], sections: Map<string, string[]>): Case[] {
  const single = cases.filter(({ expect, current }) => !expect.then && current);
  const followUps = single.filter(isFollowUp);
  const requests = single.filter(
    (each) => !isFollowUp(each) && each.text.length < 45 && !/[:,.?]/.test(each.text),
  );
  const asking = (...actions: string[]) => requests.filter(({ expect }) => actions.includes(expect.action));
  const [afterWork, named] = [
    asking('review', 'handoff', 'done').filter(
      ({ expect, current }) => expect.task === current && !expect.passes,
    ),
    asking('continue', 'retry', 'review', 'stop', 'done').filter(
      ({ expect, current }) => expect.task !== current,
    ),
  ];
  const linked = (first: Case, section: string, second: Case | undefined, action: string): Case[] => {
    const link = chosen(pick(sections.get(section) ?? []));
    return second ? [{ ...first, text: `${first.text}${link} ${second.text}`, expect: { action } }] : [];
  };

  return cases.flatMap((each): Case[] => {
    const { text, world, expect } = each;
    const slipped = { ...each, text: withSlip(text), expect: { ...expect, passes: undefined } };
    if (isFollowUp(each)) {
      const long = `${text}. ${Array.from({ length: 9 }, () => pick(followUps).text).join('. ')}`;
      const first = random() < 0.08 ? { ...each, text: long } : each;
      return random() < 0.7
        ? linked(first, pick(['JOIN', 'THEN']), pick(followUps), 'message')
        : linked(first, 'THEN', pick(afterWork), 'several');
    }
    if (requests.includes(each) && ['done', 'stop'].includes(expect.action))
      return [
        slipped,
        ...linked(
          each,
          'AND',
          pick(named.filter((other) => other.world === world && other.expect.task !== expect.task)),
          'several',
        ),
      ];
    const namesOne = expect.task !== each.current || /claude|codex|gemini/i.test(text);
    if (
      requests.includes(each) &&
      namesOne &&
      ['review', 'retry', 'handoff', 'rival'].includes(expect.action) &&
      random() < 0.7
    )
      return [
        {
          ...each,
          text: `${text}${chosen(pick(sections.get('WITH') ?? []))} ${pick(sections.get('I') ?? [])}`,
        },
      ];
    if (!expect.passes || expect.passes === text || expect.then) return random() < 0.4 ? [slipped] : [];
    const alike = cases.filter((other) => other.expect.action === expect.action && other.expect.passes);
    return [1, 2].map(() => {
      const { passes = '' } = pick(alike).expect;
      return {
        ...each,
        text: text.replace(expect.passes ?? '', () => passes),
        expect: { ...expect, passes },
      };
    });
  });
}

/** Two letters swapped, or one left out. */
function withSlip(text: string): string {
  const at = Math.floor(random() * text.length);
  const [, first = '', second = ''] = /^\p{L}(\p{L})(\p{L})/u.exec(text.slice(at)) ?? [];
  return second ? text.slice(0, at + 1) + second + pick([first, '']) + text.slice(at + 3) : text;
}

function judged(
  { text, current, expect, isStep }: Case,
  { context, numbers }: World,
): Omit<TrainingCase, 'weight'> {
  const focus = numbers[current ?? ''];
  const task = numbers[expect.task ?? ''];
  const action = expect.then ? 'several' : expect.action;
  const isPlain =
    action === 'message' ||
    (action === 'continue' && task === focus) ||
    (action === 'new' && focus === undefined);
  const wanted = action === 'continue' ? 'message' : action;
  const isRight: Judge = (request, { by, target }, step) => {
    if (action === 'ask')
      return by !== 'focus' ? target.task === undefined : step()?.action === 'ask' && request !== 'redirect';
    if (request === 'message' && by === 'focus') return isPlain;
    if (action === 'message') return false;
    if (action === 'new') return request === 'new' && (!isPlain || /task|görev|gorev|new|yeni/i.test(text));
    const isOwnAgent = action === 'continue' && request === 'handoff';
    if ((request !== wanted && !isOwnAgent) || (task === undefined ? by !== 'focus' : target.task !== task))
      return false;
    const got = step();
    if (!got) return request === 'several' || request === 'unclear';
    const instruction = 'instruction' in got ? got.instruction : undefined;
    return (
      got.action === action && (expect.passes === undefined || instruction?.includes(expect.passes) === true)
    );
  };
  const isLabelRight: Judge = (request, { by, target }) => {
    if ((request === 'message' && by === 'focus') || (isPlain && action !== 'new'))
      return request === 'message' && by === 'focus' && isPlain && !/^\W*(new|yeni)/i.test(text);
    return request === wanted && (task === undefined ? by === 'focus' : target.task === task);
  };
  const hasLabel = isPlain || ['continue', 'new', 'remember'].includes(action);
  return {
    text,
    context: { ...context, focus, isStep },
    isRight,
    isLabelRight: hasLabel ? isLabelRight : undefined,
  };
}

/**
 * A frames file has sections, each under a line `# NAME`. A section named after a request holds sentences that make it,
 * with choices `(a|b|)`. Any other is a list of fillers for `{NAME}`. `{T}` and `{U}` name two tasks other than the focus,
 * `{N}` and `{M}` are their numbers, `{A}` is an agent that is new to the task, `{L}` its last, `{P}` a project and `{X}` no task's number.
 * In Turkish, `{T:e}` and the like add a case ending. A sentence is about `{T}` if it names it, except under `message`.
 */
function casesOfFrames(
  lang: string,
  sections: Map<string, string[]>,
  worlds: World[],
  followUps: Case[],
): Case[] {
  return [...sections].flatMap(([action, frames]) =>
    (/^[a-z]/.test(action) ? frames : action === 'I' ? frames : []).flatMap((frame) =>
      Array.from({ length: timesFor(frame) }, (): Case => {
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
          ...(random() < 0.6 && { I: pick(followUps).text }),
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
        const passes =
          action === 'continue' && frame.includes('{I}') && text.includes(typed(values.I ?? '\0'))
            ? typed(values.I ?? '')
            : undefined;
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

function sectionsOf(lang: string): Map<string, string[]> {
  const sections = read('frames', `${lang}.txt`)
    .split(/^# /m)
    .map((section) => section.split('\n').filter(Boolean));
  return new Map(sections.map(([name = '', ...lines]) => [name, lines]));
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
