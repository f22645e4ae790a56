import type * as z from 'zod';
import { Approval } from './approval';
import { TurnFile } from './file-change';
import { Finding } from './finding';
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
};

export type Kind = keyof typeof records;
export type RecordOf<K extends Kind> = z.infer<(typeof records)[K]>;
