import { msg, type Phrase } from '../i18n/phrase';
import type { Ask } from '../model/approval';
import type { Mark } from '../model/file-change';
import type { Channel } from '../model/values';
import { chatServiceName } from './operations/chat';

/** What each mark on a changed file means. */
export const markLabels: Record<Mark, Phrase> = {
  git: msg`git also changed it`,
  person: msg`you may have changed it too`,
  overlap: msg`another run was working here`,
  'between-turns': msg`also changed between turns`,
  unattended: msg`may include later edits`,
};

export const askHeadings: Record<Ask['kind'], (agent: string) => Phrase> = {
  command: (agent) => msg`${agent} wants to run`,
  files: (agent) => msg`${agent} wants to change files`,
  plan: (agent) => msg`${agent} has a plan`,
  questions: (agent) => msg`${agent} asks`,
  tool: (agent) => msg`${agent} wants to use a tool`,
  terminal: (agent) => msg`${agent} is waiting in its terminal`,
};

/** Where an approval was answered. */
export function answerPlace(channel: Channel): Phrase {
  if (channel === 'editor') return msg`in the editor`;
  if (channel === 'terminal') return msg`in the agent's terminal`;
  if (channel === 'web') return msg`on the web page`;
  // No answer is taken through MCP.
  if (channel === 'cli' || channel === 'mcp') return msg`on the command line`;
  return msg`in the ${chatServiceName(channel)} chat`;
}
