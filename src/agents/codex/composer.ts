import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentTerminal, ScreenView } from '../adapter';
import { bracketed, screenShows } from '../paste';
import { dialogOn } from './dialog-on';

/**
 * An empty composer does not yet mean rest: Codex draws it before it finds that it must ask about trust or a log-in,
 * and empties it on Enter before it shows that it works.
 */
const steadyMs = 1500;
/** A large paste on a busy machine takes seconds to show. */
const echoMs = 10_000;
/** An Enter that comes sooner is taken as a part of the paste. */
const beforeEnterMs = 300;

/** The input box of a Codex that runs without its app-server, as far as the screen reveals it. */
export class Composer {
  private restingSince: number | undefined;

  /** `onQuestion` is told when a dialog comes, changes or goes. */
  constructor(
    private readonly terminal: AgentTerminal,
    onQuestion: (question: string | undefined) => void,
  ) {
    let asked: string | undefined;
    terminal.onOutput(() => {
      const view = terminal.view();
      this.noteRest(view);
      const question = questionOn(view);
      if (question === asked) return;
      asked = question;
      onQuestion(question);
    });
  }

  busy(): boolean {
    this.noteRest(this.terminal.view());
    return this.restingSince === undefined || Date.now() - this.restingSince < steadyMs;
  }

  obstacle(): string | undefined {
    const state = stateOf(this.terminal.view());
    if (state === 'draft') return "You have unsent text in Codex's terminal. Send it or clear it.";
    return state === 'hidden' ? 'Codex shows a dialog or a menu: answer it in the terminal.' : undefined;
  }

  /** When Codex is idle, Escape begins to rewind the conversation instead. */
  interrupt(): void {
    const view = this.terminal.view();
    if (isWorking(view) || questionOn(view)) this.terminal.write('\x1b');
  }

  /** Says whether Enter was pressed. It is only once the text shows: a dialog would take the Enter as a yes. */
  submit(plainText: string): Promise<boolean> {
    const holds = (state: State) => stateOf(this.terminal.view()) === state;
    return this.terminal.alone(async () => {
      if (!holds('empty')) return false;
      // After a last word such as `@src`, Enter would pick a completion. Codex trims the space.
      this.terminal.write(bracketed(`${plainText} `));
      if (!(await screenShows(this.terminal, () => holds('draft'), echoMs))) return false;
      await sleep(beforeEnterMs);
      if (!holds('draft')) return false;
      this.terminal.write('\r');
      return true;
    });
  }

  private noteRest(view: ScreenView): void {
    const rests = stateOf(view) === 'empty' && !isWorking(view);
    this.restingSince = rests ? (this.restingSince ?? Date.now()) : undefined;
  }
}

const isWorking = ({ lines }: ScreenView) => lines.some((line) => line.includes('esc to interrupt)'));

/** What a dialog that has taken the composer's place asks. */
const questionOn = (view: ScreenView) => (stateOf(view) === 'hidden' ? dialogOn(view.lines) : undefined);

type State = 'empty' | 'draft' | 'hidden';

/** The composer is the last line that starts with `›`, unless that marks a choice in a menu. Its placeholder is dim. */
function stateOf({ lines, solidLines, cursor }: ScreenView): State {
  const top = lines.findLastIndex((line) => line.startsWith('›'));
  const isMenu = lines.slice(top).some((line) => /enter (to )?(confirm|continue|select|submit)/i.test(line));
  if (top < 0 || cursor.row < top || isMenu) return 'hidden';
  const [first = '', second = ''] = solidLines.slice(top);
  const isEmpty = cursor.row === top && /^›?\s*$/.test(first) && /^[\s─]*$/.test(second);
  return isEmpty ? 'empty' : 'draft';
}
