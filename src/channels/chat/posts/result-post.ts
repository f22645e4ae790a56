import type { Need, TaskSummary } from '../../../contract/summaries';
import type { TaskRecord } from '../../../contract/task-record';
import { cut, oneLine, visible } from '../../../model/text';
import { labelOf } from '../../../model/title';
import type { Outgoing } from '../linked-chat';
import { needKey } from '../needs';
import type { Span } from '../service';
import { changesData, changeSummary } from './changes-post';
import { findingsPost } from './findings-post';

/** About two messages. The record has the rest. */
const answerLength = 7000;

const endings = {
  running: 'is working',
  completed: 'finished',
  interrupted: 'was interrupted',
  failed: 'failed',
};

/** How a turn ended and what it changed; after a review, its findings too. */
export function resultPosts(record: TaskRecord, runNumber: number, turnNumber: number): Outgoing[] {
  const run = record.runs.find(({ number }) => number === runNumber);
  const turn = run?.turns.find(({ number }) => number === turnNumber);
  if (!run || !turn) return [];
  const answer = turn.answer && cut(turn.answer.trim().replaceAll('\r\n', '\n'), answerLength);
  const changes = run.role === 'work' && (turn.changesMissing ?? changeSummary(turn.files));
  const body = [answer, turn.failure && cut(turn.failure.message, 1000), changes]
    .filter(Boolean)
    .join('\n\n');
  const result = {
    spans: [...heading(record, run.number, endings[turn.state]), { text: visible(`\n\n${body}`) }],
    buttons: turn.files.length > 0 ? [[{ label: 'Changes', data: changesData }]] : [],
    about: { task: record.number, run: run.number },
  };
  return run.findings > 0 ? [result, findingsPost(record)] : [result];
}

/** A run that has failed, or waits for something that only its terminal shows. */
export function needPost(task: TaskSummary, { kind, run, text }: Need): Outgoing {
  const waits = kind === 'waiting';
  return {
    spans: [...heading(task, run, waits ? 'waits for you' : 'has stopped'), { text: `\n\n${text}` }],
    about: { task: task.number, run },
    card: waits ? { kind: 'waiting', key: needKey(task) } : undefined,
  };
}

function heading(task: TaskSummary, run: number, what: string): Span[] {
  const agent = task.runs.find(({ number }) => number === run)?.agentName ?? 'The agent';
  return [
    { text: oneLine(`${task.project.name} ${labelOf(task)}`, 200), style: 'bold' },
    { text: `\n${oneLine(agent)} (run ${run}) ${what}.` },
  ];
}
