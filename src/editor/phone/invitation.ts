import { setTimeout as sleep } from 'node:timers/promises';
import { env, l10n, ViewColumn, window, type WebviewPanel } from 'vscode';
import type { Pairing } from '../../contract/operations/web';
import { toast } from '../commands/action';
import type { CommandId } from '../commands/command-table';
import type { Services } from '../services';
import { invitationHtml } from './invitation-html';

/** A one-time code that lets a phone in. */
interface Invitation extends Pairing {
  /** The command that makes it. It has one page at a time, as a new code ends the last. */
  command: CommandId;
  heading: string;
  lead: string;
  /** Introduces the code, for those who cannot scan. */
  orElse: string;
  settings?: { text: string; command: CommandId };
  /** What to tell the person, once the code has been used. */
  taken: () => Promise<string | undefined>;
}

/** Soon enough that the page is gone when the person looks up from the phone. */
const lookMs = 1000;

const panels = new Map<CommandId, WebviewPanel>();

/** Shows the code until it is used or expires. */
export function showInvitation({ errors }: Services, invitation: Invitation): void {
  const { command, heading, lead, expiresAt, settings } = invitation;
  const links = [{ text: l10n.t('Make a New Code'), command }, ...(settings ? [settings] : [])];
  panels.get(command)?.dispose();
  const panel = window.createWebviewPanel('devam.invitation', heading, ViewColumn.Active, {
    enableCommandUris: links.map((link) => link.command),
    localResourceRoots: [],
  });
  panels.set(command, panel);
  panel.onDidDispose(() => {
    if (panels.get(command) === panel) panels.delete(command);
  });

  const time = new Date(expiresAt).toLocaleTimeString(env.language, { timeStyle: 'short' });
  const expiry = l10n.t('It works once, until {0}. Whoever uses it can run agents as you.', time);
  const offer = { ...invitation, expiry, qrLabel: l10n.t('QR code of the address below') };
  panel.webview.html = invitationHtml({ heading, lead, offer, warnings: invitation.warnings, links });

  const follow = async () => {
    while (panels.get(command) === panel) {
      // While the owner is away the code cannot be used either, so the next look will do.
      const news = await invitation.taken().catch(() => undefined);
      if (panels.get(command) !== panel) return;
      if (news) {
        panel.dispose();
        toast('info', news);
        return;
      }
      if (Date.now() >= expiresAt) {
        const expired = l10n.t('The code has expired.');
        panel.webview.html = invitationHtml({ heading, lead: expired, warnings: [], links });
        return;
      }
      await sleep(lookMs);
    }
  };
  errors.quietly(follow());
}
