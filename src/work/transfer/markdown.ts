import type {
  FindingRecord,
  MessageRecord,
  RunRecord,
  TaskRecord,
  TurnRecord,
} from '../../contract/task-record';
import type { FileChange } from '../../model/file-change';
import { visible } from '../../model/text';
import type { Usage } from '../../model/turn';
import { fenced, paragraphs } from '../core/prose';

type Clock = (time: number) => string;

/** Times as `2026-03-14 09:30` in one time zone. */
export function clockIn(timeZone: string): Clock {
  const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  return (time) => format.format(time);
}

/** A task for reading. What people and agents wrote is fenced or escaped, so none of it can become a link, an image or HTML. */
export function markdownOf(task: TaskRecord, clock: Clock): string {
  const { approvals, findings, reverts } = task;
  return paragraphs(
    `# #${task.number} ${inline(task.title)}`,
    facts(inline(task.project.name), task.status, `started ${clock(task.createdAt)}`, spent(task.usage)),
    task.formerTitles.length > 0 && `Formerly: ${task.formerTitles.map(inline).join('; ')}`,
    facts(
      task.issue && `Issue ${code(task.issue.url)}`,
      task.pullRequest && `Pull request ${code(task.pullRequest.url)}`,
      task.pullRequest?.state,
    ),
    block('## Goal', task.goal),
    block('## Notes', task.notes),
    ...task.runs.map((run) => runSection(run, clock)),
    findings.length > 0 && paragraphs('## Findings', ...findings.map(findingSection)),
    approvals.length > 0 && '## Approvals',
    ...approvals.map(({ run, askedAt, state, answered, command }) =>
      block(
        facts(
          `Run ${run}`,
          clock(askedAt),
          answered?.answer?.decision ?? state,
          answered?.rule && 'by a rule',
        ),
        command,
      ),
    ),
    reverts.length > 0 && '## Reverts and applied worktrees',
    ...reverts.map(({ run, createdAt, appliedTo, undoneAt, paths }) => {
      const did = appliedTo === undefined ? 'reverted' : 'applied';
      return `${facts(`Run ${run} ${did}`, clock(createdAt), undoneAt !== undefined && 'undone')}: ${paths.map(code).join(', ')}`;
    }),
  );
}

function runSection(run: RunRecord, clock: Clock): string {
  const origin = run.follows && `${run.follows.relation} of run ${run.follows.run}`;
  return paragraphs(
    `## Run ${run.number}: ${inline(run.agentName)}`,
    facts(origin ?? run.role, code(run.directory), spent(run.usage)),
    ...run.turns.map((turn) => turnSection(turn, clock)),
    run.messages.length > 0 && '### Messages outside a turn',
    ...run.messages.map(messageSection),
  );
}

function turnSection(turn: TurnRecord, clock: Clock): string {
  return paragraphs(
    `### Turn ${turn.number}`,
    facts(clock(turn.startedAt), turn.state, spent(turn.usage)),
    ...turn.messages.map(messageSection),
    block('**Answer**', turn.answer),
    block('**Failure**', turn.failure?.message),
    turn.check && `Check ${code(turn.check.command)} ${turn.check.passed ? 'passed' : 'failed'}`,
    turn.check?.passed === false && block('**Its output**', turn.check.output),
    turn.files.map(fileItem).join('\n'),
    turn.changesMissing && `No diff: ${inline(turn.changesMissing)}`,
  );
}

function messageSection({ text, state }: MessageRecord): string | false {
  return block(state === 'delivered' ? '**Prompt**' : `**Prompt** (${state})`, text);
}

function findingSection({ severity, path, line, state, text }: FindingRecord): string | false {
  return block(facts(`**${state}**`, severity, path && code(line ? `${path}:${line}` : path)), text);
}

function fileItem({ path, renamedFrom, before, after, binary, added, removed, marks }: FileChange): string {
  const whole = before ? !after && 'deleted' : after && 'added';
  const size = binary ? 'binary' : (before ?? after) && `+${added} −${removed}`;
  return `- ${facts(code(path), renamedFrom ? `renamed from ${code(renamedFrom)}` : whole, size, ...marks)}`;
}

function spent(usage: Usage | undefined): string | undefined {
  if (!usage) return undefined;
  const cost =
    usage.costUsd === undefined
      ? ''
      : `, ${usage.costUsd.toFixed(4)} USD ${usage.estimated ? 'estimated' : 'reported'}`;
  return `${usage.input} tokens in (${usage.cached} cached), ${usage.output} out${cost}`;
}

const facts = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' · ');

function block(heading: string, text = ''): string | false {
  return text.trim() !== '' && paragraphs(heading, fenced(visible(text.replaceAll('\r\n', '\n')), 'text'));
}

/** Escapes what Markdown and its common extensions act on, the start of a bare address included. */
function inline(text: string): string {
  return visible(text.replace(/\s+/g, ' ').trim()).replace(
    /[\\`*_[\]<>&|~$#@]|:(?=\/\/)|(?<=www|^\d+)\.|^[-+=]|(?<=^\d+)\)/gi,
    '\\$&',
  );
}

function code(text: string): string {
  const line = visible(text).replaceAll('\n', '\\n');
  const longest = (line.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const [ticks, gap] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return ticks + gap + line + gap + ticks;
}
