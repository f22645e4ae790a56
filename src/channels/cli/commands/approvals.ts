import { Option, type Command } from 'commander';
import type { ApprovalSummary } from '../../../contract/summaries';
import type { Answer, Ask } from '../../../model/approval';
import { visible } from '../../../model/text';
import { paint, type Shell } from '../shell';

export function addApprovalCommands(program: Command, shell: Shell): void {
  const answerWith = async (approval: string, answer: Answer) => {
    const outcome = await shell.call('approval.answer', { approval, answer });
    const taken =
      answer.decision === 'deny' ? 'Denied.' : answer.decision === 'allow' ? 'Allowed.' : 'Answered.';
    shell.print(outcome, () =>
      outcome.state === 'resolved' ? taken : 'Sent. The agent has not taken it yet.',
    );
  };

  program
    .command('approvals')
    .description('list what agents are waiting to be allowed')
    .action(async () => {
      const approvals = await shell.call('approval.list', {});
      shell.print(approvals, () =>
        approvals.length > 0 ? approvals.flatMap(approvalLines) : 'Nothing waits for approval.',
      );
    });

  program
    .command('approve')
    .description('allow one request, or answer a question')
    .argument('<id>', 'from `devam approvals`')
    .option(
      '--choose <label...>',
      "a question's answer: one label for each of its parts, or several for a lone one",
    )
    .addOption(new Option('--answer <text...>', 'the same, in your own words').conflicts('choose'))
    .action(async (id: string, { choose, answer }: { choose?: string[]; answer?: string[] }) => {
      const given = choose ?? answer;
      if (!given) return answerWith(id, { decision: 'allow' });
      const ask = (await shell.call('approval.list', {})).find((approval) => approval.id === id)?.ask;
      const lone = ask?.kind === 'questions' && ask.questions.length === 1;
      return answerWith(id, {
        decision: 'choose',
        choices: lone ? [choose ?? [given.join(' ')]] : given.map((label) => [label]),
        ...(answer && { freeText: true }),
      });
    });

  program
    .command('deny')
    .description('refuse one request')
    .argument('<id>', 'from `devam approvals`')
    .option('--reason <text>', 'what to tell the agent')
    .action((id: string, { reason }: { reason?: string }) => answerWith(id, { decision: 'deny', reason }));
}

const wants: Record<Ask['kind'], string> = {
  command: 'wants to run',
  files: 'wants to change',
  plan: 'wants to follow this plan',
  questions: 'asks',
  tool: 'wants to use',
  terminal: 'waits for an answer that only its terminal can give',
};

function approvalLines({ id, task, title, agentName, ask, command, directory }: ApprovalSummary): string[] {
  return [
    `${paint('bold', id)}  ${visible(`#${task} ${title} · ${agentName}`)} ${wants[ask.kind]}, in ${directory}`,
    command.replace(/^/gm, '  │ '),
  ];
}
