import type { Answer } from '../model/approval';
import { cut } from '../model/text';
import type { ContextUpdate } from './operations';
import type { Spool } from './spool';

/** The most characters of what the person has said since the owner's last update: in all, and of one message. */
const saidLength = { all: 10_000, one: 1500 };

/** What the agent is told besides messages: news of the task, and a reminder of it once its conversation has lost it. */
export class AgentContext {
  private news: { text: string; until: number } | undefined;
  private toldUntil = 0;
  private brief: string | undefined;
  /** The person's words that `brief` does not hold yet, each with the number of its event. */
  private said: { text: string; number: number }[] = [];

  constructor(private readonly spool: Spool) {}

  update({ text, until, reminder }: ContextUpdate): void {
    // An owner that has yet to record the last `told` sends the same news again.
    this.news = text && until > this.toldUntil ? { text, until } : undefined;
    if (!reminder) return;
    this.brief = reminder.text;
    this.said = this.said.filter(({ number }) => number > reminder.recorded);
  }

  takeNews(): string | undefined {
    const { news } = this;
    this.news = undefined;
    if (news) void this.spool.add({ type: 'told', until: (this.toldUntil = news.until) });
    return news?.text;
  }

  /** `spooled` gives the number of the event that tells the owner of these words. */
  noteWords(text: string, spooled: Promise<number>): void {
    const words = { text: cut(text, saidLength.one), number: Infinity };
    if (text) this.said.push(words);
    void spooled.then((number) => (words.number = number));
  }

  noteAnswer(answer: Answer | undefined, spooled: Promise<number>): void {
    if (answer?.decision === 'choose')
      this.noteWords(`I answered: ${answer.choices.flat().join('; ')}`, spooled);
    if (answer?.decision === 'deny' && answer.reason)
      this.noteWords(`I refused, because: ${answer.reason}`, spooled);
  }

  reminder(): string | undefined {
    let room = saidLength.all;
    const items = this.said.map(({ text }) => `- ${text.replace(/\n+/g, '\n  ')}`);
    const latest = items
      .reverse()
      .filter((item) => (room -= item.length + 1) >= 0)
      .reverse();
    const since = latest.length > 0 && `## What I have said since\n\n${latest.join('\n')}`;
    return [this.brief, since].filter(Boolean).join('\n\n') || undefined;
  }
}
