import type { CustomAgent } from '../../model/agent';
import { DevamError } from '../../model/errors';
import type { AgentStart } from '../adapter';
import { asPlainText } from '../paste';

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
