import type { AgentHost, AgentLink, AgentStart } from '../adapter';
import { asPlainText } from '../paste';
import { Composer } from './composer';
import { configDirectory } from './config-directory';
import { TranscriptWatch } from './transcript-watch';

export type Pasting = Required<Pick<AgentLink, 'busy' | 'obstacle' | 'deliver' | 'interrupt' | 'close'>>;

/** Works with what is left when the app-server tells nothing: messages are pasted, and the transcript confirms them. */
export function startPasting(start: AgentStart, host: AgentHost, because: string): Pasting {
  const composer = new Composer(host.terminal, (waitingFor) => {
    host.signal({ type: 'activity', activity: waitingFor ? 'waiting' : 'unknown', waitingFor });
  });
  const watch = new TranscriptWatch(start, host);

  const signals = [
    because,
    "Codex's approvals can only be answered in its terminal.",
    'Prompts typed in the terminal are noticed late or not at all, so their edits may be missing from the diff.',
  ];
  host.signal({ type: 'missing', signals });
  host.signal({ type: 'activity', activity: 'unknown' });
  if (start.resume) {
    host.signal({ type: 'conversation', providerId: start.resume, configDirectory: configDirectory(start) });
  }

  return {
    busy: () => composer.busy() || watch.working,
    obstacle: () => composer.obstacle(),
    async deliver(text) {
      const plain = asPlainText([host.takeNews(), text].filter(Boolean).join('\n\n'));
      if (await watch.confirms(plain, () => composer.submit(plain))) return { state: 'delivered' };
      return {
        state: 'unconfirmed',
        because: 'Codex did not record the pasted message. Look at its terminal.',
      };
    },
    interrupt() {
      composer.interrupt();
      return Promise.resolve();
    },
    close() {
      watch.close();
      return Promise.resolve();
    },
  };
}
