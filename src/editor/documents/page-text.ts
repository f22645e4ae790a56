import { env, type Command } from 'vscode';
import { describeCost } from '../../contract/labels';
import type { Spent, UsageReport } from '../../contract/operations/transfer';
import type { MessageRecord, RunRecord, TaskRecord, TurnRecord } from '../../contract/task-record';
import type { Check } from '../../model/check';
import { dotted, oneLine } from '../../model/text';
import { language, lineCounts, openOnes, runName, runState, severityName, t } from '../ui/labels';
import { action, type Subject } from '../ui/subject';

export interface Page {
  /** Each starts on a new line, with its actions above it. */
  parts: { text: string; actions?: Command[] }[];
  /** What Copy takes, when that is not the page as it stands. */
  copy?: string;
}

/** A task's record as plain text: every run, or only one. */
export function recordPage(task: TaskRecord, only: number | undefined): Page {
  const runs = task.runs.filter(({ number }) => number === (only ?? number));
  const findings = openOnes(task.findings).map((finding) =>
    dotted(severityName(finding), [finding.path, finding.line].filter(Boolean).join(':'), finding.text),
  );
  const head = [
    `#${task.number} ${task.title}`,
    dotted(task.project.name, timeOf(task.createdAt)),
    '',
    ...block(t`Goal`, task.goal),
    ...block(t`Notes`, task.notes),
    ...block(t`Open findings`, findings.join('\n')),
  ];
  const subject = { task: task.number };
  const actions = [
    action(t`Continue`, 'devam.writeTo', subject),
    action(t`Show Brief`, 'devam.showBrief', subject),
  ];
  return { parts: [{ text: head.join('\n'), actions }, ...runs.map((run) => runPart(task.number, run))] };
}

function runPart(task: number, run: RunRecord): Page['parts'][number] {
  const subject = { task, run: run.number };
  const actions = [action(run.launch ? t`Open` : t`Resume`, 'devam.resume', subject)];
  if (run.fileCount > 0) actions.push(action(t`Show Changes`, 'devam.showChanges', subject));
  const lines = [
    dotted(t`Run ${run.number}`, runName(run), runState(run)),
    run.directory,
    ...(run.detail ? [run.detail] : []),
    ...run.missing,
    '',
    ...run.turns.flatMap((turn) => turnLines(turn, run.agentName)),
    ...run.messages.flatMap(messageLines),
  ];
  return { text: lines.join('\n'), actions };
}

function turnLines(turn: TurnRecord, agent: string): string[] {
  const states = {
    running: t`working`,
    interrupted: t`interrupted`,
    failed: t`failed`,
    completed: undefined,
  };
  const said = [turn.answer, turn.failure?.message].filter(Boolean).join('\n');
  const files = turn.files.map((file) => `${file.path}  ${lineCounts(file)}`).join('\n');
  return [
    ...turn.messages.flatMap(messageLines),
    ...block(dotted(agent, timeOf(turn.endedAt ?? turn.startedAt), states[turn.state]), said || '…'),
    ...block(t`Changed`, turn.changesMissing ?? files),
  ];
}

function messageLines({ text, state, because, sentAt }: MessageRecord): string[] {
  const states = {
    queued: t`queued`,
    held: t`held`,
    unconfirmed: t`may not have arrived`,
    cancelled: t`cancelled`,
    noted: t`a note`,
    delivered: undefined,
  };
  return block(dotted(t`You`, timeOf(sentAt), states[state], because), text);
}

export function checkPage(check: Check | undefined, subject: Subject): Page {
  const actions = [
    action(t`Run Check`, 'devam.runCheck', subject),
    action(t`Continue`, 'devam.writeTo', subject),
  ];
  if (!check) return { parts: [{ text: t`No check has ended yet.`, actions }] };
  const { command, passed, timedOut, endedAt, output } = check;
  const head = dotted(
    command,
    passed ? t`Check passed` : t`Check failed`,
    timedOut && t`out of time`,
    timeOf(endedAt),
  );
  return { parts: [{ text: `${head}\n\n${output}`, actions }], copy: output };
}

/** Indented, so that nothing in `text` can pass for a heading. */
function block(heading: string, text: string): string[] {
  return text ? [heading, `    ${text.replace(/\r?\n/g, '\n    ')}`, ''] : [];
}

function timeOf(time: number): string {
  return new Date(time).toLocaleString(env.language, { dateStyle: 'medium', timeStyle: 'short' });
}

/** Tables with the name last, where its length and its script cannot push a figure out of line. */
export function usageText({ from, to, total, days, agents, projects, tasks }: UsageReport): string {
  const heading = dotted(t`Usage`, [...new Set([from, to])].filter(Boolean).join(' – '));
  if (total.turns === 0) return `${heading}\n\n${t`No turn was taken.`}`;

  const groups = [
    [row(total, t`Total`)],
    agents.map((each) => row(each, each.name)),
    projects.length > 1 ? projects.map((each) => row(each, each.name)) : [],
    days.map((each) => row(each, each.day)),
    tasks.map((each) => row(each, `#${each.task} ${each.title}`)),
  ].filter((rows) => rows.length > 0);
  const head = {
    figures: [t`Turns`, t`Input`, t`Cached`, t`Output`, t`Cost`],
    name: '',
  };
  const all = [head, ...groups.flat()];
  const widths = head.figures.map((_, at) =>
    all.reduce((most, { figures }) => Math.max(most, figures[at]?.length ?? 0), 0),
  );
  const line = ({ figures, name }: typeof head) =>
    [...figures.map((figure, at) => figure.padStart(widths[at] ?? 0)), name].join('   ').trimEnd();

  return [
    heading,
    `${line(head)}\n${groups.map((rows) => rows.map(line).join('\n')).join('\n\n')}`,
    t`Of ${total.turns} turns, ${total.reported} reported tokens and ${total.priced} have a cost. An estimate is at list prices.`,
  ].join('\n\n');
}

function row({ turns, usage }: Spent, name: string): { figures: string[]; name: string } {
  const counts = [turns, usage?.input, usage?.cached, usage?.output];
  const cost = describeCost(usage)?.inLanguage(language);
  const figures = [...counts.map((count) => count?.toLocaleString(env.language)), cost];
  return { figures: figures.map((figure) => figure ?? '–'), name: oneLine(name, 60) };
}
