import type { Context } from './context';
import type { Decision, Reading } from './decision';
import { recentTasks } from './finder/recent-tasks';
import type { Outcome } from './requests/outcome';
import { readAddressed, readAgain, readTitle, readTopic } from './requests/read-message';
import { readDoubt } from './requests/read-doubt';
import { readGist } from './requests/read-gist';
import { readAsGoal, readNewTask } from './requests/read-new-task';
import { readPeriod } from './requests/read-period';
import { readRequest } from './requests/read-request';
import { markUp, type Sentence } from './words/mark-up';

/** Decides what a person's words ask for. Whatever is not clearly addressed to Devam is for the agent, unchanged. */
export function route(text: string, context: Context): Decision {
  const sentences = markUp(text, context);
  const [likeliest] = sentences;
  if (!text.trim()) {
    const candidates = recentTasks(context)
      .slice(0, 8)
      .map((card) => card.number);
    return decide(
      { reading: { action: 'ask', because: 'empty' }, candidates, why: 'nothing was typed' },
      likeliest,
    );
  }
  const first = read(sentences, context);
  if (first) return decide(withSecondThought(first.outcome, context), first.sentence);
  const gist = readGist(likeliest, context) ?? readDoubt(likeliest, context);
  if (gist) return decide(gist, likeliest);

  const { focus } = context;
  if (focus === undefined) return decide(readAsGoal(likeliest), likeliest);
  const reading = { action: 'continue', task: focus, instruction: text } as const;
  return decide({ reading, candidates: [focus], why: 'a follow-up for the agent' }, likeliest);
}

function read(sentences: Sentence[], context: Context): { outcome: Outcome; sentence: Sentence } | undefined {
  for (const sentence of sentences) {
    const asked = readNewTask(sentence) ?? readRequest(sentence, context);
    const outcome = findsNoTask(asked)
      ? // The name may have been cut in the wrong place.
        (readTopic(sentence, context) ?? asked)
      : (asked ??
        readPeriod(sentence) ??
        readAgain(sentence, context) ??
        readTopic(sentence, context) ??
        readAddressed(sentence, context) ??
        readTitle(sentence, context));
    if (outcome) return { outcome, sentence };
  }
  return undefined;
}

function findsNoTask(outcome: Outcome | undefined): boolean {
  return outcome?.reading.action === 'ask' && outcome.reading.because === 'no-such-task';
}

/** In "go back to the routing task and have codex review it", the first request only says where the second applies. */
function withSecondThought(first: Outcome, context: Context): Outcome {
  const { reading, rest } = first;
  if (rest === undefined || (reading.action !== 'continue' && reading.action !== 'stop')) return first;
  const there = { ...context, focus: reading.task };
  const second = read(markUp(rest, there), there)?.outcome;
  if (!second) return first;
  const replacing: Reading['action'][] =
    reading.action === 'stop'
      ? ['handoff', 'retry']
      : ['review', 'handoff', 'retry', 'recall', 'diff', 'stop', 'done'];
  const movesOn =
    second.reading.action === 'continue' && second.reading.task !== reading.task && reading.action !== 'stop';
  return replacing.includes(second.reading.action) || movesOn ? second : first;
}

function decide({ reading, candidates, why }: Outcome, { language }: Sentence): Decision {
  return { ...reading, language: language.code, why, candidates };
}
