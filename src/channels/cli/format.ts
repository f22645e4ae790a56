import { describeCost, describeGauges, describeOptions, labels } from '../../contract/labels';
import type { Sent } from '../../contract/result';
import type { CheckMark, TaskSummary } from '../../contract/summaries';
import type {
  FindingRecord,
  MessageRecord,
  RunRecord,
  TaskRecord,
  TurnRecord,
} from '../../contract/task-record';
import { counted, joined, msg, type Phrase, type Translator } from '../../i18n/phrase';
import type { FileChange } from '../../model/file-change';
import { describePullRequest } from '../../model/forge';
import { isBusy } from '../../model/session';
import { labelOf } from '../../model/task';
import { cut, dotted, oneLine, visible } from '../../model/text';
import { paint, type Shell } from './shell';

/** How many of a turn's files `show` lists. */
const mostFiles = 20;

export const checkLabels: Record<CheckMark['state'], Phrase> = {
  running: msg`checking`,
  passed: msg`✓ check passed`,
  failed: msg`✗ check failed`,
  stale: msg`check stale`,
};

export function printSent(shell: Shell, sent: Sent): void {
  shell.warn(...sent.warnings);
  shell.print(sent, () => visible(sent.summary));
}

export function taskLine(
  { number, title, status, need, runs, currentRun, check, waiting, pullRequest }: TaskSummary,
  t: Translator,
): string {
  const current = runs.find((each) => each.number === currentRun);
  const run = [current, ...runs].find((each) => each && isBusy(each.standing)) ?? current;
  const doing = run
    ? dotted(run.agentName, run.role === 'review' ? t`reviewing` : t(labels[run.standing]))
    : oneLine(waiting?.text ?? '', 200);
  const state = need
    ? paint('yellow', `${need.kind === 'unread' ? '●' : '!'} ${oneLine(need.text, 80)}`)
    : paint(waiting?.state === 'held' ? 'yellow' : 'dim', status === 'open' ? doing : t(labels[status]));
  const marks = dotted(
    check && t(checkLabels[check.state]),
    pullRequest && t(describePullRequest(pullRequest)),
  );
  return `${paint('bold', `#${number}`.padEnd(5))} ${oneLine(title, 60).padEnd(40)}  ${state}${marks && `  ${paint('dim', marks)}`}`;
}

export function fileLine(file: FileChange, t: Translator): string {
  const { before, after } = file;
  const letter = file.renamedFrom ? 'R' : !before ? 'A' : !after ? 'D' : 'M';
  const size =
    before?.skipped ?? after?.skipped ?? (file.binary ? t`binary` : `+${file.added} −${file.removed}`);
  const name = visible(file.path).replaceAll('\n', '\\n');
  return `${letter} ${name}  ${paint('dim', dotted(size, ...file.marks))}`;
}

export function findingLine(
  { id, state, severity, path, line, text, author }: FindingRecord,
  t: Translator,
): string {
  const place = [severity && t(labels[severity]), path && `${path}${line ? `:${line}` : ''}`]
    .filter(Boolean)
    .join(' ');
  return `${paint('dim', `${id} ${t(labels[state])}`)}  ${oneLine(place, 200)}  ${oneLine(author ? `${author}: ${text}` : text, 300)}`;
}

export function unsentLine(
  { id, state, text, route = '', because = '' }: MessageRecord,
  t: Translator,
): string {
  return `${paint('dim', `${id} ${t(labels[state])}`)}  ${oneLine(text || route, 200)}  ${paint('dim', oneLine(because, 200))}`;
}

export function recordLines(task: TaskRecord, t: Translator): string[] {
  const { changes, pullRequest } = task;
  const findings = task.findings.map((finding) => `  ${findingLine(finding, t)}`);
  return [
    `${paint('bold', `#${task.number} ${task.title}`)} ${paint('dim', `· ${task.project.name} · ${t(labels[task.status])}`)}`,
    indent(task.goal, 2),
    ...(changes
      ? [`  ${t`${counted(changes.fileCount, 'file')} changed`}, +${changes.added} −${changes.removed}`]
      : []),
    ...[
      task.attachments?.map(({ name }) => `[${name}]`).join(' '),
      task.waiting?.text,
      task.check && t(checkLabels[task.check.state]),
      task.issue?.url,
      pullRequest && dotted(t(describePullRequest(pullRequest)), pullRequest.url),
    ].flatMap((line) => (line ? [`  ${visible(line)}`] : [])),
    ...(task.related ?? []).map((related) => `  ${t`Related: ${oneLine(labelOf(related))}`}`),
    ...(task.notes ? ['', t`Notes`, indent(task.notes, 2)] : []),
    ...task.runs.flatMap((run) => runLines(run, t)),
    ...(findings.length > 0 ? ['', paint('bold', t`Findings`), ...findings] : []),
    ...(task.need ? ['', paint('yellow', t`Needs you: ${task.need.text}`)] : []),
  ];
}

function runLines(run: RunRecord, t: Translator): string[] {
  return [
    '',
    `${paint('bold', t`Run ${run.number}`)} ${visible(runFacts(run, t))}`,
    ...[
      run.directory,
      run.preview,
      run.gauges && t(describeGauges(run.gauges)),
      run.detail,
      ...run.missing,
    ].flatMap((line) => (line ? [paint('dim', `  ${line}`)] : [])),
    ...run.turns.flatMap((turn) => turnLines(turn, t)),
    ...run.messages.map((message) => `  ${messageLine(message, t)}`),
  ];
}

function runFacts(
  { agentName, options = {}, role, standing, turnCount, follows, usage }: RunRecord,
  t: Translator,
): string {
  const origin =
    follows &&
    {
      handoff: t`handoff of run ${follows.run}`,
      retry: t`retry of run ${follows.run}`,
      rival: t`rival of run ${follows.run}`,
      review: undefined,
    }[follows.relation];
  return t(
    joined(
      [
        agentName,
        t(describeOptions(options)),
        labels[role],
        origin,
        labels[standing],
        counted(turnCount, 'turn'),
        describeCost(usage),
      ],
      ' · ',
    ),
  );
}

function turnLines(turn: TurnRecord, t: Translator): string[] {
  const more = turn.files.length - mostFiles;
  const { check } = turn;
  return [
    `  ${t`Turn ${turn.number}`} ${paint('dim', dotted(t(labels[turn.state]), new Date(turn.startedAt).toLocaleString()))}`,
    ...turn.messages.map((message) => `    ${messageLine(message, t)}`),
    ...[turn.answer, turn.failure?.message, turn.changesMissing].flatMap((text) =>
      text ? [indent(text, 4)] : [],
    ),
    ...turn.files.slice(0, mostFiles).map((file) => `    ${fileLine(file, t)}`),
    ...(more > 0 ? [`    ${t`and ${more} more files: --json lists them all`}`] : []),
    ...(check
      ? [`    ${t(checkLabels[check.passed ? 'passed' : 'failed'])}  ${paint('dim', oneLine(check.command))}`]
      : []),
    ...(check && !check.passed && check.sequel !== 'sent-back' ? [indent(check.output, 6)] : []),
  ];
}

function messageLine(
  { text, route = '', state, briefed, attachments = [] }: MessageRecord,
  t: Translator,
): string {
  const remark = [
    briefed && text && t`with a brief`,
    ...attachments.map(({ name }) => name),
    state !== 'delivered' && t(labels[state]),
  ]
    .filter(Boolean)
    .join(', ');
  return (
    paint('cyan', text ? `> ${oneLine(text, 200)}` : `[${oneLine(route) || t`the brief`}]`) +
    (remark && paint('dim', ` (${remark})`))
  );
}

function indent(text: string, depth: number): string {
  return visible(cut(text.trim().replaceAll('\r\n', '\n'), 4000)).replace(/^/gm, ' '.repeat(depth));
}
