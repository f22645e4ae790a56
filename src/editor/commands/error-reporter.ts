import { l10n, type Command, type LogOutputChannel } from 'vscode';
import { DevamError, messageOf, type ErrorCode } from '../../model/errors';
import { cut } from '../../model/text';
import { action, toast } from './action';

export interface ErrorReporter {
  /** A short notification with the next step. The detail goes to the log. */
  show(error: unknown): void;
  /** For work that nobody asked for: its failure is only logged. */
  quietly(work: PromiseLike<unknown>): void;
}

const toastLength = 500;

export function errorReporter(log: LogOutputChannel): ErrorReporter {
  const codeOf = (error: unknown) => (error instanceof DevamError ? error.code : 'internal');
  const record = (error: unknown) => {
    const code = codeOf(error);
    // These messages may quote a prompt or an agent's last words, which a log never holds.
    if (['bad-input', 'launch-failed', 'not-found', 'conflict'].includes(code)) log.warn(`Failed: ${code}`);
    else log.error(code, error instanceof Error && code === 'internal' ? error : messageOf(error));
  };
  return {
    show(error) {
      record(error);
      toast('error', cut(messageOf(error), toastLength), ...nextSteps(codeOf(error)));
    },
    quietly: (work) => void work.then(undefined, record),
  };
}

function trustAction(): Command {
  return { title: l10n.t('Manage Workspace Trust'), command: 'workbench.trust.manage' };
}

function nextSteps(code: ErrorCode): Command[] {
  switch (code) {
    case 'untrusted':
      return [trustAction()];
    case 'agent-missing':
    case 'launch-failed':
      return [
        { title: l10n.t('Open Settings'), command: 'workbench.action.openSettings', arguments: ['devam.'] },
      ];
    case 'directory-missing':
      return [action(l10n.t('Relink Project'), 'devam.relinkProject')];
    case 'store-damaged':
    case 'store-missing':
      return [action(l10n.t('Recover Store'), 'devam.recoverStore')];
    case 'version':
      return [{ title: l10n.t('Reload Window'), command: 'workbench.action.reloadWindow' }];
    case 'git':
    case 'internal':
    case 'no-owner':
    case 'store-write':
    case 'unreachable':
      return [action(l10n.t('Show Log'), 'devam.showLog')];
    default:
      return [];
  }
}
