import type { Command } from 'commander';
import { parse as parseJsonc, printParseErrorCode, type ParseError } from 'jsonc-parser/lib/esm/main.js';
import fs from 'node:fs';
import * as z from 'zod';
import type { OutputOf } from '../../../contract/devam';
import type { ProjectSummary } from '../../../contract/summaries';
import { counted, msg, type Translator } from '../../../i18n/phrase';
import { AgentSettings, Environment, settingsFrom } from '../../../model/agent';
import { decodeText } from '../../../model/decode-text';
import { DevamError, hasCode, messageOf, parse, textOf } from '../../../model/errors';
import { visible } from '../../../model/text';
import { exitCodes, paint, type Shell } from '../shell';

export function addProjectCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  const project = program.command('project').description(t`add, list, relink, recover or forget projects`);
  const named = async (name: string) => {
    const { projects } = await shell.call('overview', {});
    const [match, twin] = projects.filter(
      (each) => [each.id, each.name].includes(name) || each.root === shell.resolve(name),
    );
    if (match && !twin) return match;
    throw new DevamError(
      'not-found',
      twin
        ? msg`Several projects are called ${name}. Give its folder. \`devam project list\` shows them.`
        : msg`There is no project ${name}. \`devam project list\` shows them.`,
    );
  };

  project
    .command('add')
    .description(t`register a folder, and trust it to start agents`)
    .argument('[directory]', t`the folder (default: this one)`)
    .option('--settings <file>', t`take the devam.* settings from this VS Code settings file`)
    .action(async (directory: string | undefined, options: { settings?: string }) => {
      const { project: added, maybeMovedFrom } = await shell.call('project.open', {
        folder: shell.resolve(directory),
        settings: options.settings === undefined ? undefined : readSettingsFile(options.settings),
        environment: Environment.parse({ ...shell.io.env }),
      });
      for (const { root } of maybeMovedFrom) {
        shell.warn(
          t`${root} is gone. If it moved here, \`devam project relink ${root} ${added.root}\` keeps its tasks.`,
        );
      }
      shell.print(added, () => projectLine(added, t));
    });

  project
    .command('list')
    .description(t`list the projects`)
    .action(async () => {
      const { projects } = await shell.call('overview', {});
      shell.print(projects, () => projects.map((each) => projectLine(each, t)));
    });

  project
    .command('relink')
    .description(t`point a project at the folder that it moved to`)
    .argument('<project>', t`its name or its old folder`)
    .argument('[directory]', t`its new folder (default: this one)`)
    .action(async (name: string, directory: string | undefined) => {
      const moved = await shell.call('project.relink', {
        project: (await named(name)).id,
        folder: shell.resolve(directory),
      });
      shell.print(moved, () => projectLine(moved, t));
    });

  project
    .command('recover')
    .description(t`bring back a missing or damaged store from its backup`)
    .argument('[project]', t`its name or folder (default: this folder)`)
    .option('--dry-run', t`only say what the backup holds`)
    .action(async (name: string | undefined, options: { dryRun?: boolean }) => {
      const { id, problem } = await named(name ?? '.');
      if (!problem?.code.startsWith('store-'))
        throw new DevamError('conflict', problem?.message ?? t`Its store is in good order.`);
      const backup = await shell.call('project.recovery', { project: id });
      const { setAside } = options.dryRun ? {} : await shell.call('project.recover', { project: id });
      shell.print({ backup, setAside }, () => [
        backup
          ? options.dryRun
            ? t`${counted(backup.tasks, 'task')} can be recovered. ${backup.lacks}`
            : t`${counted(backup.tasks, 'task')} were recovered. ${backup.lacks}`
          : t`There is no backup.`,
        ...(setAside ? [visible(t`The damaged files are in ${setAside}.`)] : []),
      ]);
    });

  project
    .command('forget')
    .description(t`take a project off the list; its store stays on the disk`)
    .argument('<project>', t`its name or folder`)
    .action(async (name: string) => {
      const forgotten = await named(name);
      await shell.call('project.forget', { project: forgotten.id });
      shell.print(forgotten, () => visible(t`Forgot ${forgotten.name}.`));
    });

  program
    .command('doctor')
    .description(t`say what is installed and what is wrong`)
    .action(async () => {
      const checks = await shell
        .call('doctor', { directory: shell.io.cwd() })
        .catch((error: unknown): OutputOf<'doctor'> => {
          if (!hasCode(error, 'no-owner', 'unreachable', 'version')) throw error;
          return [{ name: 'Devam', state: 'wrong', detail: t(textOf(error)) }];
        });
      const marks = { ok: paint('green', '✓'), absent: paint('dim', '–'), wrong: paint('red', '✗') };
      shell.print(checks, () =>
        checks.map(({ name, state, detail }) => `${marks[state]} ${visible(`${name}: ${detail}`)}`),
      );
      const wrong = checks.filter(({ state }) => state === 'wrong');
      if (wrong.length === 0) return;
      shell.warn(t`devam: ${counted(wrong.length, 'problem')} found. ${wrong[0]?.detail ?? ''}`);
      shell.io.exitCode = exitCodes.failed;
    });
}

function projectLine({ name, root, current, history, problem }: ProjectSummary, t: Translator): string {
  const state = problem ? paint('red', problem.message) : paint('dim', t(counted(current + history, 'task')));
  return `${paint('bold', name)}  ${visible(root)}  ${state}`;
}

/** The `devam.*` entries of a VS Code settings file, comments and all. */
function readSettingsFile(file: string): AgentSettings {
  let text: string;
  try {
    text = decodeText(fs.readFileSync(file));
  } catch (error) {
    throw new DevamError('bad-input', msg`The settings file cannot be read: ${messageOf(error)}`);
  }
  const errors: ParseError[] = [];
  const json: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new DevamError(
      'bad-input',
      msg`${file} is not JSON: ${printParseErrorCode(errors[0].error)} on line ${line}.`,
    );
  }

  const entries = parse(z.record(z.string(), z.unknown()), json, file);
  const settings = settingsFrom(
    (key) => entries[`devam.${key}`],
    Object.keys(entries).flatMap((key) => /^devam\.(.+)/.exec(key)?.[1] ?? []),
  );
  return parse(AgentSettings, settings, file);
}
