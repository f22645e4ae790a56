import { randomUUID } from 'node:crypto';
import { msg } from '../../i18n/phrase';
import type { CustomAgent } from '../../model/agent';
import { DevamError } from '../../model/errors';
import { textOfParts } from '../../model/message';
import type { Adapter, AgentStart } from '../adapter';
import { asPlainText } from '../paste';
import { Composer } from './composer';

/** An agent that fails this soon after being asked to resume has most likely not found the conversation. */
const resumeFailsWithinMs = 30_000;

/** An agent known only by its templates. It gives no signals, so its screen is all there is to go by. */
export function customAdapter(agent: CustomAgent): Adapter {
  const name = agent.name ?? agent.id;
  return (start, host) => {
    const providerId = start.resume ?? randomUUID();
    const { args, tookFirst } = argumentsFor(agent, start, providerId);
    const composer = new Composer(host.terminal);
    const startedAt = Date.now();
    // Work that the person starts in the terminal needs a turn too, or its changes would go unrecorded.
    host.terminal.onInput((keys) => {
      if (keys.includes('\r')) void host.beginTurn();
    });

    return Promise.resolve({
      command: { file: start.command.file, args: [...start.command.args, ...args] },
      tookFirst,
      started() {
        if (start.resume || agent.session) host.signal({ type: 'conversation', providerId });
        host.signal({
          type: 'missing',
          signals: [
            String(
              msg`This agent does not report its state, answers or approvals. Follow it in its terminal.`,
            ),
          ],
        });
        host.signal({ type: 'activity', activity: 'unknown' });
      },
      busy: () => composer.busy(),
      obstacle: () => composer.obstacle(),
      send: (parts) => composer.submit([host.takeNews(), textOfParts(parts)].filter(Boolean).join('\n\n')),
      interrupt: () => composer.interrupt(),
      ending(exitCode, screen) {
        if (exitCode === 0) return { reason: 'quit' };
        const lastWords = screen.split('\n').slice(-10).join('\n');
        const forgotten =
          start.resume !== undefined &&
          Date.now() - startedAt < resumeFailsWithinMs &&
          /(session|conversation)/i.test(lastWords) &&
          /\b(no|not found|invalid|unknown)\b/i.test(lastWords);
        return {
          reason: forgotten ? 'forgotten' : 'failed',
          detail: `${name} exited with code ${exitCode}. Try "${agent.command}" in a terminal, then continue.\n${lastWords}`,
        };
      },
    });
  };
}

/** Linux allows 128 KB in one argument, and Windows 32,767 characters in the whole command line. */
const argumentBytes = process.platform === 'win32' ? 12_000 : 100_000;

/** The arguments that an agent's templates add for this start, and whether they carry the first message. */
export function argumentsFor(agent: CustomAgent, start: AgentStart, id: string) {
  const lacks = (template: string) =>
    new DevamError('refused', `"${agent.id}" has no "${template}" template. Add one in devam.customAgents.`);
  if (start.readOnly && !agent.readOnly) throw lacks('readOnly');
  if (start.resume && !agent.resume) throw lacks('resume');

  const prompt = start.resume ? undefined : safeArgument(agent.prompt, start.first);
  const templates = [
    start.readOnly ? agent.readOnly : [],
    start.resume ? agent.resume : agent.session,
    prompt === undefined ? [] : agent.prompt,
  ];
  const fill = (part: string) =>
    part.replace(/\{(id|prompt)\}/g, (_, key) => (key === 'id' ? id : (prompt ?? '')));
  return { args: templates.flatMap((template) => template ?? []).map(fill), tookFirst: prompt !== undefined };
}

/** The text as an argument, unless it is too long, or could be read as an option or a subcommand. */
function safeArgument(template: string[] | undefined, text: string | undefined): string | undefined {
  if (text === undefined || !template?.some((part) => part.includes('{prompt}'))) return undefined;
  const plain = asPlainText(text);
  const standsAlone = template.some((part) => part.startsWith('{prompt}'));
  const ambiguous = standsAlone && /^-|^\S*$/.test(plain);
  return ambiguous || Buffer.byteLength(plain) > argumentBytes ? undefined : plain;
}
