import type { Command } from 'commander';
import type { ChatStatus } from '../../../contract/operations/chat';
import { visible } from '../../../model/text';
import { paint, type Shell } from '../shell';

export function addChatCommands(program: Command, shell: Shell): void {
  const telegram = program.command('telegram').description('reach your tasks from a Telegram chat');

  telegram
    .command('link')
    .description('print a one-time code that links your private chat with the bot')
    .action(async () => {
      const link = await shell.call('telegram.link', {});
      shell.print(link, () => [
        `Open ${paint('bold', link.url)} and press Start,`,
        `or send ${paint('bold', link.code)} to @${visible(link.bot)}.`,
        `It works once, until ${new Date(link.expiresAt).toLocaleTimeString()}. Whoever sends it can direct your agents.`,
      ]);
    });

  telegram
    .command('status')
    .description('say whether the bot is connected, and which chat is linked')
    .action(async () => {
      const status = await shell.call('telegram.status', {});
      shell.print(status, () => statusLines(status).map(visible));
    });

  telegram
    .command('unlink')
    .description('forget the linked chat')
    .action(async () => {
      await shell.call('telegram.unlink', {});
      shell.print(await shell.call('telegram.status', {}), () => 'No chat is linked now.');
    });
}

function statusLines({ state, problem, bot, linked }: ChatStatus): string[] {
  const off = 'Telegram is off. Set it up in VS Code, or start `devam serve` with DEVAM_TELEGRAM_TOKEN.';
  return [
    problem ?? (state === 'off' ? off : bot ? `Connected as @${bot}.` : 'Connecting.'),
    linked
      ? `Linked to ${linked.name} since ${new Date(linked.at).toLocaleString()}.`
      : 'No chat is linked. `devam telegram link` links one.',
  ];
}
