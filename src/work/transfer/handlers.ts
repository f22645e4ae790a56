import type { transferOperations } from '../../contract/operations/transfer';
import type { Table } from '../work';
import { exportFile, exportText } from './export';
import { restoreProject } from './restore-project';
import { reportUsage } from './usage-report';

export const transferHandlers: Table<typeof transferOperations> = {
  'usage.report': reportUsage,
  'export.text': exportText,
  'export.file': exportFile,
  'project.restore': restoreProject,
};
