import type { Command } from 'commander';
import { describeGauges } from '../../../contract/labels';
import type { Translator } from '../../../i18n/phrase';
import { dotted, visible } from '../../../model/text';
import { runOption, taskArgument } from '../arguments';
import { paint, type Shell } from '../shell';

export interface ChoiceFlags {
  model?: string;
  effort?: string;
  mode?: string;
  profile?: string;
}

export function addChoiceFlags(command: Command, t: Translator): Command {
  return command
    .option('--model <model>', t`the agent's model; \`devam models\` lists them`)
    .option('--effort <effort>', t`how hard the model thinks, such as low or high`)
    .option('--mode <mode>', t`what it may do unasked: plan, ask, edits or auto`)
    .option('--profile <name>', t`a set of these from the setting devam.profiles`);
}

/** The word `default` leaves an option to the agent. */
export function choicesFrom({ model, effort, mode, profile }: ChoiceFlags) {
  const choice = (value: string | undefined) => (value === 'default' ? null : value);
  return { options: { model: choice(model), effort: choice(effort), mode: choice(mode) }, profile };
}

export function addRunOptionCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  addChoiceFlags(program.command('set'), t)
    .description(t`change a run's model, effort or mode; the value "default" leaves one to the agent`)
    .addArgument(taskArgument(t))
    .addOption(runOption(t))
    .action(async (task: number, { run, ...flags }: ChoiceFlags & { run?: number }) => {
      const outcome = await shell.call('run.configure', { task, run, ...choicesFrom(flags) });
      shell.warn(...outcome.warnings);
      shell.print({ task, ...outcome }, () => visible(outcome.summary));
    });

  program
    .command('models')
    .description(t`list an agent's models with their efforts, and your profiles`)
    .option('--agent <id>', t`the agent (default: the one that a new task gets)`)
    .action(async ({ agent }: { agent?: string }) => {
      const offer = await shell.call('agent.options', { directory: shell.io.cwd(), agent });
      const models = offer.models.map(
        ({ id, name, efforts }) =>
          `${paint('bold', id)}  ${visible(name)}  ${paint('dim', efforts.join(', '))}`,
      );
      const profiles = offer.profiles.map(({ name, agent, model, effort, mode }) =>
        visible(`--profile ${name}  ${dotted(agent, model, effort, mode)}`),
      );
      shell.print(offer, () => [
        ...(models.length > 0 ? models : [t`This agent lists no models.`]),
        ...profiles,
      ]);
    });

  program
    .command('limits')
    .description(t`show how much of each vendor's usage windows is used, as its agent last reported`)
    .action(async () => {
      shell.printList(
        await shell.call('usage.limits', {}),
        ({ agentName, windows }) => `${paint('bold', agentName)}  ${t(describeGauges({ windows }))}`,
        t`No agent has reported a usage window.`,
      );
    });
}
