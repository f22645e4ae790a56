import { setImmediate } from 'node:timers/promises';
import { inSlices } from '../../changes/change-detector';
import type { MemoryLine } from '../../contract/operations/memory';
import { withoutEchoesOf } from '../../memory/compare';
import { foldPastes } from '../../memory/pastes';
import { isAcknowledgement, questionAnswered } from '../../memory/replies';
import { memoized } from '../../memory/select';
import type { Approval } from '../../model/approval';
import type { Amendment, Fact } from '../../model/memory';
import type { RecordOf } from '../../model/records';
import { oneLine } from '../../model/text';
import { describeAsk } from '../core/describe-ask';
import type { OpenProject, TaskContext } from '../core/projects';
import { fileList } from '../core/prose';
import { currentRun, runsOf } from '../core/run-state';
import { taskRows } from '../core/task-rows';
import { earlierTasks, freshTask } from '../core/task-state';
import { findingSummary } from '../findings/describe-findings';

/** The kinds of record that lines are made from, by the letter that a line's id begins with. */
const sourceKinds = { g: 'task', m: 'message', a: 'approval', d: 'finding', r: 'revert', f: 'fact' } as const;
type SourceKind = (typeof sourceKinds)[keyof typeof sourceKinds];
type Source = { [K in SourceKind]: { kind: K; record: RecordOf<K> } }[SourceKind];

export interface Memory {
  /** The project's lines, then the task's, oldest first. */
  lines: MemoryLine[];
  /** For a line that was said more than once, the ids of every saying. */
  repeats: Map<string, string[]>;
  /** Takes what the person has forgotten or corrected out of an agent's prose, which may repeat it. */
  scrub: (prose: string) => string;
}

type Draft = Omit<MemoryLine, 'scope' | 'pinned'> & { scope?: 'project'; amendment?: Amendment };
type Timeline = ReturnType<typeof timelineOf>;

const messageRows = taskRows('message', [
  'runId',
  'turnId',
  'text',
  'state',
  'sentAt',
  'fromRun',
  'command',
  'amendment',
]);
const turnRows = taskRows('turn', ['runId', 'number', 'startedAt', 'endedAt']);
const approvalRows = taskRows('approval', ['answered']);

/** Like `memoryOf`, for a task that may be long: what has not been read before is read in slices. */
export async function loadMemory(context: TaskContext): Promise<Memory> {
  const { goal } = freshTask(context);
  const unread = messageRows(context.project.store, context.task.id).filter((message) => !gists.has(message));
  if (unread.length > mostReadAtOnce) {
    await setImmediate();
    const timeline = timelineOf(context);
    await inSlices(unread, (message) => gistOf(context, timeline, goal, message));
  }
  return memoryOf(context);
}

/** Messages, which take about a millisecond for every twenty. */
const mostReadAtOnce = 100;

/** All that a task remembers. It is derived from the record on each read, so older stores have it too. */
export function memoryOf(context: TaskContext): Memory {
  return finish([...projectLines(context.project), ...inheritedLines(context), ...ownLines(context)]);
}

/** A long chain of tasks would bury this one's own lines. Its first task is kept all the same, as it may hold the plan. */
const mostInherited = 5;

/** What was settled in the tasks that this one follows or comes from, the earliest first. */
function inheritedLines(context: TaskContext): Draft[] {
  const chain = earlierTasks(context, ({ after, from }) => after ?? from);
  const { goal } = context.task;
  return chain
    .filter((_task, at) => at < mostInherited || at === chain.length - 1)
    .reverse()
    .flatMap((earlier) =>
      ownLines(earlier)
        .filter(({ kind }) =>
          kind === 'goal' ? earlier.task.goal !== goal : kind === 'plan' || !isReport({ kind }),
        )
        .map((line): Draft => {
          const kind = line.kind === 'goal' ? 'said' : line.kind;
          return {
            ...line,
            kind,
            from: earlier.task.number,
            run: undefined,
            turn: undefined,
            proposed: undefined,
          };
        }),
    );
}

function ownLines(context: TaskContext): Draft[] {
  const timeline = timelineOf(context);
  const facts = context.project.store
    .find('fact', { taskId: context.task.id })
    .filter((fact) => !isReport(fact) || timeline.isCurrentAttempt(fact.runId));
  const said = messageLines(context, timeline);
  const own = [
    ...said,
    ...approvalLines(context, timeline),
    ...dismissedLines(context),
    ...revertedLines(context, timeline, said),
    ...latestReports(facts).flatMap((fact) => factLine(fact, timeline.placeOf(fact))),
  ];
  return [...goalLine(context), ...own.sort((a, b) => a.at - b.at)];
}

export function projectMemoryOf(project: OpenProject): Memory {
  return finish(projectLines(project));
}

/** The record that a line is made from, if this project has it. */
export function sourceOf({ store }: OpenProject, lineId: string): Source | undefined {
  const kind = Object.entries(sourceKinds).find(([letter]) => lineId.startsWith(`${letter}-`))?.[1];
  const record = kind && store.get(kind, lineId.slice(2));
  return record && ({ kind, record } as Source);
}

/** Applies the person's amendments, and keeps the last saying of each line, since later words override earlier ones. */
function finish(drafts: Draft[]): Memory {
  const withdrawn = drafts.filter(({ amendment }) => amendment?.forgotten || amendment?.text !== undefined);
  const scrub = withoutEchoesOf(withdrawn.map(({ text }) => text));
  const sayings = new Map<string, MemoryLine[]>();
  for (const draft of drafts) {
    const { forgotten, pinned = false, text: correction, correctedAt } = draft.amendment ?? {};
    if (forgotten) continue;
    const { id, scope = 'task', kind, agent, from, run, turn, at, passed, proposed } = draft;
    const text = correction ?? (agent ? scrub(draft.text) : draft.text);
    const steps = correction === undefined ? draft.steps?.filter((step) => scrub(step.text)) : undefined;
    const about = draft.about && scrub(draft.about);
    const key = `${scope}\0${agent ?? ''}\0${about ?? ''}\0${plainly(text)}`;
    const earlier = sayings.get(key) ?? [];
    if (earlier[0]?.kind !== 'goal') sayings.delete(key);
    earlier.push({
      id,
      scope,
      kind,
      text,
      about,
      agent,
      from,
      run,
      turn,
      at,
      pinned,
      correctedAt,
      steps,
      passed,
      proposed,
    });
    if (text) sayings.set(key, earlier);
  }

  const repeats = new Map<string, string[]>();
  const lines = [...sayings.values()].flatMap((same) => {
    const line = same.findLast(({ kind }) => kind === 'goal' || kind === 'remembered') ?? same.at(-1);
    if (!line || same.length === 1) return line ?? [];
    repeats.set(
      line.id,
      same.map(({ id }) => id),
    );
    return { ...line, pinned: same.some(({ pinned }) => pinned) };
  });
  return { lines, repeats, scrub };
}

const plainly = memoized((text) =>
  text
    .toLowerCase()
    .replace(/[\s.!]+/g, ' ')
    .trim(),
);

function timelineOf(context: TaskContext) {
  const runs = runsOf(context);
  const runNumbers = new Map(runs.map(({ id, number }) => [id, number]));
  const directory = currentRun(context, runs)?.directory;
  const turns = turnRows(context.project.store, context.task.id).sort((a, b) => a.startedAt - b.startedAt);
  const byId = new Map(turns.map((turn) => [turn.id, turn]));
  return {
    placeOf: ({ runId = '', turnId = '' }) => ({
      run: runNumbers.get(runId),
      turn: byId.get(turnId)?.number,
    }),
    /** A reviewer's to-do list, or a losing rival's tests, say nothing of where the work stands. */
    isCurrentAttempt: (runId = '') =>
      runs.some((run) => run.id === runId && run.role === 'work' && run.directory === directory),
    lastBegun: (runId: string, by: number) =>
      turns.findLast((turn) => turn.runId === runId && turn.startedAt <= by),
    lastEnded: (runId: string, by: number) =>
      turns.findLast((turn) => turn.runId === runId && (turn.endedAt ?? Infinity) <= by),
  };
}

function goalLine(context: TaskContext): Draft[] {
  const { id, goal, goalBy: agent, createdAt, amendment } = freshTask(context);
  return goal
    ? [{ id: `g-${id}`, kind: 'goal', text: foldPastes(goal), agent, at: createdAt, amendment }]
    : [];
}

/** What the person said to the task's agents. A message that no agent has had yet is still theirs to edit or drop. */
function messageLines(context: TaskContext, timeline: Timeline): Draft[] {
  const { goal } = freshTask(context);
  return messageRows(context.project.store, context.task.id).flatMap((message): Draft | [] => {
    const { id, sentAt: at, amendment } = message;
    const { text, about } = gistOf(context, timeline, goal, message);
    const agent = message.fromRun ? 'an agent, through the command line' : undefined;
    const { run, turn } = timeline.placeOf(message);
    return text ? { id: `m-${id}`, kind: 'said', text, about, agent, run, turn, at, amendment } : [];
  });
}

type MessageRow = ReturnType<typeof messageRows>[number];
const gists = new WeakMap<MessageRow, { goal: string; text: string; about?: string }>();

/** What a message adds to the memory, and the question that it answers. The text is empty if it adds nothing. */
function gistOf({ project }: TaskContext, timeline: Timeline, goal: string, message: MessageRow) {
  const known = gists.get(message);
  if (known?.goal === goal) return known;
  const { runId, sentAt, state, command } = message;
  // A task that was only written down starts with its goal, and whatever was added then.
  const opensWithGoal = `${message.text}\n\n`.startsWith(`${goal}\n\n`);
  const words = foldPastes(opensWithGoal ? message.text.slice(goal.length) : message.text);
  const counts =
    words && ['delivered', 'unconfirmed', 'noted'].includes(state) && (!command || /\s/.test(words));
  const lastAnswer = () =>
    project.store.pick('turn', ['answer'], { id: timeline.lastEnded(runId, sentAt)?.id ?? '' })[0]?.answer;
  const about = counts ? questionAnswered(words, lastAnswer) : undefined;
  const gist = { goal, text: counts && (about || !isAcknowledgement(words)) ? words : '', about };
  gists.set(message, gist);
  return gist;
}

function approvalLines({ project: { store }, task }: TaskContext, timeline: Timeline): Draft[] {
  // Most approvals only allow, and their requests are bulky.
  const deciding = approvalRows(store, task.id).filter(
    ({ answered }) => answered?.answer && answered.answer.decision !== 'allow',
  );
  return store
    .find('approval', { id: deciding.map(({ id }) => id), state: 'resolved' })
    .flatMap((approval) => {
      const { id, runId, askedAt, answered, amendment } = approval;
      const place = timeline.placeOf({ runId, turnId: timeline.lastBegun(runId, askedAt)?.id });
      const decided = decisionIn(approval);
      return decided ? [{ id: `a-${id}`, ...decided, ...place, at: answered?.at ?? askedAt, amendment }] : [];
    });
}

/** Allowing settles nothing, and neither does a denial with no reason, which is as often "not now" as "never". */
function decisionIn({ ask, answered }: Approval): Pick<Draft, 'kind' | 'text' | 'about'> | undefined {
  const answer = answered?.answer;
  if (answer?.decision === 'deny' && answer.reason?.trim())
    return { kind: 'denial', text: foldPastes(answer.reason), about: oneLine(describeAsk(ask), 200) };
  if (answer?.decision !== 'choose' || ask.kind !== 'questions') return undefined;
  const chosen = ask.questions.map(({ options }, at) =>
    (answer.choices[at] ?? []).map((label) => {
      const description = options.find((option) => option.label === label)?.description;
      return description ? `${label} (${oneLine(description, 160)})` : foldPastes(label);
    }),
  );
  const questions = ask.questions.map(({ text, options }) =>
    [text, options.map(({ label }) => label).join(' / ')].join(' '),
  );
  const text = chosen.map((labels) => labels.join(', ')).join('; ');
  return { kind: 'answer', text, about: oneLine(questions.join(' '), 700) };
}

function dismissedLines({ project, task }: TaskContext): Draft[] {
  return project.store.find('finding', { taskId: task.id, state: 'dismissed' }).flatMap((finding) => {
    const { id, createdAt: at, amendment } = finding;
    const reviewer = project.store.get('run', finding.reviewerId ?? '');
    // A comment of the person's own that they took back forbids nothing.
    return reviewer
      ? [
          {
            id: `d-${id}`,
            kind: 'dismissed',
            text: findingSummary(finding, 300),
            run: reviewer.number,
            at,
            amendment,
          },
        ]
      : [];
  });
}

function revertedLines({ project, task }: TaskContext, timeline: Timeline, said: Draft[]): Draft[] {
  const reverts = project.store.find('revert', {
    taskId: task.id,
    appliedTo: null,
    base: null,
    undoneAt: null,
  });
  // Clearing away an attempt that lost forbids nothing: the one that won may have changed the same files.
  const meant = reverts.filter(({ runId, turn }) => turn !== undefined || timeline.isCurrentAttempt(runId));
  return meant.map(({ id, runId, turn, files, createdAt: at, amendment }) => {
    const { run } = timeline.placeOf({ runId });
    const asked =
      turn === undefined ? undefined : said.find((line) => line.run === run && line.turn === turn);
    const about = asked && oneLine(asked.text, 200);
    return { id: `r-${id}`, kind: 'reverted', text: fileList(files, 10), about, run, turn, at, amendment };
  });
}

/** An agent's account of its work, which a later one replaces. */
export const isReport = ({ kind }: { kind: string }) => ['plan', 'steps', 'summary', 'check'].includes(kind);

/** A later plan, to-do list or summary replaces an earlier run's, and so does a later result of the same check. */
function latestReports(facts: Fact[]): Fact[] {
  const keyOf = (fact: Fact) => {
    if (fact.kind === 'check') return fact.text.split('\n', 1)[0];
    return isReport(fact) ? fact.kind : fact.id;
  };
  const inOrder = facts.toSorted((a, b) => a.createdAt - b.createdAt);
  return [...new Map(inOrder.map((fact) => [keyOf(fact), fact])).values()];
}

function projectLines({ store }: OpenProject): Draft[] {
  return store.find('fact', { taskId: null }).flatMap((fact) => factLine(fact, { scope: 'project' }));
}

function factLine(fact: Fact, place: Partial<Draft>): Draft[] {
  const { id, kind, text, agent, steps, passed, proposed, amendment, createdAt: at } = fact;
  return kind === 'declined'
    ? []
    : [{ id: `f-${id}`, kind, text, agent, steps, passed, proposed, at, amendment, ...place }];
}
