import { handOff, retry, review } from '../runs/follow';
import { resume, showRun } from '../runs/steer';
import type { Services } from '../services';
import type { PageAction } from '../task-page/page-action';

/** Does what a task's page asks for. A failure goes back to the page, which shows it. */
export async function actForPage(services: Services, task: number, asked: PageAction): Promise<void> {
  const subject = { task, ...asked };
  switch (asked.kind) {
    case 'continue':
      return resume(services, subject);
    case 'terminal':
      return showRun(services, subject);
    case 'review':
      return review(services, subject);
    case 'handoff':
      return handOff(services, subject);
    case 'retry':
      return retry(services, subject);
    default:
  }
}
