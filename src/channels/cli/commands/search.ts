import { Option, type Command } from 'commander';
import fs from 'node:fs';
import type { OutputOf } from '../../../contract/devam';
import type { FileHit, SearchHit, Snippet } from '../../../contract/operations/search';
import { counted, msg, type Phrase, type Translator } from '../../../i18n/phrase';
import { DevamError } from '../../../model/errors';
import { dotted, oneLine, visible } from '../../../model/text';
import { ordinal, readWords } from '../arguments';
import { currentProject, paint, type Shell } from '../shell';

interface Options {
  here?: boolean;
  file?: string;
  limit?: number;
}

const places: Record<SearchHit['in'], Phrase> = {
  title: msg`title`,
  goal: msg`goal`,
  notes: msg`notes`,
  prompt: msg`prompt`,
  answer: msg`answer`,
  finding: msg`finding`,
  path: msg`path`,
  memory: msg`memory`,
};

export function addSearchCommands(program: Command, shell: Shell): void {
  const { t } = shell;
  program
    .command('search')
    .description(t`find tasks by their titles, prompts, answers, findings, notes and file paths`)
    .argument('[words...]')
    .option('--here', t`in this project only`)
    .option('--limit <count>', t`at most this many tasks (default: 20)`, ordinal)
    .addOption(
      new Option('--file <path>', t`list the tasks that changed this file instead`).conflicts('here'),
    )
    .allowUnknownOption()
    .action(async (words: string[], { here, file, limit }: Options) => {
      if ((file === undefined) === (words.length === 0))
        throw new DevamError('bad-input', t`Give either the words to look for, or --file and a path.`);
      if (file !== undefined) {
        const hits = (await shell.call('search.file', { file: shell.resolve(file) })).slice(0, limit);
        return shell.printList(hits, fileLines, t`No task changed that file.`);
      }
      const project = here ? await currentProject(shell) : undefined;
      const hits = await shell.call('search.text', {
        query: await readWords(words, shell.io.stdin),
        project,
        limit,
      });
      shell.printList(hits, hitLines, t`No task holds all of those words.`);
    });

  program
    .command('why')
    .description(t`show the tasks, turns and words that wrote a file or one line of it, newest first`)
    .argument('<file[:line]>')
    .action(async (place: string) => {
      // A file's own name may end in a colon and digits.
      const match = fs.existsSync(shell.resolve(place)) ? null : /^(.+?):(\d+)$/.exec(place);
      const [, file = place, line] = match ?? [];
      const origins = await shell.call('why', {
        file: shell.resolve(file),
        line: line ? ordinal(line) : undefined,
      });
      shell.printList(origins, originLines, t`No run wrote that.`);
    });
}

function originLines(origin: OutputOf<'why'>[number], t: Translator): string[] {
  return [heading(origin, origin.agentName, t), paint('cyan', `  > ${oneLine(origin.words, 400)}`)];
}

function hitLines(hit: SearchHit, t: Translator): string[] {
  return [
    heading(hit, hit.project.name, t),
    `  ${paint('dim', `${t(places[hit.in])}:`)} ${highlighted(hit.snippet)}`,
  ];
}

function fileLines(hit: FileHit, t: Translator): string[] {
  const facts = [hit.path, hit.agentName, t(counted(hit.turns, 'turn')), `+${hit.added} −${hit.removed}`];
  return [heading(hit, hit.project.name, t), `  ${oneLine(facts.join(' · '), 300)}`];
}

function heading(
  { task, title, run, turn, at }: Pick<SearchHit, 'task' | 'title' | 'run' | 'turn' | 'at'>,
  source: string,
  t: Translator,
): string {
  const place = dotted(
    source,
    run !== undefined && t`run ${run}`,
    turn !== undefined && t`turn ${turn}`,
    new Date(at).toLocaleDateString(),
  );
  return `${paint('bold', `#${task} ${oneLine(title)}`)}  ${paint('dim', place)}`;
}

function highlighted({ text, matches }: Snippet): string {
  const edges = [0, ...matches.flat()];
  const pieces = edges.map((edge, index) => text.slice(edge, edges[index + 1]));
  return pieces.map((piece, index) => (index % 2 ? paint('yellow', piece) : visible(piece))).join('');
}
