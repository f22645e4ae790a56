import type { OwnerEvent } from '../../src/contract/events';

/**
 * The events of each chunk of a stream: none, for a heartbeat. `EventSource` would do this, but it cannot send the
 * token in a header and it hides heartbeats.
 */
export async function* readEvents(response: Response): AsyncGenerator<OwnerEvent[]> {
  if (!response.body || !response.headers.get('content-type')?.startsWith('text/event-stream')) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() ?? '';
    yield lines
      .filter((line) => line.startsWith('data:'))
      .map((line) => JSON.parse(line.slice(5)) as OwnerEvent);
  }
}
