import { markLabels } from '../../../contract/descriptions';
import { describeCost, describeGauges, describeOptions } from '../../../contract/labels';
import type { Need, RunSummary, TaskSummary } from '../../../contract/summaries';
import type { TaskRecord, TurnRecord } from '../../../contract/task-record';
import { counted, msg, type Phrase, type Translator } from '../../../i18n/phrase';
import { totalsOf, type FileChange } from '../../../model/file-change';
import { labelOf } from '../../../model/task';
import { cut, dotted, oneLine, visible } from '../../../model/text';
import { needKey, plain, withOffers, type LinkedChat } from '../linked-chat';
import type { Span } from '../service';
import type { About, Outgoing } from '../state';
import { checkSpans } from './backlog-post';
import { findingsPost } from './findings-post';

/** About two messages. The record has the rest. */
const answerLength = 7000;

const endings: Record<TurnRecord['state'], (run: string) => Phrase> = {
  running: (run) => msg`${run} is working.`,
  completed: (run) => msg`${run} finished.`,
  interrupted: (run) => msg`${run} was interrupted.`,
  failed: (run) => msg`${run} failed.`,
};

/** How a turn ended and what it changed; after a review, its findings too. */
export function resultPosts(
  record: TaskRecord,
  runNumber: number,
  turnNumber: number,
  t: Translator,
): Outgoing[] {
  const run = record.runs.find(({ number }) => number === runNumber);
  const turn = run?.turns.find(({ number }) => number === turnNumber);
  if (!run || !turn) return [];
  const answer = turn.answer && cut(turn.answer.trim().replaceAll('\r\n', '\n'), answerLength);
  const changes = run.role === 'work' && (turn.changesMissing ?? changeSummary(turn.files, t));
  const cost = describeCost(turn.usage);
  const figures = dotted(
    run.options && t(describeOptions(run.options)),
    run.gauges && t(describeGauges(run.gauges)),
    cost && t(cost),
  );
  const body = [answer, turn.failure && cut(turn.failure.message, 1000), changes, figures]
    .filter(Boolean)
    .join('\n\n');
  const result = {
    spans: [
      ...heading(record, run.number, endings[turn.state], t),
      { text: visible(`\n\n${body}`) },
      ...checkSpans(turn.check, t),
    ],
    buttons: turn.files.length > 0 ? [[{ label: t`Changes`, data: changesData }]] : [],
    about: { task: record.number, run: run.number },
  };
  if (turn.failure?.kind === 'usage-limit') return [result, limitPost(record.number, run, t)];
  return run.findings > 0 ? [result, findingsPost(record, t)] : [result];
}

/** What happens next to a run that has hit a usage limit, with one tap to have another agent go on instead. */
function limitPost(task: number, { number: run, detail = '' }: RunSummary, t: Translator): Outgoing {
  const label = t`Hand off to another agent`;
  return withOffers(plain(`#${task}: ${detail}`, { task, run }), [
    { intent: { action: 'handoff', task }, label, detail: '' },
  ]);
}

/** A run that has failed, or waits for something that only its terminal shows. */
export function needPost(task: TaskSummary, { kind, run, text }: Need, t: Translator): Outgoing {
  const limited = task.runs.find(({ number, resumesAt }) => number === run && resumesAt !== undefined);
  if (limited) return limitPost(task.number, limited, t);
  const waits = kind === 'waiting';
  const standing = task.runs.find(({ number }) => number === run)?.standing;
  const sentence = (name: string) =>
    waits || standing === 'idle' || standing === 'unread'
      ? msg`${name} waits for you.`
      : msg`${name} has stopped.`;
  return {
    spans: [...heading(task, run, sentence, t), { text: `\n\n${text}` }],
    about: { task: task.number, run },
    card: waits ? { kind: 'waiting', key: needKey(task) } : undefined,
  };
}

function heading(task: TaskSummary, run: number, sentence: (run: string) => Phrase, t: Translator): Span[] {
  const agent = task.runs.find(({ number }) => number === run)?.agentName ?? t`The agent`;
  return [
    { text: oneLine(`${task.project.name} ${labelOf(task)}`, 200), style: 'bold' },
    { text: `\n${t(sentence(t`${oneLine(agent)} (run ${run})`))}` },
  ];
}

export const changesData = 'changes';

/** About two messages, and a screen of file names. */
const patchLength = 7000;
const maxFiles = 12;

/** The task's changes, or with `run` those of that run. */
export async function changesPost({ devam, t }: LinkedChat, { task, run }: About): Promise<Outgoing> {
  const { diff, patch } = await devam.call('changes.patch', {
    task,
    scope: run === undefined ? { of: 'task' } : { of: 'run', run },
  });
  const whole = Buffer.from(patch, 'base64').toString().replaceAll('\r\n', '\n');
  const text = whole
    .replace(/^GIT binary patch\n[^]*?(?=^diff --git |(?![^]))/gm, `(${t`binary`})\n`)
    .trimEnd();
  const rest =
    text.length > patchLength ? `\n${t`The rest is in the editor, and in \`devam diff ${task}\`.`}` : '';
  return {
    spans: [
      { text: oneLine(diff.title, 200), style: 'bold' },
      { text: visible(`\n${[changeSummary(diff.files, t), ...diff.notes].join('\n')}\n`) },
      { text: visible(cut(text, patchLength)), style: 'code' },
      { text: rest },
    ],
    about: { task, run: diff.run },
  };
}

function changeSummary(files: FileChange[], t: Translator): string {
  if (files.length === 0) return t`No files changed.`;
  const size = ({ added, removed }: { added: number; removed: number }) => `+${added} −${removed}`;
  const lines = files.slice(0, maxFiles).map((file) => {
    const remarks = [file.binary ? t`binary` : size(file), ...file.marks.map((mark) => t(markLabels[mark]))];
    return `${oneLine(file.path, 120)}  ${remarks.join(' · ')}`;
  });
  const more = files.length > maxFiles ? [t`and ${files.length - maxFiles} more`] : [];
  return [`${t`${counted(files.length, 'file')} changed`}, ${size(totalsOf(files))}`, ...lines, ...more].join(
    '\n',
  );
}
