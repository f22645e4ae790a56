import { inSlices } from '../../changes/change-detector';
import type { MemoryLine, memoryOperations } from '../../contract/operations/memory';
import { msg } from '../../i18n/phrase';
import { fitPassages, readSentences } from '../../memory/select';
import { DevamError } from '../../model/errors';
import { groupBy } from '../../model/group-by';
import { limits } from '../../model/limits';
import type { Amendment, Fact } from '../../model/memory';
import { labelOf } from '../../model/task';
import { pacer } from '../../platform/pacer';
import { put, type Change } from '../../store/change';
import type { OpenProject, TaskContext } from '../core/projects';
import { followRedirects } from '../core/task-state';
import type { HandlerTable, Operation, Work } from '../core/work';
import { loadMemory, memoryOf, projectMemoryOf, sourceOf } from '../memory/lines';
import { offersFor } from '../memory/offers';
import { workStateOf } from '../memory/work-state';
import { spreadNews } from '../runs/sync-keeper';

/** A task, or a project by itself. */
type Scope = TaskContext | { project: OpenProject; task?: undefined };

const readMemory: Operation<'memory.read'> = async (work, input) => {
  const scope = await scopeOf(work, input);
  const memory = scope.task ? await loadMemory(scope) : projectMemoryOf(scope.project);
  const { lines } = memory;
  if (!scope.task) return { lines, total: lines.length, highlights: [], offers: [] };
  const pause = pacer();
  const offers = await offersFor(scope, lines);
  await pause();
  const highlights = await highlightsOf(lines);
  await pause();
  return {
    task: scope.task.number,
    lines: input.folded ? folded(lines, highlights) : lines,
    total: lines.length,
    highlights,
    state: workStateOf(scope, memory),
    offers,
  };
};

export const remember: Operation<'memory.remember'> = async (work, { id, text, forProject, ...input }) => {
  const named = await scopeOf(work, input);
  const scope: Scope = forProject ? { project: named.project } : named;
  const { project, task } = scope;
  const fact: Fact = {
    id,
    taskId: task?.id,
    kind: 'remembered',
    text: checkedLine(text),
    createdAt: work.options.now(),
  };
  if (!project.store.get('fact', id)) await commit(work, scope, [put('fact', fact)]);

  const { lines, repeats } = memoryIn(scope);
  const line = lines.find((each) => (repeats.get(each.id) ?? [each.id]).includes(`f-${id}`));
  if (!line) throw new DevamError('conflict', msg`That was remembered, and has been forgotten since.`);
  const summary = task
    ? msg`Remembered for ${labelOf(task)}.`
    : msg`Remembered for every task of ${project.entry().name}.`;
  return { line, task: task?.number, summary };
};

const amendLine: Operation<'memory.amend'> = async (work, { line, text, ...flags }) => {
  const scope = await scopeOfLine(work, line);
  const correction = text !== undefined && { text: checkedLine(text), correctedAt: work.options.now() };
  const given = Object.entries(flags).filter(([, value]) => typeof value === 'boolean');
  const amendment: Amendment = { ...Object.fromEntries(given), ...correction };
  const changes = (memoryIn(scope).repeats.get(line) ?? [line]).flatMap((id) => {
    const source = sourceOf(scope.project, id);
    return source
      ? put(source.kind, { ...source.record, amendment: { ...source.record.amendment, ...amendment } })
      : [];
  });
  scope.project.commit(scope.task, changes);

  // A message that still waits may hold a brief that was written before.
  const { scrub } = memoryIn(scope);
  const unsent = scope.project.store.find('message', { taskId: scope.task?.id, state: ['queued', 'held'] });
  const scrubbed = unsent.flatMap((message) =>
    message.preamble ? put('message', { ...message, preamble: scrub(message.preamble) }) : [],
  );
  await commit(work, scope, scrubbed);
};

const answerOffer: Operation<'memory.offer'> = async (work, { id, task, offer, accept }) => {
  const context = followRedirects(await work.projects.task(task));
  const { project } = context;
  const createdAt = work.options.now();
  const proposal = offer.line === undefined ? undefined : sourceOf(project, offer.line);
  let fact: Fact = { id, kind: accept ? 'remembered' : 'declined', text: checkedLine(offer.text), createdAt };
  if (proposal?.kind === 'fact') {
    const toProject = { taskId: undefined, runId: undefined, turnId: undefined, createdAt };
    fact = { ...proposal.record, proposed: undefined, ...(accept && toProject) };
  }
  await commit(work, { project }, [put('fact', fact)]);
};

export const memoryHandlers: HandlerTable<typeof memoryOperations> = {
  'memory.read': readMemory,
  'memory.remember': remember,
  'memory.amend': amendLine,
  'memory.offer': answerOffer,
};

/** What the brief would keep of the person's messages if it had room for about six. */
async function highlightsOf(lines: MemoryLine[]): Promise<string[]> {
  const said = lines.filter(({ kind, pinned, agent }) => kind === 'said' && !pinned && !agent);
  await inSlices(said, ({ text }) => readSentences(text));
  const kept = fitPassages(
    said.map(({ text }) => ({ text, overhead: 60, weight: 1 })),
    750,
  );
  return said.filter((_line, at) => kept[at] !== undefined).map(({ id }) => id);
}

const mostOfAKind = 50;

function folded(lines: MemoryLine[], highlights: string[]): MemoryLine[] {
  const kinds = groupBy(lines, ({ kind, agent }) => (kind === 'said' && !agent ? undefined : kind));
  const latest = new Set([...kinds].flatMap(([kind, some]) => (kind ? some.slice(-mostOfAKind) : [])));
  return lines.filter((line) => line.pinned || latest.has(line) || highlights.includes(line.id));
}

function memoryIn(scope: Scope) {
  return scope.task ? memoryOf(scope) : projectMemoryOf(scope.project);
}

/** Live agents get the change with their next prompt, and in the brief that follows a compaction. */
async function commit(work: Work, { project, task }: Scope, changes: Change[]): Promise<void> {
  project.commit(task, changes);
  await spreadNews(work, project, task?.id);
}

async function scopeOf(work: Work, { task, project }: { task?: number; project?: string }): Promise<Scope> {
  if (task === undefined && project !== undefined) return { project: await work.projects.open(project) };
  const number = task ?? work.person.get().focus?.task;
  if (number === undefined)
    throw new DevamError('bad-input', msg`No task is in focus. Name a task, or the project.`);
  return followRedirects(await work.projects.task(number));
}

async function scopeOfLine(work: Work, line: string): Promise<Scope> {
  for (const project of await work.projects.all()) {
    const source = sourceOf(project, line);
    if (!source) continue;
    const task =
      source.kind === 'task' ? source.record : project.store.get('task', source.record.taskId ?? '');
    return task ? { project, task } : { project };
  }
  throw new DevamError('not-found', msg`No line of memory has the id ${line}. \`devam memory\` lists them.`);
}

function checkedLine(text: string): string {
  if (!text.trim())
    throw new DevamError('bad-input', msg`There is nothing to remember. Type what should hold.`);
  if (text.length <= limits.memoryLineLength) return text.trim();
  throw new DevamError(
    'too-large',
    msg`That is ${text.length} characters, and a line of memory holds ${limits.memoryLineLength}. Put it in the notes, or in a file.`,
  );
}
