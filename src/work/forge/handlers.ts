import type { forgeOperations } from '../../contract/operations/forge';
import type { HandlerTable } from '../core/work';
import { tokensOf } from './connect';
import { findHost, listIssues, readIssue } from './issues';
import { openPullRequest } from './open-pull-request';
import { apiOf } from './tokens';
import { refreshPullRequest } from './watch';

export const forgeHandlers: HandlerTable<typeof forgeOperations> = {
  'forge.host': findHost,
  'forge.logIn': (work, { host, token }) => tokensOf(work).give(apiOf(host.toLowerCase()), token),
  'issue.list': listIssues,
  'issue.read': readIssue,
  'pr.open': openPullRequest,
  'pr.refresh': refreshPullRequest,
};
