import type { MemoryLine } from '../../contract/operations/memory';
import { withoutEchoesOf } from '../../memory/compare';
import { foldPastes } from '../../memory/pastes';
import { isAcknowledgement, questionAnswered } from '../../memory/replies';
import type { Approval } from '../../model/approval';
import type { Amendment, Fact } from '../../model/memory';
import type { RecordOf } from '../../model/records';
import { oneLine } from '../../model/text';
import { describeAsk } from '../core/describe-ask';
import type { OpenProject, TaskContext } from '../core/projects';
import { fileList } from '../core/prose';
import { currentRun, runsOf } from '../core/run-state';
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
  for (const { amendment = {}, ...draft } of drafts) {
    if (amendment.forgotten) continue;
    const { pinned = false, text = draft.agent ? scrub(draft.text) : draft.text, correctedAt } = amendment;
    const steps = amendment.text === undefined ? draft.steps?.filter((step) => scrub(step.text)) : undefined;
    const about = draft.about && scrub(draft.about);
    const line: MemoryLine = { scope: 'task', ...draft, text, about, steps, pinned, correctedAt };
    const key = [
      line.scope,
      line.agent,
      about,
      text
        .toLowerCase()
        .replace(/[\s.!]+/g, ' ')
        .trim(),
    ].join('\0');
    const earlier = sayings.get(key) ?? [];
    if (earlier[0]?.kind !== 'goal') sayings.delete(key);
    if (text) sayings.set(key, [...earlier, line]);
  }

  const repeats = new Map<string, string[]>();
  const lines = [...sayings.values()].flatMap((same) => {
    const line = same.findLast(({ kind }) => kind === 'goal' || kind === 'remembered') ?? same.at(-1);
    if (!line) return [];
    if (same.length > 1)
      repeats.set(
        line.id,
        same.map(({ id }) => id),
      );
    return { ...line, pinned: same.some(({ pinned }) => pinned) };
  });
  return { lines, repeats, scrub };
}

function timelineOf(context: TaskContext) {
  const runs = runsOf(context);
  const runNumbers = new Map(runs.map(({ id, number }) => [id, number]));
  const directory = currentRun(context, runs)?.directory;
  const fields = ['id', 'runId', 'number', 'startedAt', 'endedAt'] as const;
  const turns = context.project.store.pick(
    'turn',
    fields,
    { taskId: context.task.id },
    { order: 'startedAt' },
  );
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
  const { store } = context.project;
  const { id: taskId, goal } = freshTask(context);
  const fields = ['id', 'runId', 'turnId', 'text', 'sentAt', 'fromRun', 'command', 'amendment'] as const;
  const messages = store.pick('message', fields, { taskId, state: ['delivered', 'unconfirmed', 'noted'] });
  return messages.flatMap((message): Draft[] => {
    const { id, runId, sentAt: at, amendment } = message;
    // A task that was only written down starts with its goal, and whatever was added then.
    const opensWithGoal = `${message.text}\n\n`.startsWith(`${goal}\n\n`);
    const text = foldPastes(opensWithGoal ? message.text.slice(goal.length) : message.text);
    if (!text || (message.command && !/\s/.test(text))) return [];
    const about = questionAnswered(
      text,
      () => store.pick('turn', ['answer'], { id: timeline.lastEnded(runId, at)?.id ?? '' })[0]?.answer,
    );
    if (!about && isAcknowledgement(text)) return [];
    const agent = message.fromRun ? 'an agent, through the command line' : undefined;
    return [{ id: `m-${id}`, kind: 'said', text, about, agent, ...timeline.placeOf(message), at, amendment }];
  });
}

function approvalLines({ project, task }: TaskContext, timeline: Timeline): Draft[] {
  return project.store.find('approval', { taskId: task.id, state: 'resolved' }).flatMap((approval) => {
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

const isReport = ({ kind }: { kind: string }) => ['plan', 'steps', 'summary', 'check'].includes(kind);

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
