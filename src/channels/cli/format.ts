import type { Sent } from '../../contract/result';
import type { RunSummary, TaskSummary } from '../../contract/summaries';
import type {
  FindingRecord,
  MessageRecord,
  RunRecord,
  TaskRecord,
  TurnRecord,
} from '../../contract/task-record';
import type { FileChange } from '../../model/file-change';
import { isBusy } from '../../model/session';
import { cut, oneLine, plural, visible } from '../../model/text';
import { paint, type Shell } from './shell';

/** How many of a turn's files `show` lists. */
const mostFiles = 20;

export function printSent(shell: Shell, sent: Sent): void {
  for (const warning of sent.warnings) shell.warn(warning);
  shell.print(sent, () => visible(sent.summary));
}

export function taskLine({ number, title, status, need, runs, currentRun }: TaskSummary): string {
  const current = runs.find((each) => each.number === currentRun);
  const run = [current, ...runs].find((each) => each && isBusy(each.standing)) ?? current;
  const doing = run?.role === 'review' ? 'reviewing' : run?.standing;
  const standing = status === 'open' ? (run ? `${run.agentName} · ${doing}` : 'not started') : status;
  const state = need
    ? paint('yellow', `${need.kind === 'unread' ? '●' : '!'} ${oneLine(need.text, 80)}`)
    : paint('dim', standing);
  return `${paint('bold', `#${number}`.padEnd(5))} ${oneLine(title, 60).padEnd(40)}  ${state}`;
}

export function fileLine({
  path,
  renamedFrom,
  before,
  after,
  binary,
  added,
  removed,
  marks,
}: FileChange): string {
  const letter = renamedFrom ? 'R' : !before ? 'A' : !after ? 'D' : 'M';
  const size = before?.skipped ?? after?.skipped ?? (binary ? 'binary' : `+${added} −${removed}`);
  const name = visible(path).replaceAll('\n', '\\n');
  return `${letter} ${name}  ${paint('dim', [size, ...marks].join(' · '))}`;
}

export function findingLine({ id, state, severity, path, line, text }: FindingRecord): string {
  const place = [severity, path && `${path}${line ? `:${line}` : ''}`].filter(Boolean).join(' ');
  return `${paint('dim', `${id} ${state}`)}  ${oneLine(place, 200)}  ${oneLine(text, 300)}`;
}

export function unsentLine({ id, state, text, route, because }: MessageRecord): string {
  return `${paint('dim', `${id} ${state}`)}  ${oneLine(text || (route ?? ''), 200)}  ${paint('dim', oneLine(because ?? '', 200))}`;
}

export function recordLines(task: TaskRecord): string[] {
  const { changes } = task;
  const findings = task.findings.map((finding) => `  ${findingLine(finding)}`);
  return [
    `${paint('bold', `#${task.number} ${task.title}`)} ${paint('dim', `· ${task.project.name} · ${task.status}`)}`,
    indent(task.goal, 2),
    ...(changes
      ? [`  ${plural(changes.fileCount, 'file')} changed, +${changes.added} −${changes.removed}`]
      : []),
    ...(task.notes ? ['', 'Notes', indent(task.notes, 2)] : []),
    ...task.runs.flatMap(runLines),
    ...(findings.length > 0 ? ['', paint('bold', 'Findings'), ...findings] : []),
    ...(task.need ? ['', paint('yellow', `Needs you: ${task.need.text}`)] : []),
  ];
}

function runLines(run: RunRecord): string[] {
  return [
    '',
    `${paint('bold', `Run ${run.number}`)} ${visible(runFacts(run))}`,
    ...[run.directory, run.detail, ...run.missing].flatMap((line) =>
      line ? [paint('dim', `  ${line}`)] : [],
    ),
    ...run.turns.flatMap(turnLines),
    ...run.messages.map((message) => messageLine(message, 2)),
  ];
}

function runFacts({ agentName, role, standing, turnCount, follows }: RunSummary): string {
  const origin = follows && follows.relation !== 'review' && `${follows.relation} of run ${follows.run}`;
  return [agentName, role, origin, standing, plural(turnCount, 'turn')].filter(Boolean).join(' · ');
}

function turnLines({
  number,
  state,
  startedAt,
  messages,
  answer,
  failure,
  files,
  changesMissing,
}: TurnRecord): string[] {
  return [
    `  Turn ${number} ${paint('dim', `${state} · ${new Date(startedAt).toLocaleString()}`)}`,
    ...messages.map((message) => messageLine(message, 4)),
    ...[answer, failure?.message, changesMissing].flatMap((text) => (text ? [indent(text, 4)] : [])),
    ...files.slice(0, mostFiles).map((file) => `    ${fileLine(file)}`),
    ...(files.length > mostFiles
      ? [`    and ${files.length - mostFiles} more files: --json lists them all`]
      : []),
  ];
}

function messageLine({ text, state, briefed }: MessageRecord, depth: number): string {
  const remark = [briefed && 'with a brief', state !== 'delivered' && state].filter(Boolean).join(', ');
  return `${' '.repeat(depth)}${paint('cyan', `> ${oneLine(text, 200)}`)}${remark && paint('dim', ` (${remark})`)}`;
}

function indent(text: string, depth: number): string {
  return visible(cut(text.trim().replaceAll('\r\n', '\n'), 4000)).replace(/^/gm, ' '.repeat(depth));
}
