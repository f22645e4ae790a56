import type { transferOperations } from '../../contract/operations/transfer';
import type { HandlerTable } from '../core/work';
import { exportFile, exportText } from './export';
import { restoreProject } from './restore-project';
import { reportUsage } from './usage-report';

export const transferHandlers: HandlerTable<typeof transferOperations> = {
  'usage.report': reportUsage,
  'export.text': exportText,
  'export.file': exportFile,
  'project.restore': restoreProject,
};
