// Requests that push, or that set work going with nobody there. The model has no say in them: they are made in set
// phrases, and every other word must be accounted for.
import type { Interpretation, NewTask } from '../decision';
import { lookUp } from '../finder/look-up';
import type { Tag } from '../languages/language';
import type { RoutingContext } from '../task-index';
import { clausesOf, has, is, type Mark } from '../words/mark';
import { markUp, type Sentence } from '../words/mark-up';
import { whenAt, whenIn } from '../words/when';
import { addresseesIn, isContent } from './addressees';
import { changeOfOptions } from './choices';
import { isLong, unsure, type Plan } from './choose';
import { colonIn, labelOf, newTaskIn, optionsIn, projectIn, restOf } from './labels';
import { askWhich, saysOnly, taskOfPhrase } from './set-phrase';

export function byPhrase(sentence: Sentence, context: RoutingContext): Plan | undefined {
  return (
    onTask(sentence, context) ??
    changeOfOptions(sentence, context) ??
    onBacklog(sentence, context) ??
    fromIssue(sentence, context) ??
    afterTask(sentence, context) ??
    startLater(sentence, context) ??
    scheduled(sentence, context)
  );
}

const sure = (step: Interpretation): Plan => ({ steps: [step], probability: 1 });

/** "Run the checks", "open a pull request for #4". */
function onTask(sentence: Sentence, context: RoutingContext): Plan | undefined {
  const [verb, another] = sentence.marks.filter((mark) => is(mark, 'runChecks', 'openPr', 'makePr'));
  const target =
    verb && !another && taskOfPhrase(sentence, context, 'runChecks', 'openPr', 'makePr', 'again');
  // Agents are told to "create a PR" all day.
  if (!target || (is(verb, 'makePr') && !target.isNamed)) return undefined;
  const intended = { action: is(verb, 'runChecks') ? 'check' : 'pr' } as const;
  return target.task === undefined ? askWhich(target, intended) : sure({ ...intended, task: target.task });
}

/** "Start #5 at 3pm", "5'i yarın 9'da başlat". Words that name a time never start it now. */
function startLater(whole: Sentence, context: RoutingContext): Plan | undefined {
  const found = has(whole.marks, 'start') && !isLong(whole) ? whenIn(whole.text, context) : undefined;
  if (!found) return undefined;
  const sentence = markUp(found.rest, context);
  const target = taskOfPhrase(sentence, context, 'start', 'agent', 'option');
  const isUnstarted = (task = NaN) => context.tasks.cards.get(task)?.runs.length === 0;
  if (!target) {
    // "Start #5 at 3pm, backend only": nothing would keep those words until then.
    const isStart = sentence.marks.some(({ end }, at, all) => {
      const marks = all.slice(0, at + 1);
      const isBeside = found.index <= end + 2 && has(marks, 'start');
      return (
        isBeside &&
        isUnstarted(taskOfPhrase({ ...sentence, marks }, context, 'start', 'agent', 'option')?.task)
      );
    });
    return isStart ? unsure([], context) : undefined;
  }
  if (!isUnstarted(target.task ?? target.candidates[0])) return undefined;
  if (!('at' in found.when)) return unsure([], context);
  const { agent } = sentence.marks.find((mark) => mark.agent) ?? {};
  const intended = { action: 'schedule', ...found.when, agent, options: optionsIn(sentence.marks) } as const;
  if (target.task === undefined) return askWhich(target, intended);
  const step = { ...intended, task: target.task };
  return found.isVague ? unsure([[step]], context) : sure(step);
}

/** "Work through the backlog in api, until green". */
function onBacklog(sentence: Sentence, context: RoutingContext): Plan | undefined {
  const { marks } = sentence;
  if (!has(marks, 'workBacklog', 'stopBacklog')) return undefined;
  const others = marks.filter(
    (mark) => !projectIn(mark, sentence, context) && !/^(proje|repo)/.test(mark.text),
  );
  if (!saysOnly(others, 'workBacklog', 'stopBacklog', 'untilGreen', 'whileAway')) return undefined;
  const [project] = marks.flatMap((mark) => projectIn(mark, sentence, context) ?? []);
  return sure({
    action: 'backlog',
    work: has(marks, 'workBacklog'),
    project,
    untilGreen: has(marks, 'untilGreen') || undefined,
  });
}

/** The issues of an agent's own list are seldom more. */
const longestList = 9;

/** "Start issue 42 with codex", "new task from URL: mind the docs". */
function fromIssue(whole: Sentence, context: RoutingContext): Plan | undefined {
  const colon = whole.marks[colonIn(whole)];
  const head = whole.text.slice(0, Math.min(colon?.start ?? Infinity, 400));
  const url = /https?:\/\/\S+\/issues\/\d+/.exec(head)?.[0];
  if (!url && !has(whole.marks, 'issue')) return undefined;
  const sentence = markUp(url ? head.replace(url, 'github issue 1') : head, context);
  const { marks } = sentence;
  const [number, another] = marks.filter((mark) => is(mark, 'number', 'taskNumber') && /\d/.test(mark.text));
  const verbs: Tag[] = [
    'start',
    'newTask',
    'resume',
    'goTo',
    ...(context.focus === undefined ? (['work'] as const) : []),
  ];
  const others = marks.filter((mark) => mark !== number && !projectIn(mark, sentence, context));
  const isWhole = saysOnly(
    others,
    ...verbs,
    'issue',
    'task',
    'agent',
    'option',
    'fresh',
    'notYet',
    'untilGreen',
  );
  if (!number || another || !has(marks, 'issue') || !has(marks, ...verbs) || !isWhole) return undefined;

  const instruction = colon ? whole.text.slice(colon.end).trim() : '';
  const step = { ...newTaskIn(sentence, context, true), instruction, issue: url ?? String(number.value) };
  const mayBeListed =
    context.focus !== undefined &&
    (number.value ?? 0) <= longestList &&
    !/task|g[oö]rev|github/i.test(sentence.text);
  return mayBeListed ? unsure([[step]], context) : sure(step);
}

/** "After #4, update the docs", "new task once the billing task is done: …", "#4 bitince …". */
function afterTask(sentence: Sentence, context: RoutingContext): Plan | undefined {
  const { marks, language } = sentence;
  const cue = marks.findIndex(
    (mark) => is(mark, 'after') || (language.head === 'last' && is(mark, 'whenDone')),
  );
  if (cue < 0) return undefined;
  for (const { by, words, target } of addresseesIn(sentence, context)) {
    const [from, to] = [marks.indexOf(words[0] as Mark), marks.indexOf(words.at(-1) as Mark) + 1];
    const tail = marks
      .slice(to)
      .findIndex((mark) => !is(mark, 'task', 'thing', 'statement', 'finished', 'from', 'after', 'whenDone'));
    const label = marks.slice(0, to + tail);
    const isNamed = (by === 'number' || by === 'name') && has(label, 'task', 'taskNumber');
    const isCued = language.head === 'first' ? cue < from : cue >= to && cue < label.length;
    if (
      !isNamed ||
      !isCued ||
      tail < 0 ||
      !saysOnly(marks.slice(0, from), 'after', 'task', 'newTask', 'create', 'agent', 'option', 'fresh')
    )
      continue;
    const goal = markUp(restOf(marks.slice(label.length), sentence) ?? '', context);
    if (context.tasks.cards.get(target.task ?? NaN)?.status !== 'open' || !standsAlone(goal))
      return undefined;
    const settings = newTaskIn(
      markUp(`${sentence.text.slice(0, label.at(-1)?.end)}: …`, context),
      context,
      true,
    );
    return sure({ ...settings, ...defined(goalOf(goal, context)), after: target.task });
  }
  return undefined;
}

/** "Every weekday at 9, check for updates", "new task tomorrow at 9: …". */
function scheduled(sentence: Sentence, context: RoutingContext): Plan | undefined {
  const { text, marks } = sentence;
  const label = labelOf(sentence, context);
  const inLabel =
    label && has(label.marks, 'newTask') ? whenAt('end', label.text.slice(0, -1), context) : undefined;
  if (inLabel) {
    const step = {
      ...goalOf(
        markUp(inLabel.rest + text.slice(text.indexOf(':', label?.marks.at(-1)?.start)), context),
        context,
      ),
      ...inLabel.when,
    };
    return inLabel.isVague ? unsure([[step]], context) : sure(step);
  }

  const focus = context.tasks.cards.get(context.focus ?? NaN);
  const isTalking = focus?.status === 'open';
  const opening = whenAt('start', text, context);
  const found =
    opening ?? (label || (isTalking && !has(marks, 'newTask')) ? undefined : whenAt('end', text, context));
  const goal = found && markUp(found.rest.replace(/^[,:;–—-]\s+/, ''), context);
  if (!found || !goal || !standsAlone(goal) || (found.isVague && (isTalking || !opening))) return undefined;

  // "Every night at 2, delete the old rows" may well describe the program that the agent is writing.
  const isAboutFocus = goal.marks.some(
    (mark) =>
      mark.form === 'third' ||
      is(mark, 'wish') ||
      (isContent(mark) && lookUp(mark.text, context.tasks, goal.language).has(focus?.number ?? NaN)),
  );
  const mayBeAgents = isTalking && !has(goal.marks, 'newTask');
  if (mayBeAgents && isAboutFocus) return undefined;
  const isDoubtful =
    !opening || found.isVague || (mayBeAgents && 'cron' in found.when && found.when.cron.endsWith('*'));
  const step = { ...goalOf(goal, context), ...found.when };
  return isDoubtful ? unsure([[step]], context) : sure(step);
}

/** Whether some words can be a task's goal: an order that leans on nothing said before, and is not one for Devam. */
function standsAlone({ marks }: Sentence): boolean {
  const [clause = []] = clausesOf(marks);
  if (is(marks[0], 'from', 'after', 'article')) return false;
  const words = clause.filter((mark) => !is(mark, 'filler') || is(mark, 'speaker'));
  return (
    words.length > 1 &&
    !is(words[0], 'article', 'speaker', 'asks', 'why', 'not', 'number') &&
    !has(clause, 'statement', 'pointer', 'taskNumber', 'workBacklog', 'openPr', 'instead', 'task', 'resume')
  );
}

const goalOf = (goal: Sentence, context: RoutingContext) =>
  newTaskIn(goal, context, has(goal.marks, 'newTask'));

const defined = (step: NewTask) =>
  Object.fromEntries(Object.entries(step).filter(([, value]) => value !== undefined));
