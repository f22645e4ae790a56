import { setTimeout as sleep } from 'node:timers/promises';
import { env, ViewColumn, window, type WebviewPanel } from 'vscode';
import type { Pairing } from '../../contract/operations/web';
import { visible } from '../../model/text';
import { newToken } from '../../platform/ids';
import type { Services } from '../services';
import { language, t } from '../ui/labels';
import { toast } from '../ui/notifications';
import type { CommandId } from '../ui/subject';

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
const pollMs = 1000;

const panels = new Map<CommandId, WebviewPanel>();

/** Shows the code until it is used or expires. */
export function showInvitation({ errors }: Services, invitation: Invitation): void {
  const { command, heading, lead, expiresAt, settings } = invitation;
  const links = [{ text: t`Make a New Code`, command }, ...(settings ? [settings] : [])];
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
  const expiry = t`It works once, until ${time}. Whoever uses it can run agents as you.`;
  const offer = { ...invitation, expiry, qrLabel: t`QR code of the address below` };
  panel.webview.html = invitationHtml({ heading, lead, offer, warnings: invitation.warnings, links });

  const follow = async () => {
    while (panels.get(command) === panel) {
      // While the owner is away the code cannot be used either, so a failed poll loses nothing.
      const news = await invitation.taken().catch(() => undefined);
      if (panels.get(command) !== panel) return;
      if (news) {
        panel.dispose();
        toast('info', news);
        return;
      }
      if (Date.now() >= expiresAt) {
        const expired = t`The code has expired.`;
        panel.webview.html = invitationHtml({ heading, lead: expired, warnings: [], links });
        return;
      }
      await sleep(pollMs);
    }
  };
  errors.quietly(follow());
}

/** Every string is plain text. */
interface InvitationView {
  heading: string;
  lead: string;
  /** Absent once the code has expired. */
  offer?: { qr: boolean[][]; qrLabel: string; url: string; orElse: string; code: string; expiry: string };
  warnings: string[];
  links: { text: string; command: string }[];
}

const style = `
  main { max-width: 42em; margin: 2em auto; line-height: 1.5; text-align: center; overflow-wrap: anywhere; }
  h1 { font-size: 1.6em; font-weight: 600; }
  svg { width: min(18em, 100%); border-radius: 6px; }
  .code { font: 600 1.7em var(--vscode-editor-font-family); margin: 0.3em; user-select: all; }
  .quiet { color: var(--vscode-descriptionForeground); }
  .warning {
    padding: 0.6em 1em; text-align: start;
    background: var(--vscode-inputValidation-warningBackground);
    border: 1px solid var(--vscode-inputValidation-warningBorder);
  }
  nav a { margin: 0 0.75em; }`;

/** A page that runs no script and loads nothing. */
function invitationHtml({ heading, lead, offer, warnings, links }: InvitationView): string {
  const nonce = newToken();
  const offered = offer
    ? `${qrImage(offer.qr, offer.qrLabel)}
      <p><a href="${escaped(offer.url)}">${escaped(offer.url)}</a></p>
      <p>${escaped(offer.orElse)}</p>
      <p class="code">${escaped(offer.code)}</p>
      <p class="quiet">${escaped(offer.expiry)}</p>`
    : '';
  return `<!doctype html>
<html lang="${language}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'">
    <title>${escaped(heading)}</title>
    <style nonce="${nonce}">${style}</style>
  </head>
  <body>
    <main>
      <h1>${escaped(heading)}</h1>
      <p>${escaped(lead)}</p>
      ${warnings.map((warning) => `<p class="warning" role="note">${escaped(warning)}</p>`).join('')}
      ${offered}
      <nav>${links.map(({ text, command }) => `<a href="command:${escaped(command)}">${escaped(text)}</a>`).join('')}</nav>
    </main>
  </body>
</html>`;
}

/** Black on white in every theme, since some cameras cannot read the reverse. */
function qrImage(rows: boolean[][], label: string): string {
  const squares = rows.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : '')));
  return `<svg role="img" aria-label="${escaped(label)}" viewBox="0 0 ${rows.length} ${rows.length}" shape-rendering="crispEdges">
    <rect width="100%" height="100%" fill="#fff"/><path d="${squares.join('')}" fill="#000"/></svg>`;
}

function escaped(text: string): string {
  return visible(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
