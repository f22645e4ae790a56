import { Option, type Command } from 'commander';
import type { Choice } from '../../../contract/intent';
import type { Result } from '../../../contract/result';
import type { Translator } from '../../../i18n/phrase';
import { oneLine, visible } from '../../../model/text';
import { newId } from '../../../platform/ids';
import { attachOption, collect, keepingWords, ordinal, readAttachments, readWords } from '../arguments';
import { fileLine, printSent } from '../format';
import { paint, type Shell } from '../shell';
import { readIssue } from './forge';
import { addChoiceFlags, choicesFrom, type ChoiceFlags } from './run-options';

interface NewFlags extends ChoiceFlags {
  agent?: string;
  worktree?: boolean;
  run: boolean;
  untilGreen?: boolean;
  after?: number;
  at?: string;
  every?: string;
  timeZone?: string;
  issue?: string;
  addDir?: string[];
  attach?: string[];
}

export function addWordCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const attached = ({ attach = [] }: { attach?: string[] }) =>
    readAttachments(attach.map((file) => shell.resolve(file)));

  addChoiceFlags(program.command('new'), t)
    .description(t`start a task in the project that holds this directory`)
    .argument('[prompt...]', t`what to do, or - to read it from standard input`)
    .option('--issue <issue>', t`start from a GitHub issue: its number or URL`)
    .option('--agent <id>', t`claude, codex, shell, or the id of a custom agent`)
    .option('--worktree', t`work in a new git worktree`)
    .option('--add-dir <dir>', t`another directory that the agent may change; repeat it for more`, collect)
    .option('--until-green', t`send a failed check back to the agent, at most three times`)
    .option('--no-run', t`only write the task down`)
    .option('--after <task>', t`start when that task is done, from its result`, ordinal)
    .option('--at <time>', t`start at a time, such as 22:30, 2027-03-01T09:00 or "tomorrow at 9"`)
    .option('--every <schedule>', t`start it again and again: "0 9 * * 1-5", or "weekday at 9"`)
    .option('--time-zone <zone>', t`whose clocks those go by (default: this computer's)`)
    .addOption(attachOption(t))
    .action(async (words: string[], options: NewFlags) => {
      const { agent, worktree, run: start, untilGreen, after, at, every } = options;
      // The owner may have been started elsewhere, or before a journey.
      const isTimed = (at ?? every) !== undefined;
      const timeZone =
        options.timeZone ?? (isTimed ? Intl.DateTimeFormat().resolvedOptions().timeZone : undefined);
      const directory = shell.io.cwd();
      const typed = await readWords(words, shell.io.stdin);
      await keepingWords(shell, typed, async () => {
        const goal =
          options.issue === undefined ? { prompt: typed } : await readIssue(shell, options.issue, typed);
        const writer = start && !worktree ? await shell.call('task.writing', { directory }) : undefined;
        const sent = await shell.call('task.create', {
          ...{ id: newId(), directory, ...goal, agent, worktree, start, untilGreen },
          ...{ after, at, every, timeZone },
          addDirs: options.addDir?.map((folder) => shell.resolve(folder)),
          attachments: attached(options),
          ...choicesFrom(options),
        });
        const shared =
          writer && sent.run
            ? [t`#${writer.number} is working in the same directory. --worktree keeps two tasks apart.`]
            : [];
        printSent(shell, { ...sent, warnings: [...sent.warnings, ...shared] });
      });
    });

  program
    .command('commands')
    .description(t`list the agent's slash commands and skills, which \`devam say\` runs`)
    .option('--task <number>', t`of this task's agent (default: a new task's)`, ordinal)
    .addOption(new Option('--agent <id>', t`of this agent`).conflicts('task'))
    .action(async ({ task, agent }: { task?: number; agent?: string }) => {
      shell.printList(
        await shell.call('completion.commands', task ? { task } : { agent, directory: shell.io.cwd() }),
        ({ name, hint = '', description }) =>
          `${paint('bold', `/${name} ${hint}`.trim())}  ${oneLine(description)}`,
        t`This agent lists no commands.`,
      );
    });

  program
    .command('say')
    .description(
      t`say it in plain English or Turkish: a follow-up, "review it with codex", "what happened yesterday?"`,
    )
    .argument('<words...>', t`the words, or - to read them from standard input`)
    .option('--task <number>', t`the task that the words are for, whatever they name`, ordinal)
    .option('--dry-run', t`only say what would be done`)
    .option('--now', t`send it into the running turn, ahead of the queue`)
    .addOption(attachOption(t))
    .action(
      async (
        words: string[],
        options: { task?: number; dryRun?: boolean; now?: boolean; attach?: string[] },
      ) => {
        const utterance = {
          text: await readWords(words, shell.io.stdin),
          task: options.task,
          directory: shell.io.cwd(),
        };
        if (!options.dryRun) {
          const result = await keepingWords(shell, utterance.text, () =>
            shell.call('words.say', {
              id: newId(),
              ...utterance,
              attachments: attached(options),
              now: options.now,
            }),
          );
          return printResult(shell, result);
        }

        const { choices, question, why, candidates } = await shell.call('words.read', utterance);
        const best = question === undefined ? choices[0] : undefined;
        const summary = best ? `${best.label} (${detailOf(best, t)})` : (question ?? why);
        const preview = {
          task: null,
          ...(best?.intent ?? { action: 'ask' }),
          summary,
          why,
          candidates,
          choices,
        };
        shell.print(preview, () => [
          visible(summary),
          ...(best?.sends ? [t`Sends: ${oneLine(best.sends, 300)}`] : []),
          ...(best ? [paint('dim', t`Because: ${why}`)] : choiceLines(choices, t)),
        ]);
      },
    );
}

async function printResult(shell: Shell, result: Result): Promise<void> {
  const { t } = shell;
  const json = { task: null, ...result };
  if ('recall' in result) {
    shell.print({ ...json, answer: result.recall.text }, () => visible(result.recall.text));
    return;
  }
  switch (result.action) {
    case 'ask': {
      shell.print(json, () => [visible(result.summary), ...choiceLines(result.choices, t)]);
      return;
    }
    case 'diff': {
      const { title, files, notes } = await shell.call('changes.list', {
        task: result.task,
        scope: { of: 'task' },
        look: true,
      });
      const next =
        files.length > 0
          ? t`\`devam diff ${result.task} --whole\` prints the patch.`
          : t`No files have changed.`;
      shell.print({ ...json, files }, () => [
        paint('bold', title),
        ...files.map((file) => fileLine(file, t)),
        ...notes.map(visible),
        next,
      ]);
      return;
    }
    case 'findings': {
      shell.print(json, () => [visible(result.summary), t`\`devam findings ${result.task}\` lists them.`]);
      return;
    }
    case 'remember':
    case 'stop':
    case 'done': {
      shell.print(json, () => visible(result.summary));
      return;
    }
    default: {
      printSent(shell, result);
      for (const { intent } of shell.json ? [] : (result.offers ?? []))
        if (intent.action === 'revert')
          shell.warn(
            t`\`devam revert ${intent.task} --run ${intent.run} --turn ${intent.turn}\` takes those changes back.`,
          );
      return;
    }
  }
}

function detailOf({ detail, project }: Choice, t: Translator): string {
  return project ? t`in ${project}, ${detail}` : detail;
}

function choiceLines(choices: Choice[], t: Translator): string[] {
  if (choices.length === 0) return [];
  const lines = choices.map(
    (choice) => `  ${visible(choice.label)}  ${paint('dim', visible(detailOf(choice, t)))}`,
  );
  return [
    ...lines,
    t`Nothing was done. Name the task by its number, as in "#41 add a test", or use \`devam new\`.`,
  ];
}
