import { l10n } from 'vscode';
import type { Subject } from '../commands/subject';
import { openPage } from '../pages/pages';
import type { Services } from '../services';
import { pickPeriod } from './pick-period';

export async function showUsage(_services: Services, { task, project }: Subject): Promise<void> {
  if (task) return openPage({ kind: 'usage', task });
  const period = await pickPeriod(l10n.t('Show Usage'));
  if (period) await openPage({ kind: 'usage', project, ...period });
}
