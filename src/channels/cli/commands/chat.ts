import type { Command } from 'commander';
import {
  ChatServiceId,
  chatServiceName,
  chatTokenVariable,
  type ChatStatus,
} from '../../../contract/operations/chat';
import type { Translator } from '../../../i18n/phrase';
import { visible } from '../../../model/text';
import { paint, type Shell } from '../shell';

export function addChatCommands(program: Command, shell: Shell): void {
  for (const service of ChatServiceId.options) addServiceCommands(program, shell, service);
}

function addServiceCommands(program: Command, shell: Shell, service: ChatServiceId): void {
  const { t } = shell;
  const chat = program
    .command(service)
    .description(t`reach your tasks from a ${chatServiceName(service)} chat`);

  chat
    .command('link')
    .description(t`print a one-time code that links your private chat with the bot`)
    .action(async () => {
      const link = await shell.call('chat.link', { service });
      shell.print(link, () => [
        t`Open ${paint('bold', link.url)} and start the chat, or send ${paint('bold', link.code)} to @${visible(link.bot)}.`,
        t`It works once, until ${new Date(link.expiresAt).toLocaleTimeString()}. Whoever sends it can direct your agents.`,
      ]);
    });

  chat
    .command('status')
    .description(t`say whether the bot is connected, and which chat is linked`)
    .action(async () => {
      const status = await shell.call('chat.status', { service });
      shell.print(status, () => statusLines(service, status, t).map(visible));
    });

  chat
    .command('unlink')
    .description(t`forget the linked chat`)
    .action(async () => {
      await shell.call('chat.unlink', { service });
      shell.print(await shell.call('chat.status', { service }), () => t`No chat is linked now.`);
    });
}

function statusLines(
  service: ChatServiceId,
  { state, problem, bot, linked }: ChatStatus,
  t: Translator,
): string[] {
  const off = t`${chatServiceName(service)} is off. Set it up in VS Code, or start \`devam serve\` with ${chatTokenVariable(service)}.`;
  return [
    problem ?? (state === 'off' ? off : bot ? t`Connected as @${bot}.` : t`Connecting.`),
    linked
      ? t`Linked to ${linked.name} since ${new Date(linked.at).toLocaleString()}.`
      : t`No chat is linked. \`devam ${service} link\` links one.`,
  ];
}
