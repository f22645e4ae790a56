import { msg } from '../i18n/phrase';
import type { KeeperEvent, NumberedEvent } from '../model/keeper-event';

/** The events that began something which no later event finished: a turn, a delivery, an approval. */
export function unfinishedEvents(events: NumberedEvent[]): NumberedEvent[] {
  const open = new Map<string, NumberedEvent>();
  for (const numbered of events) {
    const { event } = numbered;
    if (event.type === 'turn-started') open.set(`turn ${event.turnId}`, numbered);
    if (event.type === 'turn-ended') open.delete(`turn ${event.turnId}`);
    if (event.type === 'offered') open.set(`message ${event.messageId}`, numbered);
    else if ('messageId' in event) open.delete(`message ${event.messageId}`);
    if (event.type === 'asked') open.set(`approval ${event.approvalId}`, numbered);
    if (event.type === 'settled') open.delete(`approval ${event.approvalId}`);
  }
  return [...open.values()];
}

/** What becomes of unfinished deliveries and approvals when their session ends. */
export function closingEventsFor(unfinished: NumberedEvent[]): KeeperEvent[] {
  return unfinished.flatMap(({ event }): KeeperEvent[] => {
    if (event.type === 'asked') return [{ type: 'settled', approvalId: event.approvalId, by: 'nobody' }];
    if (event.type !== 'offered') return [];
    const because = String(msg`The session ended while the message was being delivered.`);
    return [{ type: 'unconfirmed', messageId: event.messageId, because }];
  });
}
