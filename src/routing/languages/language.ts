import type { Language as LanguageCode } from '../../i18n/languages';
import type { RunOptions } from '../../model/run';

/** All that the router knows of a language. A new one is a folder here and an entry in `languages.ts`. */
export interface Language {
  code: LanguageCode;
  /** `first`: verbs, prepositions and "not" stand before what they govern. `last`: after it. */
  head: 'first' | 'last';
  /** Matches text that is unlikely to be in another language. */
  spelling?: RegExp;
  /**
   * Folded phrases without apostrophes, separated by commas. `(a|b)` is a choice and `(a|)` is optional.
   * A phrase may have several tags. The longest phrase wins, and only its last word may be inflected.
   */
  phrases: Partial<Record<Tag, string>>;
  /** How each choice for a run is asked for, written as in `phrases`. */
  options: [RunOptions, string][];
  /** From Monday, from January and from one. `|` separates spellings, and `-` the words of one. */
  weekdays: string;
  months: string;
  numbers: string;
  /** Regular expressions for the parts of a time to come, folded and without apostrophes. The first that fits is taken. */
  timeParts: Record<TimePart, string>;
  /** What follows another language's verb when it is used in this one. */
  afterLoanVerb?: string[];
  /** Words that say nothing about which task is meant. */
  stopWords: ReadonlySet<string>;
  /** Every way in which a word could be a stem and an ending. */
  inflections(word: string): Inflection[];
  /** What its ending alone says of a word that is in no phrase. */
  tagByEnding?(word: string): Tag | undefined;
  /** Two words that share a stem are the same word to the finder. */
  stems(word: string): string[];
}

/** `clock` captures the hour, the minutes and "am" or "pm"; `minutes` and `hours` a count; `weekday` and `weekdays` a name. */
export type TimePart =
  | ('clock' | 'noon' | 'midnight' | 'morning' | 'afternoon' | 'evening' | 'night')
  | ('today' | 'tonight' | 'tomorrow' | 'weekday' | 'fromNow')
  | ('every' | 'hourly' | 'daily' | 'weekdays' | 'workdays' | 'weekend')
  | ('minutes' | 'hours' | 'day' | 'week' | 'month' | 'filler');

export interface Inflection {
  stem: string;
  form: Form;
  /** The tags whose words take this ending. */
  of: ReadonlySet<Tag>;
}

/** A noun's case, or whom a verb is about: `third` is "let it retry", `second` is "did you finish", `able` is "can it". */
export type Form = 'plain' | 'object' | 'to' | 'with' | 'from' | 'in' | 'of' | 'second' | 'third' | 'able';

/** What a word or phrase can mean to Devam. Anything without a tag is content. */
export type Tag = Verb | Question | Thing | Grammar | Time | Computed;

type Verb =
  | 'resume' // continue, go back to
  | 'goTo' // switch to, open: as often about code as about tasks
  | 'start' // kick off
  | 'work' // finish, handle
  | 'review'
  | 'inspect' // check, look at: a review only when another agent is to do it
  | 'give' // hand over, pass
  | 'takeOver'
  | 'use'
  | 'choose' // switch to, set: of a model or a mode
  | 'retry'
  | 'try'
  | 'rerun' // restart: usually said of tests and servers
  | 'run'
  | 'stop'
  | 'close'
  | 'mark'
  | 'show'
  | 'create'
  | 'have' // have, let (an agent do something)
  | 'tell' // ask, tell (an agent to do something)
  | 'ask' // ask (an agent whether …)
  | 'remember' // keep in mind, make a note
  | 'runChecks'
  | 'openPr' // open a pull request: the name of Devam's command
  | 'makePr' // create a PR: as often for the agent
  | 'workBacklog'
  | 'stopBacklog'
  | 'fix';

type Question =
  | 'status' // a whole question about the record: where were we
  | 'summary'
  | 'standup'
  | 'weekSummary' // weekly recap: names its own period
  | 'which' // which task
  | 'whichFiles'
  | 'asks' // opens a question about the past or the present
  | 'why'
  | 'whoOrWhen'
  | 'activity' // worked on, going
  | 'changed' // wrote, touched
  | 'pending' // waiting, blocked, running
  | 'finished';

type Thing =
  | 'task'
  | 'thing' // one, bug, work: may stand for a task
  | 'newTask'
  | 'newLabel' // new: asks for a task only as a label, before a colon
  | 'project' // for the whole project
  | 'notYet' // for later: a new task is only written down
  | 'untilGreen'
  | 'issue'
  | 'setting' // model, effort
  | 'both'
  | 'everyone' // any of them, the agents
  | 'message' // my last message
  | 'pointer' // it, this
  | 'here' // the work at hand
  | 'latest'
  | 'previous'
  | 'failed'
  | 'diff'
  | 'changes'
  | 'findings'
  | 'agent'
  | 'theAgent'
  | 'otherAgent'
  | 'reviewer'
  | 'aReview' // the noun: an agent may be asked to do it
  | 'fresh' // a new directory
  | 'same' // the same directory
  | 'scratch' // from scratch
  | 'widget' // button, form: makes "new task" the name of something in the person's own product
  | 'product' // api, key: makes an agent's name that of something in the code
  | 'generic' // tests, code: in every task, so no name for one
  | 'common' // build, search: may name a task, but turns up in any follow-up
  | 'value' // true, null: makes "new:" a line of code
  | 'content'; // looks like Devam's words and is not: background task

type Grammar =
  | 'filler'
  | 'remark' // that failed, looks good: ends a clause and asks for nothing
  | 'verdict' // didn't work: a remark whose subject may be the word before it
  | 'article'
  | 'you'
  | 'speaker' // I, we: what follows is no order
  | 'break' // punctuation, typed or dictated
  | 'to'
  | 'with'
  | 'from'
  | 'in'
  | 'for'
  | 'about' // leads from "task" to its description
  | 'and'
  | 'because'
  | 'not'
  | 'against' // avoid, too early: speaks against a request without a "not"
  | 'proviso' // once, tomorrow, except: a request is not for now, or not as it stands
  | 'wondering' // should we: with a question mark, asks for an opinion
  | 'then'
  | 'after' // after, once (a task is done)
  | 'whenDone' // once that is green: a proviso, or the link to a next step
  | 'mistake' // oops, wrong task, was meant for
  | 'alongside' // in parallel: the present run is to go on
  | 'retraction' // not yet, just kidding
  | 'complaint' // you're, that's: opens a remark on what the agent is doing
  | 'correction' // I meant
  | 'reply' // yes, no: filler beside a request, and a whole message for an agent
  | 'order' // commit, delete: a common verb of an order for the agent
  | 'also'
  | 'again'
  | 'over' // start it over
  | 'instead'
  | 'likeness' // like, same as: a task that is named is only an example
  | 'condition' // if, when, each
  | 'statement' // a verb that states and does not order: is, should
  | 'narrating' // I asked, I'll, tomorrow: tells of a review or a hand-off, and asks for none
  | 'should' // a modal that can carry a request: claude should take over
  | 'wish' // any verb in the third person's imperative: yazsın
  | 'nominal'; // a verb that is also a noun, so that a sentence may go on after it

type Time =
  | 'today'
  | 'yesterday'
  | 'twoDaysAgo'
  | 'dayUnit'
  | 'weekUnit'
  | 'monthUnit'
  | 'weekend'
  | 'partOfDay'
  | 'whileAway' // overnight
  | 'this'
  | 'last' // last week: the one before this
  | 'past' // the past week: up to today
  | 'ago'
  | 'since'
  | 'range';

/** Given by the router, and not listed among a language's phrases. */
type Computed = 'option' | 'literal' | 'number' | 'taskNumber' | 'weekday' | 'month' | 'period';

/** The tags in a list that is separated by white space. */
export const tags = (list: string) => new Set(list.split(/\s+/) as Tag[]);
