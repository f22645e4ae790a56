import { targetOf, type Subject } from '../commands/subject';
import type { Services } from '../services';

/** The task's page, at the run or turn that was meant. */
export async function openTask(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject);
  if (!target) return;
  services.taskPages.open({ task: target.task.number, run: target.run?.number, turn: subject.turn });
}
