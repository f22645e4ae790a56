import { isInAddedDirectory } from '../../changes/added-directories';
import { currentGoal } from '../../model/task';
import { oneLine } from '../../model/text';
import { somePaths, type Step } from '../changes/steps';
import { standingTurns } from '../changes/task-changes';
import type { TaskContext } from '../core/projects';
import { runNamed } from '../core/run-state';

/** Characters for all the lines together. GitHub takes 65,536 in a pull request's description. */
const totalLength = 45_000;
const lineLength = 300;

/** A line for each turn that the task's changes come from, for a commit message or a pull request. */
export function whatWasDone(context: TaskContext, since = 0): string[] {
  const turns = standingTurns(context, runNamed(context, undefined)).filter(
    ({ step }) => step.startedAt >= since,
  );
  const length = Math.min(lineLength, Math.floor(totalLength / turns.length));
  const lines = turns.flatMap(({ step, paths, isWhole }) => {
    const named = paths.filter((path) => !isInAddedDirectory({ path }));
    if (named.length === 0) return [];
    // The words of a turn that was partly reverted would claim work that is gone.
    const summary = isWhole ? summaryOfTurn(context, step) : undefined;
    if (!summary && turns.length === 1) return [];
    return oneLine(summary ?? `Changed ${String(somePaths(named))}.`, length);
  });
  return [...new Set(lines)];
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join('\n');
}

/** From the agent's answer or, when that says only "Done.", from what the person asked. */
function summaryOfTurn(
  { project: { store }, task }: TaskContext,
  { runId, turn: number }: Step,
): string | undefined {
  const turn = store.first('turn', { runId, number });
  if (!turn) return undefined;
  const answered = summaryOf(turn.answer ?? '');
  if (answered) return answered;
  const asked = store.first('message', { runId, turnId: turn.id });
  if (!asked || [task.goal, currentGoal(task)].includes(asked.text) || asked.amendment?.forgotten)
    return undefined;
  return summaryOf(asked.amendment?.text ?? asked.text);
}

/** The first sentence of an answer that says something about the work, as plain text. */
export function summaryOf(answer: string): string | undefined {
  const sentences = proseOf(answer).flatMap((block) =>
    block.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|örn)\.)\s+/),
  );
  const summary = sentences.find((sentence) => !sentence.endsWith('?') && isInformative(sentence));
  return summary
    ?.replace(preamble, '')
    .replace(/:$/, '.')
    .replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

/** The paragraphs and list items of Markdown, without code blocks, headings, tables, quotations and emphasis. */
function proseOf(markdown: string): string[] {
  return markdown
    .replace(/^[ \t]*(`{3,}|~{3,})[\s\S]*?(^[ \t]*\1|$(?![\s\S]))/gm, '')
    .replace(/^[ \t]*(#{1,6}\s.*|[|>].*|\*\*[^*\n]*[^*.\n]\*\*:?[ \t]*)$/gm, '')
    .split(/\n[ \t]*\n|^[ \t]*(?:[-*+•]|\d+[.)])\s+(?:\[.\]\s+)?/m)
    .map((block) =>
      oneLine(block, 2000)
        .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
        .replace(/\*\*|\p{Extended_Pictographic}\uFE0F?/gu, '')
        .trim(),
    );
}

/** What comes before the news, as in "Done — the cache now expires." */
const preamble = /^(done|summary|tl;dr|all set|tamam|tamamdır|bitti|özet)\s*[:,—–-]\s+/i;

/** Words with which an agent reports that it has finished, agrees or introduces a list. They say nothing about the work. */
const filler = new Set(
  `a about above ahead carry continue go going keep please absolutely again all also an and any anything apologies are as asked at be been below both brief but call can
   catch change changed changes check checks clean code complete completed correct course did do does done else end everything
   excellent expected feedback file files fine finished fix fixed following for good got great green had has have here i if
   implementation implemented in is issue it just know let like ll look looks m made make me my need needed no now of ok okay on
   out overview pass passed passes passing perfect place point pointing problem quick re ready request requested right s set should so sorry
   still success successfully summary sure task test tests thanks that the there these they this those to update updated updates ve want was we
   were what will with work worked working works yes you your
   anladım devam et aşağıda aşağıdaki başarıyla bitti bu da de değişiklik değişiklikler değişiklikleri evet geçiyor geçti gibi görev haklısınız haklısın harika
   hazır hepsi her için istediğiniz işlem işte özet özeti özür dilerim şey şu şunlar şunları tabii tamam tamamdır tamamladım
   tamamlandı testler tüm ve yapılan yapılanlar yaptığım yaptıklarım yaptım`.split(/\s+/),
);

function isInformative(sentence: string): boolean {
  const words =
    sentence
      .replaceAll('İ', 'i')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? [];
  return words.length > 1 && words.some((word) => !filler.has(word));
}
