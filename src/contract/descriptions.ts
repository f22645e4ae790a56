import { msg, type Phrase } from '../i18n/phrase';
import type { Ask } from '../model/approval';
import type { Mark } from '../model/file-change';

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
