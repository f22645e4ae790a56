import { encode } from 'uqr';
import { ProgressLocation, ThemeIcon, window, workspace, type Disposable } from 'vscode';
import {
  ChatServiceId,
  chatServiceName,
  type ChatLink,
  type ChatStatus,
} from '../../contract/operations/chat';
import { relayChatTokens } from '../../contract/relay-chat-tokens';
import { dotted } from '../../model/text';
import { requireTrust } from '../connection/workspace';
import type { Services } from '../services';
import { t } from '../ui/labels';
import { confirm, flash, toast } from '../ui/notifications';
import { showMenu } from '../ui/rows';
import type { CommandId } from '../ui/subject';
import { showInvitation } from './invitation';

/** The first time, leads from a token to a linked chat. After that, says how things stand and offers changes. */
export async function setUpChat(services: Services, service: ChatServiceId): Promise<void> {
  requireTrust();
  const stored = await services.context.secrets.get(secretKey(service));
  if (stored) await giveStoredToken(services, service);
  const status = await services.devam.call('chat.status', { service });
  if (status.state === 'off') return askForToken(services, service);

  // The menu's placeholder would cut the advice off.
  if (status.problem) toast('warning', status.problem);
  const row = (label: string, icon: string, run: typeof linkChat) => ({
    label,
    iconPath: new ThemeIcon(icon),
    run: () => run(services, service),
  });
  const name = chatServiceName(service);
  const link = status.linked ? t`Link Another Chat Instead` : t`Link Your Chat`;
  await showMenu(name, stateOf(status), [
    ...(status.state === 'refused' ? [] : [row(link, 'link', linkChat)]),
    row(t`Enter Another Token`, 'key', askForToken),
    ...(status.linked ? [row(t`Unlink the Chat`, 'debug-disconnect', unlink)] : []),
    ...(stored ? [row(t`Turn ${name} Off and Forget the Token`, 'trash', turnOff)] : []),
  ]);
}

/** The owner holds tokens in memory only, so each new owner is given them. A stored token makes the window connect. */
export function supplyChatTokens(services: Services): Disposable[] {
  const { context, devam, errors } = services;
  const withEachStored = (use: (service: ChatServiceId, token: string) => unknown) => {
    if (!workspace.isTrusted) return;
    for (const service of ChatServiceId.options) {
      errors.quietly(context.secrets.get(secretKey(service)).then((token) => token && use(service, token)));
    }
  };
  const connect = () => withEachStored(() => devam.connect());
  connect();
  relayChatTokens(devam);
  return [
    workspace.onDidGrantWorkspaceTrust(connect),
    devam.onState(({ kind }) => {
      // Without a stored token the owner's is left alone: a window of another editor or profile may have given it.
      if (kind === 'connected')
        withEachStored((service, token) => devam.call('chat.token', { service, token }));
    }),
    context.secrets.onDidChange(({ key }) => {
      const service = ChatServiceId.options.find((each) => secretKey(each) === key);
      if (service && workspace.isTrusted) errors.quietly(giveStoredToken(services, service));
    }),
  ];
}

/** The token's name in the editor's secret storage, the only place where it is written down. */
function secretKey(service: ChatServiceId): string {
  return `${service}.token`;
}

/** With none stored, this takes the owner's away. */
async function giveStoredToken({ context, devam }: Services, service: ChatServiceId): Promise<void> {
  await devam.call('chat.token', { service, token: (await context.secrets.get(secretKey(service))) ?? null });
}

function stateOf({ state, problem, bot = '', linked }: ChatStatus): string {
  return dotted(
    problem ?? (state === 'connected' ? t`Connected as @${bot}` : t`Connecting`),
    linked ? t`linked to ${linked.name}` : t`no chat is linked`,
  );
}

/** Only a token that the service has accepted is stored. Any other leaves things as they were. */
async function askForToken(services: Services, service: ChatServiceId): Promise<void> {
  const { context, devam } = services;
  const help = await devam.call('chat.tokenHelp', { service });
  const typed = await window.showInputBox({
    title: t`Set Up ${chatServiceName(service)}: Your Bot’s Token`,
    prompt: `${help} ${t`It is kept in the editor’s secret storage.`}`,
    password: true,
    ignoreFocusOut: true,
  });
  const token = typed?.trim();
  if (!token) return;
  await devam.call('chat.token', { service, token });
  const offer = await newCode(services, service).catch(async (error: unknown) => {
    await giveStoredToken(services, service);
    throw error;
  });
  await context.secrets.store(secretKey(service), token);

  const status = await devam.call('chat.status', { service });
  if (status.linked) flash(stateOf(status));
  else invite(services, service, offer);
}

async function linkChat(services: Services, service: ChatServiceId): Promise<void> {
  invite(services, service, await newCode(services, service));
}

async function newCode({ devam }: Services, service: ChatServiceId): Promise<ChatLink> {
  const progress = {
    location: ProgressLocation.Window,
    title: t`Asking ${chatServiceName(service)}`,
  };
  return window.withProgress(progress, () => devam.call('chat.link', { service }));
}

function invite(services: Services, service: ChatServiceId, offer: ChatLink): void {
  const since = Date.now();
  const name = chatServiceName(service);
  showInvitation(services, {
    ...offer,
    qr: encode(offer.url, { ecc: 'M', border: 2 }).data,
    command: setUpCommands[service],
    heading: t`Link Your ${name} Chat`,
    lead: t`Scan this with your phone, and press Start in ${name}.`,
    orElse: t`Or send this code to @${offer.bot} in a private chat:`,
    warnings: [
      t`Chats with a bot are not end-to-end encrypted: ${name} sees your prompts, answers, commands and diffs.`,
    ],
    async taken() {
      const { linked } = await services.devam.call('chat.status', { service });
      return linked && linked.at >= since ? t`${name} is linked to ${linked.name}.` : undefined;
    },
  });
}

const setUpCommands: Record<ChatServiceId, CommandId> = { telegram: 'devam.setUpTelegram' };

async function unlink({ devam }: Services, service: ChatServiceId): Promise<void> {
  const name = chatServiceName(service);
  const detail = t`It hears nothing more from Devam, and its buttons stop working.`;
  await confirm(t`Unlink the ${name} chat?`, detail, t`Unlink`);
  await devam.call('chat.unlink', { service });
  flash(t`The ${name} chat is unlinked.`);
}

async function turnOff({ context, devam }: Services, service: ChatServiceId): Promise<void> {
  const name = chatServiceName(service);
  const detail = t`The chat is unlinked and the token is forgotten. The bot itself stays yours.`;
  await confirm(t`Turn ${name} off?`, detail, t`Turn Off`);
  await devam.call('chat.unlink', { service });
  await context.secrets.delete(secretKey(service));
  flash(t`${name} is off.`);
}
