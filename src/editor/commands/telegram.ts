import { encode } from 'uqr';
import { l10n, ProgressLocation, ThemeIcon, window, workspace, type Disposable } from 'vscode';
import type { OutputOf } from '../../contract/devam';
import type { ChatStatus } from '../../contract/operations/chat';
import { dotted } from '../../model/text';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { confirm, flash, toast } from '../ui/notifications';
import { showMenu } from '../ui/rows';
import { showInvitation } from './invitation';

/** The first time, leads from a token to a linked chat. After that, says how things stand and offers changes. */
export async function setUpTelegram(services: Services): Promise<void> {
  requireTrust();
  const stored = await services.context.secrets.get(botTokenKey);
  if (stored) await giveStoredToken(services);
  const status = await services.devam.call('telegram.status', {});
  if (status.state === 'off') return askForToken(services);

  // The menu's own line is too short for the advice.
  if (status.problem) toast('warning', status.problem);
  const row = (label: string, icon: string, run: (services: Services) => Promise<void>) => ({
    label,
    iconPath: new ThemeIcon(icon),
    run: () => run(services),
  });
  const link = status.linked ? l10n.t('Link Another Chat Instead') : l10n.t('Link Your Chat');
  await showMenu(l10n.t('Telegram'), stateOf(status), [
    ...(status.state === 'refused' ? [] : [row(link, 'link', linkChat)]),
    row(l10n.t('Enter Another Token'), 'key', askForToken),
    ...(status.linked ? [row(l10n.t('Unlink the Chat'), 'debug-disconnect', unlink)] : []),
    ...(stored ? [row(l10n.t('Turn Telegram Off and Forget the Token'), 'trash', turnOff)] : []),
  ]);
}

function stateOf({ state, problem, bot = '', linked }: ChatStatus): string {
  return dotted(
    problem ?? (state === 'connected' ? l10n.t('Connected as @{0}', bot) : l10n.t('Connecting')),
    linked ? l10n.t('linked to {0}', linked.name) : l10n.t('no chat is linked'),
  );
}

/** Only a token that Telegram has taken is stored. Any other leaves things as they were. */
async function askForToken(services: Services): Promise<void> {
  const { context, devam } = services;
  const typed = await window.showInputBox({
    title: l10n.t('Set Up Telegram: Your Bot’s Token'),
    prompt: l10n.t(
      'In Telegram, send /newbot to [@BotFather](https://t.me/BotFather), name your bot, and paste the token that it gives you. It is kept in the editor’s secret storage.',
    ),
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^\d+:[\w-]+$/.test(text.trim()) ? undefined : l10n.t('A token looks like 123456:ABC-DEF1234.'),
  });
  if (!typed) return;
  const token = typed.trim();
  await devam.call('telegram.token', { token });
  const offer = await newCode(services).catch(async (error: unknown) => {
    await giveStoredToken(services);
    throw error;
  });
  await context.secrets.store(botTokenKey, token);

  const status = await devam.call('telegram.status', {});
  if (status.linked) flash(stateOf(status));
  else invite(services, offer);
}

async function linkChat(services: Services): Promise<void> {
  invite(services, await newCode(services));
}

async function newCode({ devam }: Services): Promise<OutputOf<'telegram.link'>> {
  const progress = { location: ProgressLocation.Window, title: l10n.t('Asking Telegram') };
  return window.withProgress(progress, () => devam.call('telegram.link', {}));
}

function invite(services: Services, offer: OutputOf<'telegram.link'>): void {
  const since = Date.now();
  showInvitation(services, {
    ...offer,
    qr: encode(offer.url, { ecc: 'M', border: 2 }).data,
    command: 'devam.setUpTelegram',
    heading: l10n.t('Link Your Telegram Chat'),
    lead: l10n.t('Scan this with your phone, and press Start in Telegram.'),
    orElse: l10n.t('Or send this code to @{0} in a private chat:', offer.bot),
    warnings: [
      l10n.t(
        'Chats with a bot are not end-to-end encrypted: Telegram sees your prompts, answers, commands and diffs.',
      ),
    ],
    async taken() {
      const { linked } = await services.devam.call('telegram.status', {});
      return linked && linked.at >= since ? l10n.t('Telegram is linked to {0}.', linked.name) : undefined;
    },
  });
}

async function unlink({ devam }: Services): Promise<void> {
  const detail = l10n.t('It hears nothing more from Devam, and its buttons stop working.');
  if (!(await confirm(l10n.t('Unlink the Telegram chat?'), detail, l10n.t('Unlink')))) return;
  await devam.call('telegram.unlink', {});
  flash(l10n.t('The Telegram chat is unlinked.'));
}

async function turnOff({ context, devam }: Services): Promise<void> {
  const detail = l10n.t('The chat is unlinked and the token is forgotten. The bot itself stays yours.');
  if (!(await confirm(l10n.t('Turn Telegram off?'), detail, l10n.t('Turn Off')))) return;
  await devam.call('telegram.unlink', {});
  await context.secrets.delete(botTokenKey);
  flash(l10n.t('Telegram is off.'));
}

/** The token's name in the editor's secret storage, the only place where it is written down. */
const botTokenKey = 'telegram.token';

/** The owner holds the token in memory only, so each new owner is given it. A stored token wakes the window. */
export function supplyBotToken(services: Services): Disposable[] {
  const { context, devam, errors } = services;
  const ifStored = async (then: (token: string) => unknown) => {
    const token = workspace.isTrusted ? await context.secrets.get(botTokenKey) : undefined;
    if (token) await then(token);
  };
  const wake = () => errors.quietly(ifStored(() => devam.wake()));
  wake();
  return [
    workspace.onDidGrantWorkspaceTrust(wake),
    devam.onState(({ kind }) => {
      // Having none says nothing: a window of another editor or profile may have given one.
      if (kind === 'connected') errors.quietly(ifStored((token) => devam.call('telegram.token', { token })));
    }),
    context.secrets.onDidChange(({ key }) => {
      if (key === botTokenKey && workspace.isTrusted) errors.quietly(giveStoredToken(services));
    }),
  ];
}

/** With none stored, this takes the owner's away. */
async function giveStoredToken({ context, devam }: Services): Promise<void> {
  await devam.call('telegram.token', { token: (await context.secrets.get(botTokenKey)) ?? null });
}
