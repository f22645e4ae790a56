import { Option, type Command } from 'commander';
import path from 'node:path';
import type { FileHit, SearchHit, Snippet } from '../../../contract/operations/search';
import { DevamError } from '../../../model/errors';
import { oneLine, plural, visible } from '../../../model/text';
import { ordinal, textOf } from '../arguments';
import { currentProject, paint, type Shell } from '../shell';

interface Options {
  here?: boolean;
  file?: string;
  limit?: number;
}

export function addSearchCommands(program: Command, shell: Shell): void {
  program
    .command('search')
    .description('find tasks by their titles, prompts, answers, findings, notes and file paths')
    .argument('[words...]')
    .option('--here', 'in this project only')
    .option('--limit <count>', 'at most this many tasks (default: 20)', ordinal)
    .addOption(new Option('--file <path>', 'list the tasks that changed this file instead').conflicts('here'))
    .allowUnknownOption()
    .action(async (words: string[], { here, file, limit }: Options) => {
      if ((file === undefined) === (words.length === 0))
        throw new DevamError('bad-input', 'Give either the words to look for, or --file and a path.');
      if (file !== undefined) {
        const hits = (await shell.call('search.file', { file: shell.resolve(file) })).slice(0, limit);
        return shell.print(hits, () =>
          hits.length > 0 ? hits.flatMap(fileLines) : 'No task changed that file.',
        );
      }
      const project = here ? await currentProject(shell) : undefined;
      const hits = await shell.call('search.text', {
        query: await textOf(words, shell.io.stdin),
        project,
        limit,
      });
      shell.print(hits, () =>
        hits.length > 0 ? hits.flatMap(hitLines) : 'No task holds all of those words.',
      );
    });
}

function hitLines(hit: SearchHit): string[] {
  return [heading(hit), `  ${paint('dim', `${hit.in}:`)} ${highlighted(hit.snippet)}`];
}

function fileLines(hit: FileHit): string[] {
  const facts = [hit.path, hit.agentName, plural(hit.turns, 'turn'), `+${hit.added} −${hit.removed}`];
  return [heading(hit), `  ${oneLine(facts.join(' · '), 300)}`];
}

function heading({ task, title, project, run, turn, at }: SearchHit | FileHit): string {
  const place = [
    project.name,
    run && `run ${run}`,
    turn && `turn ${turn}`,
    new Date(at).toLocaleDateString(),
  ];
  return `${paint('bold', `#${task} ${oneLine(title)}`)}  ${paint('dim', place.filter(Boolean).join(' · '))}`;
}

function highlighted({ text, matches }: Snippet): string {
  const edges = [0, ...matches.flat()];
  const pieces = edges.map((edge, index) => text.slice(edge, edges[index + 1]));
  return pieces.map((piece, index) => (index % 2 ? paint('yellow', piece) : visible(piece))).join('');
}
