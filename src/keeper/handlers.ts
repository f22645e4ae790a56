import { msg } from '../i18n/phrase';
import type { AgentTraits } from '../model/agent';
import { DevamError } from '../model/errors';
import type { Handlers } from '../platform/rpc';
import type { HostedSession } from './hosted-session';
import type { KeeperOperations } from './operations';
import type { Spool } from './spool';
import type { Turns } from './turns';

/** What a keeper does when its owner asks. */
export function keeperHandlers(parts: {
  session: HostedSession;
  spool: Spool;
  turns: Turns;
  traits: AgentTraits;
}): Handlers<KeeperOperations> {
  const { session, spool, turns, traits } = parts;
  return {
    events: ({ after }) => spool.next(after),
    send(message) {
      if (traits.takesMessages === 'notes') {
        throw new DevamError('refused', msg`Devam never types into ${traits.name}. Use its terminal.`);
      }
      session.requireLive();
      session.queue.add(message);
      session.changed();
    },
    async cancel({ messageId }) {
      // Until then it is not known whether the agent's command line carries the message.
      await session.started;
      session.changed();
      return session.queue.cancel(messageId);
    },
    async tell(update) {
      session.context.update(update);
      if (update.options) await session.configure(update.options);
    },
    interrupt: () => session.agent.interrupt(),
    answer({ approvalId, answer }) {
      if (!session.status.asks(approvalId)) {
        throw new DevamError('conflict', msg`${traits.name} is no longer asking that.`);
      }
      return session.agent.answer?.(approvalId, answer);
    },
    checkpoint: () => turns.progress(),
    async turn({ to }) {
      session.requireLive();
      await (to === 'open' ? turns.begin() : turns.end({ state: 'completed' }));
      return spool.add({ type: 'activity', activity: session.status.activity });
    },
    outlasts: ({ ms }) => session.outlasts(ms),
    stop: () => session.end({ reason: 'stopped' }),
  };
}
