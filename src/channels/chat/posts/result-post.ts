import type { Need, TaskSummary } from '../../../contract/summaries';
import type { TaskRecord } from '../../../contract/task-record';
import type { Language } from '../../../i18n/languages';
import { totalsOf, type FileChange } from '../../../model/file-change';
import { labelOf } from '../../../model/task';
import { cut, oneLine, visible } from '../../../model/text';
import { needKey, type LinkedChat } from '../linked-chat';
import type { About, Outgoing } from '../memory';
import { newsPhrases } from '../phrases/news-phrases';
import type { Span } from '../service';
import { findingsPost } from './findings-post';

/** About two messages. The record has the rest. */
const answerLength = 7000;

/** How a turn ended and what it changed; after a review, its findings too. */
export function resultPosts(
  record: TaskRecord,
  runNumber: number,
  turnNumber: number,
  language: Language,
): Outgoing[] {
  const say = newsPhrases[language];
  const run = record.runs.find(({ number }) => number === runNumber);
  const turn = run?.turns.find(({ number }) => number === turnNumber);
  if (!run || !turn) return [];
  const answer = turn.answer && cut(turn.answer.trim().replaceAll('\r\n', '\n'), answerLength);
  const changes = run.role === 'work' && (turn.changesMissing ?? changeSummary(turn.files, language));
  const body = [answer, turn.failure && cut(turn.failure.message, 1000), changes]
    .filter(Boolean)
    .join('\n\n');
  const result = {
    spans: [
      ...heading(record, run.number, say.endings[turn.state], language),
      { text: visible(`\n\n${body}`) },
    ],
    buttons: turn.files.length > 0 ? [[{ label: say.changes, data: changesData }]] : [],
    about: { task: record.number, run: run.number },
  };
  return run.findings > 0 ? [result, findingsPost(record, language)] : [result];
}

/** A run that has failed, or waits for something that only its terminal shows. */
export function needPost(task: TaskSummary, { kind, run, text }: Need, language: Language): Outgoing {
  const say = newsPhrases[language];
  const waits = kind === 'waiting';
  return {
    spans: [...heading(task, run, waits ? say.waits : say.stopped, language), { text: `\n\n${text}` }],
    about: { task: task.number, run },
    card: waits ? { kind: 'waiting', key: needKey(task) } : undefined,
  };
}

function heading(task: TaskSummary, run: number, what: string, language: Language): Span[] {
  const say = newsPhrases[language];
  const agent = task.runs.find(({ number }) => number === run)?.agentName ?? say.theAgent;
  return [
    { text: oneLine(`${task.project.name} ${labelOf(task)}`, 200), style: 'bold' },
    { text: `\n${say.run(oneLine(agent), run)} ${what}.` },
  ];
}

export const changesData = 'changes';

/** About two messages, and a screen of file names. */
const patchLength = 7000;
const mostFiles = 12;

/** The task's changes, or with `run` those of that run. */
export async function changesPost({ devam, language }: LinkedChat, { task, run }: About): Promise<Outgoing> {
  const { diff, patch } = await devam.call('changes.patch', {
    task,
    scope: run === undefined ? { of: 'task' } : { of: 'run', run },
  });
  const whole = Buffer.from(patch, 'base64').toString().replaceAll('\r\n', '\n');
  const text = whole
    .replace(/^GIT binary patch\n[^]*?(?=^diff --git |(?![^]))/gm, `(${newsPhrases[language].binary})\n`)
    .trimEnd();
  const rest = text.length > patchLength ? `\n${newsPhrases[language].restOfDiff(task)}` : '';
  return {
    spans: [
      { text: oneLine(diff.title, 200), style: 'bold' },
      { text: visible(`\n${[changeSummary(diff.files, language), ...diff.notes].join('\n')}\n`) },
      { text: visible(cut(text, patchLength)), style: 'code' },
      { text: rest },
    ],
    about: { task, run: diff.run },
  };
}

function changeSummary(files: FileChange[], language: Language): string {
  const say = newsPhrases[language];
  if (files.length === 0) return say.noChanges;
  const size = ({ added, removed }: { added: number; removed: number }) => `+${added} −${removed}`;
  const lines = files.slice(0, mostFiles).map((file) => {
    const remarks = [file.binary ? say.binary : size(file), ...file.marks.map((mark) => say.marks[mark])];
    return `${oneLine(file.path, 120)}  ${remarks.join(' · ')}`;
  });
  const more = files.length > mostFiles ? [say.more(files.length - mostFiles)] : [];
  return [`${say.changed(files.length)}, ${size(totalsOf(files))}`, ...lines, ...more].join('\n');
}
