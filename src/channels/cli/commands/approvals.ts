import { Option, type Command } from 'commander';
import type { RuleSummary } from '../../../contract/operations/rules';
import type { ApprovalSummary } from '../../../contract/summaries';
import { counted, type Translator } from '../../../i18n/phrase';
import { always, choicesOf, type Answer } from '../../../model/approval';
import { visible } from '../../../model/text';
import { taskArgument } from '../arguments';
import { paint, type Shell } from '../shell';

export function addApprovalCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const choiceOption = () =>
    new Option('--choice <id>', t`one of the agent's own choices, from \`devam approvals\``);
  const answerWith = async (approval: string, answer: Answer) => {
    const outcome = await shell.call('approval.answer', { approval, answer });
    const taken =
      answer.decision === 'deny' ? t`Denied.` : answer.decision === 'allow' ? t`Allowed.` : t`Answered.`;
    shell.print(outcome, () =>
      outcome.state === 'resolved' ? taken : t`Sent. The agent has not taken it yet.`,
    );
  };

  program
    .command('approvals')
    .description(t`list what agents are waiting to be allowed`)
    .action(async () => {
      shell.printList(await shell.call('approval.list', {}), approvalLines, t`Nothing waits for approval.`);
    });

  program
    .command('approve')
    .description(t`allow one request, or answer a question`)
    .argument('<id>', t`from \`devam approvals\``)
    .option(
      '--choose <label...>',
      t`a question's answer: one label for each of its parts, or several for a lone one`,
    )
    .addOption(new Option('--answer <text...>', t`the same, in your own words`).conflicts('choose'))
    .addOption(
      new Option('--always', t`and from now on in this task, as \`devam approvals\` shows`).conflicts([
        'choose',
        'answer',
        'choice',
      ]),
    )
    .addOption(choiceOption().conflicts(['choose', 'answer']))
    .action(
      async (id: string, flags: { choose?: string[]; answer?: string[]; choice?: string; always?: true }) => {
        const { choose, answer } = flags;
        const given = choose ?? answer;
        if (!given)
          return answerWith(id, { decision: 'allow', choice: flags.always ? always : flags.choice });
        const ask = (await shell.call('approval.list', {})).find((approval) => approval.id === id)?.ask;
        const lone = ask?.kind === 'questions' && ask.questions.length === 1;
        return answerWith(id, {
          decision: 'choose',
          choices: lone ? [choose ?? [given.join(' ')]] : given.map((label) => [label]),
          ...(answer && { freeText: true }),
        });
      },
    );

  program
    .command('deny')
    .description(t`refuse one request`)
    .argument('<id>', t`from \`devam approvals\``)
    .option('--reason <text>', t`what to tell the agent`)
    .addOption(choiceOption())
    .action((id: string, { reason, choice }: { reason?: string; choice?: string }) =>
      answerWith(id, { decision: 'deny', reason, choice }),
    );

  program
    .command('rules')
    .description(t`list what is always allowed, or revoke a rule`)
    .addArgument(taskArgument(t).argOptional())
    .option('--revoke <id>', t`ask again for what this rule allows`)
    .action(async (task: number | undefined, { revoke }: { revoke?: string }) => {
      if (revoke === undefined)
        return shell.printList(await shell.call('rule.list', { task }), ruleLines, t`There are no rules.`);
      await shell.call('rule.revoke', { rule: revoke });
      shell.print({ revoked: revoke }, () => t`Revoked.`);
    });
}

function ruleLines({ id, task, title, covers, applied }: RuleSummary, t: Translator): string[] {
  return [
    `${paint('bold', id)}  ${visible(`#${task} ${title}`)}`,
    `  ${covers} · ${t`has answered ${counted(applied, 'request')}`}`,
  ];
}

function approvalLines(
  { id, task, title, agentName, ask, command, directory }: ApprovalSummary,
  t: Translator,
): string[] {
  const wants = {
    command: t`${agentName} wants to run, in ${directory}`,
    files: t`${agentName} wants to change, in ${directory}`,
    plan: t`${agentName} wants to follow this plan, in ${directory}`,
    questions: t`${agentName} asks, in ${directory}`,
    tool: t`${agentName} wants to use, in ${directory}`,
    terminal: t`${agentName} waits for an answer that only its terminal can give, in ${directory}`,
  };
  const choices = choicesOf(ask).flatMap(({ label, answer: { decision, choice } }) => {
    const verb = decision === 'allow' ? 'approve' : 'deny';
    const flag = choice === always ? '--always' : `--choice ${choice ?? ''}`;
    return choice ? paint('dim', `  ${t(label)}: devam ${verb} ${id} ${flag}`) : [];
  });
  return [
    `${paint('bold', id)}  ${visible(`#${task} ${title} · ${wants[ask.kind]}`)}`,
    command.replace(/^/gm, '  │ '),
    ...choices,
  ];
}
