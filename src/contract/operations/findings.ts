import * as z from 'zod';
import { ContentHash } from '../../model/file-change';
import { Finding, Severity } from '../../model/finding';
import { Id, Ordinal } from '../../model/values';
import { Sent } from '../result';
import { FindingRecord } from '../task-record';
import { aRun, aTask, Nothing, operation } from './operation';

export const findingOperations = {
  'findings.list': operation(aTask, z.array(FindingRecord), ['untrusted', 'run', 'remote']),
  /** `anchor` is the hash of the side that `line` counts in. `by` is the run that remarks, if not the person. */
  'findings.add': operation(
    {
      id: Id,
      ...aRun,
      by: Ordinal.optional(),
      /** The label of the earlier finding that a reviewer lists again. */
      repeats: z.string().optional(),
      path: z.string().optional(),
      line: Ordinal.optional(),
      anchor: ContentHash.optional(),
      severity: Severity.optional(),
      text: z.string(),
    },
    Nothing,
    ['run'],
  ),
  'findings.mark': operation(
    {
      ...aTask,
      findings: z.array(Id),
      state: Finding.shape.state.exclude(['sent']).optional(),
      ticked: z.boolean().optional(),
    },
    Nothing,
    ['run', 'remote'],
  ),
  /** Sends these findings, or the ticked ones, to the author as one message. With `text` and no tick, all open ones. */
  'findings.send': operation(
    { id: Id, ...aTask, findings: z.array(Id).optional(), text: z.string().optional() },
    Sent,
    ['run', 'remote'],
  ),
  /** Has a reviewer (`run`, else the latest) look at what changed since its review, in its own conversation. */
  'findings.recheck': operation({ id: Id, ...aRun, text: z.string().optional() }, Sent, ['run', 'remote']),
};
