import type { findingOperations } from '../../contract/operations/findings';
import type { Table } from '../work';
import { addFinding, listFindings, markFindings } from './edit-findings';
import { reviewAgain } from './review-again';
import { sendFindings } from './send-findings';

export const findingHandlers: Table<typeof findingOperations> = {
  'findings.list': listFindings,
  'findings.add': addFinding,
  'findings.mark': markFindings,
  'findings.send': sendFindings,
  'findings.recheck': reviewAgain,
};
