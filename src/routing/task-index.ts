/** What the router knows of a task. */
export interface TaskCard {
  number: number;
  projectId: string;
  projectName: string;
  title: string;
  formerTitles: string[];
  goal: string;
  status: 'open' | 'done' | 'archived';
  runs: {
    number: number;
    agent: string;
    role: 'work' | 'review';
    failed: boolean;
    /** When its turns took place, in epoch milliseconds. */
    times: number[];
    prompts: string[];
    files: string[];
  }[];
}

export class TaskIndex {
  readonly cards = new Map<number, TaskCard>();

  put(card: TaskCard): void {
    this.cards.set(card.number, card);
  }

  remove(number: number): void {
    this.cards.delete(number);
  }
}
