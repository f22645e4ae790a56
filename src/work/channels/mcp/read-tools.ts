import path from 'node:path';
import { readablePatch } from '../../../changes/patch';
import type { Scope } from '../../../contract/diff';
import type { SearchHit } from '../../../contract/operations/search';
import { DevamError } from '../../../model/errors';
import type { Run } from '../../../model/run';
import { oneLine, plural } from '../../../model/text';
import type { Turn } from '../../../model/turn';
import { changesToReview } from '../../changes/changes-to-review';
import { diffOf } from '../../changes/diffs';
import { checkpointRunningTurns } from '../../changes/running-turns';
import { isAtOrUnder } from '../../changes/steps';
import { projectAt } from '../../core/find-project';
import type { OpenProject, TaskContext } from '../../core/projects';
import { fileList, nameOfRun, paragraphs, quote } from '../../core/prose';
import { authorOf, runNamed, runsOf } from '../../core/run-state';
import type { Operation } from '../../core/work';
import { answerForAgents, findingSummary } from '../../findings/describe-findings';
import { introOf, labelForAgents, placeOf, writeBrief } from '../../memory/brief';
import { loadMemory, memoryOf } from '../../memory/lines';
import { why } from '../../projects/why';
import { searchText } from '../../search/search-text';
import { summariseTask } from '../../tasks/task-summary';
import { resolveMcpCaller, resolveTask } from './mcp-caller';

export const readRecord: Operation<'mcp.read_task'> = async (
  work,
  { task, run, turn, offset },
  { caller },
) => {
  const { context, own } = await resolveTask(work, caller, task);
  if (run === undefined && turn === undefined) return pageOf(await describeTask(context, own), offset);
  const meant = run === undefined && own ? authorOf(context, own) : runNamed(context, run);
  return pageOf(describeTurn(context, meant, turn), offset);
};

async function describeTask(context: TaskContext, own: Run | undefined): Promise<string> {
  const { status, runs } = summariseTask(context);
  const lines = runs.map(({ number, agentName, role, standing, turnCount }) => {
    const you = number === own?.number ? ' (you)' : '';
    return `- Run ${number}${you}: ${agentName}, ${role}, ${standing}, ${plural(turnCount, 'turn')}`;
  });
  const findings = context.project.store.find('finding', { taskId: context.task.id, state: 'open' });
  return paragraphs(
    `This task is ${status}. In its record, "I" is the person whose task it is.`,
    await writeBrief(context),
    runs.length > 0 && `## Runs\n\n${lines.join('\n')}`,
    findings.length > 0 &&
      `## Open findings\n\n${findings.map((each) => `- ${findingSummary(each)}`).join('\n')}`,
  );
}

/** One turn, uncut: the run's latest when none is named. */
function describeTurn(context: TaskContext, run: Run, number: number | undefined): string {
  const { project } = context;
  const { store } = project;
  const runId = run.id;
  const turn = store.first('turn', number === undefined ? { runId } : { runId, number }, {
    order: '-number',
  });
  if (!turn) {
    const has = plural(store.count('turn', { runId }), 'turn');
    throw new DevamError('not-found', `Run ${run.number} has no such turn. It has ${has}.`);
  }
  const files = store.pick('file', ['path'], { turnId: turn.id });
  const { said, answer } = wordsOf(context, run, turn);
  return paragraphs(
    `# ${nameOfRun(project, run)}, turn ${turn.number}: ${turn.state}, ${new Date(turn.startedAt).toISOString()}`,
    ...said.map(({ by, text }) => `${by} said:\n${quote(text, Infinity)}`),
    answer && `It answered:\n${quote(answer, Infinity)}`,
    turn.failure && `It failed with:\n${quote(turn.failure.message, Infinity)}`,
    files.length > 0 && `It changed ${fileList(files, 200)}.`,
  );
}

/** What was said in a turn, less what the person has had forgotten and with their corrections. */
function wordsOf(context: TaskContext, run: Run, turn: Turn) {
  const { project, task } = context;
  const { scrub } = memoryOf(context);
  const said = project.store.find('message', { runId: run.id, turnId: turn.id }).map((message) => {
    const amendment = message.text === task.goal ? task.amendment : message.amendment;
    const isAgents = message.fromRun ?? (task.goalBy !== undefined && message.text.startsWith(task.goal));
    const text = amendment?.forgotten ? '' : (amendment?.text ?? scrub(message.text));
    return { by: isAgents ? 'An agent' : 'The person', text };
  });
  return { said: said.filter(({ text }) => text), answer: scrub(answerForAgents(project, run, turn) ?? '') };
}

export const readMemory: Operation<'mcp.read_memory'> = async (work, { task, offset }, { caller }) => {
  const { context } = await resolveTask(work, caller, task);
  const lines = (await loadMemory(context)).lines.map((line) => {
    const kind = line.scope === 'project' ? `${line.kind}, for the whole project` : line.kind;
    const outcome = line.passed === undefined ? '' : line.passed ? 'passed: ' : 'failed: ';
    const text = line.steps?.map((step) => `\n${step.state}: ${step.text}`).join('') ?? line.text;
    return `- ${placeOf(line)}(${kind}) ${introOf(line)}${outcome}${text.replace(/\n+/g, '\n  ')}`;
  });
  const opening = `What ${labelForAgents(context)} remembers, oldest first. "I" is the person. [1.4] is run 1, turn 4.`;
  return pageOf(paragraphs(opening, lines.join('\n')), offset);
};

const mostOrigins = 20;

export const whyIsItHere: Operation<'mcp.why'> = async (work, input, connection) => {
  const { project, run } = await resolveMcpCaller(work, connection.caller);
  const file = path.resolve(run?.directory ?? connection.caller.directory ?? '', input.file);
  const found = await projectAt(work, path.dirname(file)).catch(() => undefined);
  if (found?.entry.id !== project.id)
    throw new DevamError('not-found', `${input.file} is not a file of ${project.entry().name}.`);

  const origins = await why(work, { file, line: input.line }, connection);
  const lines = origins.slice(0, mostOrigins).flatMap((origin) => {
    const place = placeInRecord(project, origin);
    if (!place?.run || !place.turn) return [];
    const { said } = wordsOf(place.context, place.run, place.turn);
    const words = said
      .slice(0, 3)
      .map(({ by, text }) => `\n  ${by} said: ${oneLine(text, 600)}`)
      .join('');
    return `${labelForAgents(place.context)}, ${nameOfRun(project, place.run)}, turn ${origin.turn}${words}`;
  });
  const more =
    origins.length > mostOrigins && `${plural(origins.length - mostOrigins, 'earlier turn')} left out.`;
  return paragraphs(lines.join('\n'), more) || 'No run wrote that.';
};

function placeInRecord(project: OpenProject, numbers: { task: number; run?: number; turn?: number }) {
  const { store } = project;
  const task = store.first('task', { number: numbers.task });
  const run = task && store.first('run', { taskId: task.id, number: numbers.run ?? null });
  const turn = run && store.first('turn', { runId: run.id, number: numbers.turn ?? null });
  return task && { context: { project, task }, run, turn };
}

/** Fifty pages. Files beyond it are listed, and can be asked for by path. */
const longestPatch = 1_000_000;

export const readDiff: Operation<'mcp.read_diff'> = async (work, input, { caller }) => {
  const { turn, offset } = input;
  const { context, own } = await resolveTask(work, caller, input.task);
  const run = input.run ?? own?.number;
  const scope: Scope = turn === undefined ? { of: 'run', run } : { of: 'turn', run, turn };
  await checkpointRunningTurns(work, context, runsOf(context));
  const { title, notes, ...diff } = await diffOf(context, scope);
  const isUnderReview = own?.role === 'review' && input.run === undefined && turn === undefined;
  const files = isUnderReview ? await changesToReview(context, authorOf(context, own)) : diff.files;

  const place = input.path ?? '';
  const chosen = files.filter((file) => isAtOrUnder(place, file.path));
  const nothing = place ? 'Nothing changed at that path.' : 'No files changed.';
  const patch = await readablePatch(chosen, context.project.contents, longestPatch);
  return pageOf(paragraphs(memoryOf(context).scrub(title), ...notes.map(String), patch || nothing), offset);
};

export const searchProject: Operation<'mcp.search_history'> = async (work, { query, limit }, connection) => {
  const { project } = await resolveMcpCaller(work, connection.caller);
  const hits = await searchText(work, { query, limit, project: project.id });
  return (
    hits.flatMap((hit) => describeHit(project, hit)).join('\n') ||
    `Nothing in the history of ${project.entry().name} has all of those words.`
  );
};

/** Nothing, for a match in words that agents are not to be told. */
function describeHit(project: OpenProject, hit: SearchHit): string[] {
  const found = placeInRecord(project, hit);
  if (!found) return [];
  const { context, run, turn } = found;
  const { scrub } = memoryOf(context);
  const { goal, amendment } = context.task;
  const { text } = hit.snippet;
  // A snippet may be too short to be known as an echo, so it is looked for in what is left of the whole.
  let whole = scrub(text);
  if (hit.in === 'goal') whole = amendment?.forgotten ? '' : (amendment?.text ?? goal);
  if (run && turn && (hit.in === 'prompt' || hit.in === 'answer')) {
    const { said, answer } = wordsOf(context, run, turn);
    whole = [...said.map((each) => each.text), answer].join(' ');
  }
  const letters = (some: string) => some.replace(/[^\p{L}\p{N}]/gu, '');
  if (!letters(whole).includes(letters(text))) return [];

  const place = [hit.run && `run ${hit.run}`, hit.turn && `turn ${hit.turn}`, hit.in]
    .filter(Boolean)
    .join(', ');
  const day = new Date(hit.at).toISOString().slice(0, 10);
  return [`${labelForAgents(context)} (${hit.status}, ${day})\n  ${place}: ${oneLine(text, 400)}`];
}

/** Within what Claude Code and Codex take of one tool's answer before they cut it themselves. */
const pageLength = 20_000;

/** The part of `text` that starts at `offset`, and how to ask for the next. */
function pageOf(text: string, offset: number): string {
  const page = text.slice(offset, offset + pageLength);
  if (offset + page.length >= text.length) return page || `There is nothing past offset ${text.length}.`;
  const whole = page.replace(/[\ud800-\udbff]$/, '');
  const next = offset + whole.length;
  return `${whole}\n\n[${text.length - next} more characters. Call again with offset ${next}.]`;
}
