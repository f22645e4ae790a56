import { byRecipient } from '../../contract/task-record';
import { targetOf, type Subject } from '../commands/subject';
import { requireTrust } from '../connection/link';
import { request } from '../connection/request';
import { showSent } from '../runs/show-sent';
import type { Services } from '../services';
import { pickFindings } from './pick-findings';

export async function sendFindings(services: Services, subject: Subject): Promise<void> {
  await offerFindings(services, subject, undefined);
}

/** Sends what the person ticks, with their words: one message to each attempt. False, when they cancel. */
export async function offerFindings(
  services: Services,
  subject: Subject,
  text: string | undefined,
): Promise<boolean> {
  requireTrust();
  const task = (await targetOf(services, subject))?.task;
  const chosen = task && (await pickFindings(services, task, subject.finding));
  if (!chosen) return false;
  for (const ofAttempt of byRecipient(chosen, task).values()) {
    const message = { task: task.number, findings: ofAttempt.map(({ id }) => id), text };
    await showSent(
      services,
      await request(services, (id) => services.devam.call('findings.send', { id, ...message })),
    );
  }
  return true;
}

export async function reviewAgain(services: Services, subject: Subject): Promise<void> {
  const target = await targetOf(services, subject, ({ runs }) => runs.some(({ role }) => role === 'review'));
  if (!target) return;
  const reviewer = {
    task: target.task.number,
    run: target.run?.role === 'review' ? target.run.number : undefined,
  };
  await showSent(
    services,
    await request(services, (id) => services.devam.call('findings.recheck', { id, ...reviewer })),
  );
}
