import type { Devam } from '../../src/contract/devam';
import type { OwnerEvent } from '../../src/contract/events';
import type { Spot, ToPage } from '../../src/editor/task-page/messages';
import type { PageAction } from '../../src/editor/task-page/page-action';
import type { Surface } from '../components/surface';
import { CallError } from '../components/use-request';

declare function acquireVsCodeApi(): { postMessage(message: unknown): void; setState(state: unknown): void };

/** The editor around the page. */
export interface Editor extends Pick<Surface, 'devam' | 'drafts'> {
  task: number;
  /** Without `task`, it is for the page's own. */
  act(action: PageAction, task?: number): Promise<unknown>;
  /** Sets the one listener, and calls it at once if a spot was already asked for. */
  onReveal(listener: (spot: Spot) => void): void;
}

/** Says that the page is ready, and resolves once the editor has said which task it shows. */
export function connectToEditor(): Promise<Editor> {
  const vscode = acquireVsCodeApi();
  const waiting = new Map<number, { resolve(output: unknown): void; reject(error: Error): void }>();
  const listeners = new Set<(event: OwnerEvent) => void>();
  let early: Spot | undefined;
  let reveal = (spot: Spot): void => void (early = spot);
  // Ids must differ across reloads, or a late reply could answer the wrong call.
  let lastId = Date.now();

  const ask = <Output>(message: object) =>
    new Promise<Output>((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      vscode.postMessage({ ...message, id: lastId });
    });
  const devam: Devam = {
    call: (name, input) => ask({ type: 'call', name, input }),
    onEvent(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };

  const editorOf = (task: number, drafts: Map<string, string>): Editor => ({
    task,
    devam,
    act: (action, subject) => ask({ type: 'act', action, task: subject }),
    drafts: {
      getItem: (key) => drafts.get(key) ?? null,
      setItem(key, value) {
        drafts.set(key, value);
        vscode.postMessage({ type: 'draft', key, value });
      },
      removeItem(key) {
        drafts.delete(key);
        vscode.postMessage({ type: 'draft', key });
      },
    },
    onReveal(listener) {
      reveal = listener;
      if (early) listener(early);
    },
  });

  return new Promise((resolve) => {
    const hear = (message: ToPage): void => {
      switch (message.type) {
        case 'start':
          vscode.setState({ task: message.task });
          return resolve(editorOf(message.task, new Map(Object.entries(message.drafts))));
        case 'reveal':
          return reveal(message.spot);
        case 'event':
          return listeners.forEach((listener) => listener(message.event));
        case 'reply':
          waiting.get(message.id)?.resolve(message.output);
          return void waiting.delete(message.id);
        case 'failure':
          waiting.get(message.id)?.reject(new CallError(message.code, message.message));
          return void waiting.delete(message.id);
      }
    };
    addEventListener('message', ({ data }: MessageEvent<ToPage>) => hear(data));
    vscode.postMessage({ type: 'ready' });
  });
}
