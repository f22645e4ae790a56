import type { Line } from './line';

/** Adds `text` to what the model reads, without showing it or starting a turn. Says whether Codex took it. */
export function tell(line: Line, threadId: unknown, text: string): Promise<boolean> {
  const items = [{ type: 'message', role: 'user', content: [{ type: 'input_text', text }] }];
  return line.call('thread/inject_items', { threadId, items }).then(
    () => true,
    () => false,
  );
}
