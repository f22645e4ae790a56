import { readablePatch } from '../../../changes/patch';
import type { Scope } from '../../../contract/diff';
import type { SearchHit } from '../../../contract/operations/search';
import { DevamError } from '../../../model/errors';
import type { Run } from '../../../model/run';
import { oneLine, plural } from '../../../model/text';
import { changesToReview } from '../../changes/changes-to-review';
import { diffOf } from '../../changes/diffs';
import { checkpointRunningTurns } from '../../changes/running-turns';
import { isAtOrUnder } from '../../changes/steps';
import type { TaskContext } from '../../core/projects';
import { fileList, nameOfRun, paragraphs, quote } from '../../core/prose';
import { authorOf, runNamed, runsOf } from '../../core/run-state';
import type { Operation } from '../../core/work';
import { answerForAgents, findingSummary } from '../../findings/describe-findings';
import { briefOf } from '../../memory/brief';
import { searchText } from '../../search/search-text';
import { summariseTask } from '../../tasks/task-summary';
import { resolveMcpCaller, resolveTask } from './mcp-caller';

export const readRecord: Operation<'mcp.read_task'> = async (
  work,
  { task, run, turn, offset },
  { caller },
) => {
  const { context, own } = await resolveTask(work, caller, task);
  if (run === undefined && turn === undefined) return pageOf(describeTask(context, own), offset);
  const meant = run === undefined && own ? authorOf(context, own) : runNamed(context, run);
  return pageOf(describeTurn(context, meant, turn), offset);
};

function describeTask(context: TaskContext, own: Run | undefined): string {
  const { status, runs } = summariseTask(context);
  const lines = runs.map(({ number, agentName, role, standing, turnCount }) => {
    const you = number === own?.number ? ' (you)' : '';
    return `- Run ${number}${you}: ${agentName}, ${role}, ${standing}, ${plural(turnCount, 'turn')}`;
  });
  const findings = context.project.store.find('finding', { taskId: context.task.id, state: 'open' });
  return paragraphs(
    `This task is ${status}. In its record, "I" is the person whose task it is.`,
    briefOf(context),
    runs.length > 0 && `## Runs\n\n${lines.join('\n')}`,
    findings.length > 0 &&
      `## Open findings\n\n${findings.map((each) => `- ${findingSummary(each)}`).join('\n')}`,
  );
}

/** One turn, uncut: the run's latest when none is named. */
function describeTurn({ project }: TaskContext, run: Run, number: number | undefined): string {
  const { store } = project;
  const runId = run.id;
  const turn = store.first('turn', number === undefined ? { runId } : { runId, number }, {
    order: '-number',
  });
  if (!turn) {
    const has = plural(store.count('turn', { runId }), 'turn');
    throw new DevamError('not-found', `Run ${run.number} has no such turn. It has ${has}.`);
  }
  const messages = store.pick('message', ['text'], { runId, turnId: turn.id }).filter(({ text }) => text);
  const files = store.pick('file', ['path'], { turnId: turn.id });
  const answer = answerForAgents(project, run, turn);
  return paragraphs(
    `# ${nameOfRun(project, run)}, turn ${turn.number}: ${turn.state}, ${new Date(turn.startedAt).toISOString()}`,
    ...messages.map(({ text }) => `The person said:\n${quote(text, Infinity)}`),
    answer && `It answered:\n${quote(answer, Infinity)}`,
    turn.failure && `It failed with:\n${quote(turn.failure.message, Infinity)}`,
    files.length > 0 && `It changed ${fileList(files, 200)}.`,
  );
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
  const chosen = files.filter(({ path }) => isAtOrUnder(place, path));
  const nothing = place ? 'Nothing changed at that path.' : 'No files changed.';
  const patch = await readablePatch(chosen, context.project.contents, longestPatch);
  return pageOf(paragraphs(title, ...notes, patch || nothing), offset);
};

export const searchProject: Operation<'mcp.search_history'> = async (work, { query, limit }, connection) => {
  const { project } = await resolveMcpCaller(work, connection.caller);
  const hits = await searchText(work, { query, limit, project: project.id });
  return (
    hits.map(describeHit).join('\n') ||
    `Nothing in the history of ${project.entry().name} has all of those words.`
  );
};

function describeHit({ task, title, status, at, run, turn, in: part, snippet }: SearchHit): string {
  const place = [run && `run ${run}`, turn && `turn ${turn}`, part].filter(Boolean).join(', ');
  const day = new Date(at).toISOString().slice(0, 10);
  return `#${task} ${title} (${status}, ${day})\n  ${place}: ${oneLine(snippet.text, 400)}`;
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
