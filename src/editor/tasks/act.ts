import type { Intent } from '../../contract/intent';
import { showChanges } from '../diffs/show-changes';
import { offerFindings } from '../findings/send-findings';
import { flash, toast } from '../commands/action';
import { requireTrust } from '../connection/link';
import { request } from '../connection/request';
import { openPage } from '../pages/pages';
import { showSent } from '../runs/show-sent';
import type { Services } from '../services';
import { currentFolder, startTask } from './new-task';

/** Does what a reading says and shows what came of it. False, when nothing was done and the words are still wanted. */
export async function act(services: Services, intent: Intent | undefined): Promise<boolean> {
  const { devam, terminals } = services;
  const directory = currentFolder();
  requireTrust();
  if (!intent) return false;
  if (intent.action === 'new' && directory) {
    return startTask(services, { directory, prompt: intent.instruction, agent: intent.agent });
  }
  if (intent.action === 'recall') {
    await openPage({ kind: 'recall', intent });
    return true;
  }

  const result = await request(services, (id) => devam.call('words.act', { id, intent, directory }));
  switch (result.action) {
    case 'ask':
    case 'recall':
      toast('info', result.summary);
      return false;
    case 'diff':
      await showChanges(services, { task: result.task });
      break;
    case 'findings':
      return offerFindings(
        services,
        { task: result.task },
        intent.action === 'findings' ? intent.instruction : undefined,
      );
    case 'stop':
      flash(result.summary);
      break;
    case 'done':
      terminals.close({ task: result.task });
      flash(result.summary);
      break;
    default:
      await showSent(services, result);
  }
  return true;
}
