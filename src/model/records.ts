import type * as z from 'zod';
import { Approval } from './approval';
import { TurnFile, type FileChange } from './file-change';
import { Finding } from './finding';
import { Fact } from './memory';
import { Message } from './message';
import { Project } from './project';
import { Revert } from './revert';
import { Run } from './run';
import { Launch, Session } from './session';
import { Task } from './task';
import { Turn } from './turn';

/** Everything that a project's store holds, by kind. */
export const records = {
  project: Project,
  task: Task,
  run: Run,
  session: Session,
  launch: Launch,
  message: Message,
  turn: Turn,
  file: TurnFile,
  approval: Approval,
  finding: Finding,
  revert: Revert,
  fact: Fact,
};

export type Kind = keyof typeof records;
export type RecordOf<K extends Kind> = z.infer<(typeof records)[K]>;

interface RecordsWithContents {
  files: Pick<FileChange, 'before' | 'after'>[];
  reverts: Revert[];
  findings: Pick<Finding, 'anchor'>[];
  messages: Pick<Message, 'attachments'>[];
  turns?: Pick<Turn, 'transcript'>[];
  /** A task's own. */
  attachments?: Task['attachments'];
}

/** The file contents that these records point at. */
export function hashesIn(records: RecordsWithContents): string[] {
  const { files, reverts, findings, messages, turns = [] } = records;
  const changes = [
    ...files,
    ...reverts.flatMap((revert) => [
      ...revert.files,
      ...(revert.brought ?? []),
      ...(revert.pending?.files ?? []),
    ]),
  ];
  return [
    ...changes.flatMap(({ before, after }) => [before?.hash, after?.hash]),
    ...reverts.flatMap(({ conflicted = [] }) => conflicted.map(({ staged }) => staged?.hash)),
    ...[records, ...messages].flatMap(({ attachments = [] }) => attachments.map(({ hash }) => hash)),
    ...turns.map(({ transcript }) => transcript),
    ...findings.map(({ anchor }) => anchor),
  ].filter((hash) => hash !== undefined);
}
