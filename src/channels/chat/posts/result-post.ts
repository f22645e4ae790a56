import type { Language } from '../../../contract/language';
import type { Need, TaskSummary } from '../../../contract/summaries';
import type { TaskRecord } from '../../../contract/task-record';
import { cut, oneLine, visible } from '../../../model/text';
import { labelOf } from '../../../model/title';
import type { Outgoing } from '../memory';
import { needKey } from '../needs';
import { newsPhrases } from '../phrases/news-phrases';
import type { Span } from '../service';
import { changesData, changeSummary } from './changes-post';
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
