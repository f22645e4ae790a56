import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { timeZoneOf, type Caller } from '../../contract/operations/callers';
import type { Excerpt } from '../../contract/operations/transfer';
import { TaskRecord } from '../../contract/task-record';
import { msg, type Phrase } from '../../i18n/phrase';
import { jsonText } from '../../model/text';
import { totalUsage } from '../../model/turn';
import type { Work } from '../core/work';
import { recordOf } from '../tasks/task-record';
import { clockIn, markdownOf } from './markdown';
import { spanFor, type Span } from './usage-report';

/** Filled in as an export is written. */
export interface ExportReport {
  tasks: number;
  warnings: Phrase[];
}

/** A task or a period, in pieces of at most one task. */
export async function* excerpt(
  work: Work,
  what: Excerpt,
  caller: Caller,
  report: ExportReport,
): AsyncGenerator<string> {
  const timeZone = timeZoneOf(caller);
  const clock = clockIn(timeZone);
  const json = what.format === 'json';
  const write = (record: TaskRecord) =>
    json ? jsonText(TaskRecord.parse(record), 2) : markdownOf(record, clock);
  if (what.of === 'task') {
    report.tasks++;
    yield `${write(await recordOf(await work.projects.task(what.task)))}\n`;
    return;
  }

  const span = spanFor(what, caller);
  const projects = what.project ? [await work.projects.open(what.project)] : await work.projects.all();
  if (!what.project && projects.length < work.projects.catalog.projects().length)
    report.warnings.push(
      msg`A project whose store cannot be opened was left out. \`devam doctor\` says which.`,
    );
  yield json ? '[' : `Work from ${what.from ?? 'the start'} to ${what.to ?? 'now'}, in ${timeZone} time.`;
  for (const project of projects) {
    const { store } = project;
    for (const { id } of store.pick('task', ['id'], {}, { order: 'number' })) {
      await yieldToEventLoop();
      const active =
        store.count('task', { id, createdAt: span }) ||
        store.count('turn', { taskId: id, startedAt: span }) ||
        store.count('message', { taskId: id, sentAt: span });
      const task = active ? store.get('task', id) : undefined;
      if (!task) continue;
      const gap = json ? (report.tasks > 0 ? ',\n' : '\n') : '\n\n';
      report.tasks++;
      yield gap + write(within(await recordOf({ project, task }), span));
    }
  }
  yield json ? '\n]\n' : report.tasks > 0 ? '\n' : '\n\nNothing was recorded in this period.\n';
}

function within(record: TaskRecord, { from, before }: Span): TaskRecord {
  const during = (time: number) => time >= from && time < before;
  const runs = record.runs
    .map((run) => {
      const turns = run.turns.filter(({ startedAt }) => during(startedAt));
      return {
        ...run,
        turns,
        messages: run.messages.filter(({ sentAt }) => during(sentAt)),
        usage: totalUsage(turns),
      };
    })
    .filter(({ turns, messages }) => turns.length + messages.length > 0);
  return {
    ...record,
    runs,
    usage: totalUsage(runs),
    approvals: record.approvals.filter(({ askedAt }) => during(askedAt)),
    findings: record.findings.filter(({ createdAt }) => during(createdAt)),
    reverts: record.reverts.filter(({ createdAt }) => during(createdAt)),
  };
}
