import { Option, type Command } from 'commander';
import type { TaskSummary } from '../../../contract/summaries';
import { DevamError } from '../../../model/errors';
import { dotted, oneLine, visible } from '../../../model/text';
import { ordinal, taskArgument } from '../arguments';
import { taskLine } from '../format';
import { currentProject, paint, type Shell } from '../shell';

export function addBacklogCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const report = (outcome: { summary: string }) => shell.print(outcome, () => visible(outcome.summary));
  const here = async () => ({ project: (await shell.call('project.find', { folder: shell.io.cwd() }))?.id });

  const backlog = program
    .command('backlog')
    .description(t`list, order and work through the tasks that are written down`);
  backlog
    .command('list', { isDefault: true })
    .description(t`list them in order, each with what it waits for`)
    .action(async () => {
      const tasks = await shell.call('backlog.list', await here());
      shell.printList(tasks, taskLine, t`The backlog is empty. \`devam new --no-run PROMPT\` adds to it.`);
    });
  backlog
    .command('run')
    .aliases(['work', 'start'])
    .description(t`start them in order, each in a worktree, at most devam.maxRunning at once`)
    .option('--until-green', t`send a failed check back to the agent, at most three times`)
    .action(async ({ untilGreen }: { untilGreen?: boolean }) => {
      report(await shell.call('backlog.work', { project: await currentProject(shell), untilGreen }));
    });
  backlog
    .command('stop')
    .description(t`start no more of them; what has started goes on`)
    .action(async () => report(await shell.call('backlog.stop', { project: await currentProject(shell) })));
  backlog
    .command('move')
    .description(t`put a task last, or before another one`)
    .addArgument(taskArgument(t))
    .addOption(new Option('--before <task>', t`the task that it goes before`).argParser(ordinal))
    .action(async (task: number, { before }: { before?: number }) => {
      report(await shell.call('backlog.move', { task, before }));
    });
  backlog
    .command('after')
    .description(t`have a task wait for another one, or for none`)
    .addArgument(taskArgument(t))
    .argument('[earlier]', t`the task that must be done first`, ordinal)
    .action(async (task: number, after?: number) =>
      report(await shell.call('backlog.after', { task, after })),
    );
  backlog
    .command('accept')
    .description(t`take an agent's proposal into the backlog; \`devam archive\` declines it`)
    .addArgument(taskArgument(t))
    .action(async (task: number) => report(await shell.call('backlog.accept', { task })));
  backlog
    .command('from-plan')
    .description(t`write down the steps of a task's approved plan as tasks, each after the one before`)
    .addArgument(taskArgument(t))
    .argument('[steps...]', t`only these steps, by their numbers`)
    .option('--dry-run', t`only list the steps`)
    .action(async (task: number, numbers: string[], { dryRun }: { dryRun?: boolean }) => {
      const steps = numbers.length > 0 ? numbers.map(ordinal) : undefined;
      if (!dryRun) return report(await shell.call('plan.toTasks', { task, steps }));
      const all = await shell.call('plan.steps', { task });
      if (all.length === 0)
        throw new DevamError('not-found', t`#${task} has no approved plan with a list of steps.`);
      shell.print(all, () => all.map((step, at) => `${at + 1}. ${oneLine(step, 200)}`));
    });

  const schedules = program
    .command('schedules')
    .alias('schedule')
    .description(t`list, pause and delete the tasks that start at set times`);
  schedules
    .command('list', { isDefault: true })
    .description(t`list them, the soonest first`)
    .action(async () => {
      const line = (task: TaskSummary) => {
        const { repeats, latest } = task.waiting ?? {};
        const detail = dotted(repeats?.cron, repeats?.timeZone, latest !== undefined && t`last: #${latest}`);
        return `${taskLine(task, t)}  ${paint('dim', detail)}`.trimEnd();
      };
      const none = t`Nothing is scheduled. \`devam new --at TIME\` and \`--every CRON\` add to this.`;
      shell.printList(await shell.call('schedule.list', await here()), line, none);
    });
  for (const [name, description] of [
    ['pause', t`start nothing from it until it is resumed`],
    ['resume', t`switch it on again, from its next time`],
  ] as const)
    schedules
      .command(name)
      .description(description)
      .addArgument(taskArgument(t))
      .action(async (task: number) =>
        report(await shell.call('schedule.pause', { task, paused: name === 'pause' })),
      );
  schedules
    .command('delete')
    .description(t`delete it; the tasks that it started stay`)
    .addArgument(taskArgument(t))
    .action(async (task: number) => report(await shell.call('schedule.delete', { task })));
}
