import type { ContentBlock, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { oneLine } from '../../model/text';
import { textBlock } from './prompt';
import { isOver } from './tool-calls';

/** The calls of one reply follow each other sooner than this. After it, the agent is waiting for its model. */
const nextCallMs = 200;
const mostCallsRecalled = 100;

/** One prompt, until the agent has answered it. A turn has several when the person speaks into it. */
export class Exchange {
  /** Resolves at the agent's first word, which shows that it has the prompt. */
  readonly heard: Promise<void>;
  /** `asking` if a request for permission was holding the agent at that moment. */
  cancelled: 'asking' | 'working' | undefined;
  private resolveHeard: (() => void) | undefined;
  private readonly calls = new Map<string, ToolCallUpdate>();
  private lastCallAt = 0;

  constructor(readonly prompt: ContentBlock[]) {
    this.heard = new Promise((resolve) => (this.resolveHeard = resolve));
  }

  /** A cancellation now would cut no tool call short, and would not overtake the prompt. */
  get isBetweenCalls(): boolean {
    if (this.resolveHeard || Date.now() - this.lastCallAt < nextCallMs) return false;
    return [...this.calls.values()].every(isOver);
  }

  /** The agent said something, which may be about a tool call. */
  hear(call?: ToolCallUpdate): void {
    this.resolveHeard?.();
    this.resolveHeard = undefined;
    if (!call) return;
    const { toolCallId, kind, title, status } = call;
    // What a call that is over still says of itself does not open it again.
    if (status || !this.calls.has(toolCallId))
      this.calls.set(toolCallId, { toolCallId, kind, title, status });
    this.lastCallAt = Date.now();
  }

  /** For an agent that drops a cancelled prompt from its conversation, with all that it did for it. */
  recap(): ContentBlock[] {
    const calls = [...this.calls.values()]
      .slice(-mostCallsRecalled)
      .map(
        ({ kind, title, status }) =>
          `- ${kind ?? 'tool'} ${JSON.stringify(oneLine(title ?? '', 200))}: ${status ?? 'pending'}`,
      );
    const done =
      calls.length > 0 ? ['These were your tool calls for it, and their effects stand:', ...calls] : [];
    return [
      textBlock(
        'I interrupted your work on this earlier message, which you may no longer have:\n<earlier>\n',
      ),
      ...this.prompt,
      textBlock(['\n</earlier>', ...done, 'What I say now follows.\n\n'].join('\n')),
    ];
  }
}
