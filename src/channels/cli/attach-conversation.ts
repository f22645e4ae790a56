import readline from 'node:readline';
import { Client } from '../../contract/client';
import { describeCost, labels } from '../../contract/labels';
import { mergeItems, type ConversationItem } from '../../contract/operations/conversation';
import type { ApprovalSummary, RunSummary } from '../../contract/summaries';
import { counted, type Translator } from '../../i18n/phrase';
import { choicesOf, type Answer } from '../../model/approval';
import { textOf } from '../../model/errors';
import { isBusy } from '../../model/session';
import { dotted, oneLine, visible } from '../../model/text';
import type { ToolCall } from '../../model/transcript';
import { newId } from '../../platform/ids';
import { paint, type Shell } from './shell';

/** Lines shown of one tool call. The task page has the rest. */
const mostLines = { diff: 20, output: 5 };

/**
 * Shows a run that has no terminal, line by line, and sends it what is typed. Resolves when the person leaves or the
 * session ends. Input from a pipe is sent, and the view then lasts until the agent rests or waits.
 */
export async function attachConversation(shell: Shell, task: number, first: RunSummary) {
  const { t, io, installation, language } = shell;
  const named = { task, run: first.number };
  const caller = { channel: 'cli' as const, trusted: true, insideRun: Boolean(io.env.DEVAM_RUN), language };
  const client = new Client({ home: installation.home, caller: () => ({ ...caller, listens: true }) });
  const output = shell.json ? io.stderr : io.stdout;
  const terminal = [io.stdin, output].every(({ isTTY }) => isTTY);
  const printer = new Printer(t);
  const { items, cursor: start } = await client.call('conversation.read', named).catch((error: unknown) => {
    client.close();
    throw error;
  });

  const input = readline.createInterface({ input: io.stdin, output, terminal, prompt: terminal ? '> ' : '' });
  let [run, cursor, inputEnded, hasLeft] = [first, start, false, false];
  let asked: { id: string; answers: Answer[] } | undefined;
  let sending: Promise<unknown> = Promise.resolve();

  function print(lines: string[]): void {
    if (lines.length === 0 || hasLeft) return;
    const text = `${lines.join('\n')}\n`;
    if (!terminal || inputEnded) return void output.write(text);
    // The text takes the place of what is being typed. To redraw that, readline first goes up by as many rows.
    const { rows } = input.getCursorPos();
    readline.moveCursor(output, 0, -rows);
    readline.cursorTo(output, 0);
    readline.clearScreenDown(output);
    output.write(text + '\n'.repeat(rows));
    input.prompt(true);
  }
  const complain = (error: unknown) => print([paint('red', t(textOf(error)))]);

  async function send(text: string): Promise<void> {
    const answer = /^\d+$/.test(text) ? asked?.answers[Number(text) - 1] : undefined;
    if (asked && answer) await client.call('approval.answer', { approval: asked.id, answer });
    else {
      const id = newId();
      if (terminal) printer.echoed.add(id);
      print((await client.call('run.continue', { id, ...named, text })).warnings.map(dim));
    }
  }

  const outcome = new Promise<'ended' | 'detached'>((finish, fail) => {
    /** Prints what the agent did before the run came to stand as it now does, and then leaves. */
    async function leave(how: 'ended' | 'detached'): Promise<void> {
      print(printer.take((await client.call('conversation.read', named)).items));
      finish(how);
    }

    async function look(): Promise<void> {
      const earlier = run;
      const { runs } = await client.call('task.summary', { task });
      run = runs.find(({ number }) => number === named.run) ?? run;
      const waiting = run.standing === 'waiting' ? await client.call('approval.list', {}) : [];
      const approval = waiting.find((each) => each.task === task && each.run === named.run);
      if (approval && approval.id !== asked?.id) print(approvalLines(approval, t));
      asked = approval && { id: approval.id, answers: answersTo(approval, t).map(({ answer }) => answer) };
      if (
        run.detail &&
        run.detail !== earlier.detail &&
        !approval &&
        (run.standing === 'waiting' || !run.launch)
      )
        print([paint('yellow', run.detail)]);
      if (earlier.launch && !run.launch) await leave('ended');
      else if (inputEnded && !isBusy(run.standing)) await leave('detached');
    }

    const inTurn = (action: () => Promise<unknown>) => (sending = sending.then(action).catch(complain));
    client.onEvent((event) => {
      if (event.type === 'changed' && (event.tasks?.includes(task) ?? true)) void inTurn(look);
    });

    // Lines that come at once were pasted, and are one message.
    const typed: string[] = [];
    const sendTyped = () => {
      const text = typed.splice(0).join('\n').trim();
      if (text) void inTurn(() => send(text));
      if (terminal && !inputEnded) input.prompt();
    };
    input.on('line', (line) => typed.push(line) === 1 && setImmediate(sendTyped));
    input.on('SIGINT', () => {
      if (isBusy(run.standing) || run.standing === 'waiting')
        void inTurn(() => client.call('run.interrupt', named));
      else finish('detached');
    });
    input.on('close', () => {
      if (terminal) return finish('detached');
      sendTyped();
      void inTurn(() => ((inputEnded = true), look()));
    });
    if (terminal) io.stdin.on('keypress', (key) => key === '\u001d' && finish('detached'));

    if (terminal)
      print([dim(t`Type a message and press Enter. Ctrl-C interrupts, and Ctrl-D leaves it running.`)]);
    print(printer.take(items));
    if (!first.launch && first.detail) print([paint('yellow', first.detail)]);
    void inTurn(look);
    void (async () => {
      for (;;) {
        const next = await client.call('conversation.next', { ...named, cursor });
        cursor = next.cursor;
        print(printer.take(next.items));
      }
    })().catch(fail);
  });

  return outcome.finally(async () => {
    inputEnded = hasLeft = true;
    input.close();
    if (terminal) output.write('\r');
    await client.call('task.seen', named).catch(() => undefined);
    client.close();
  });
}

const dim = (text: string) => paint('dim', text);

/** Turns items into lines, each once, however often and in whatever pieces they come. */
class Printer {
  /** The ids of messages that are on the screen already, since they were typed here. */
  readonly echoed = new Set<string>();
  /** The items of the latest turn. */
  private items: ConversationItem[] = [];
  private endedTurn = 0;
  /** By item: how many characters of its text were printed, or what was last printed for it. */
  private readonly printed = new Map<string, number | string>();

  constructor(private readonly t: Translator) {}

  take(more: ConversationItem[]): string[] {
    this.items = mergeItems(this.items, more).filter(({ turn }) => turn > this.endedTurn);
    return this.items.flatMap((item, at) => this.linesOf(item, at === this.items.length - 1));
  }

  private linesOf({ id, turn, entry }: ConversationItem, isLast: boolean): string[] {
    const { t } = this;
    const before = this.printed.get(id);
    const once = (state: string, lines: () => string[]) => {
      this.printed.set(id, state);
      return before === state ? [] : lines();
    };
    switch (entry.type) {
      case 'text':
      case 'thought': {
        // The last line of what is still coming waits for its end.
        const [from, to] = [
          Number(before ?? 0),
          isLast ? entry.text.lastIndexOf('\n') + 1 : entry.text.length,
        ];
        if (to <= from) return [];
        this.printed.set(id, to);
        const text = entry.text.slice(from, to).replace(/\r$/gm, '').replace(/\n$/, '');
        return [entry.type === 'text' ? visible(text) : dim(text)];
      }
      case 'message': {
        if (this.echoed.has(entry.message)) return [];
        const files = entry.attachments?.map(({ name }) => `[${name}]`) ?? [];
        const text = [entry.text || (entry.briefed ? t`(the brief)` : ''), ...files].join(' ');
        return once('', () => ['', paint('bold', text.replace(/^/gm, '» '))]);
      }
      case 'tool':
        return entry.status === 'pending' ? [] : once(entry.status, () => toolLines(entry));
      case 'plan':
        return once(JSON.stringify(entry.steps), () =>
          entry.steps.map(
            ({ state, text }) => `  ${{ todo: '☐', doing: '▸', done: '☑' }[state]} ${oneLine(text, 200)}`,
          ),
        );
      case 'notice':
        return once('', () => [paint('yellow', entry.text)]);
      case 'approval':
        return [];
      case 'end': {
        this.endedTurn = turn;
        const cost = describeCost(entry.usage);
        const files = entry.fileCount > 0 && t(counted(entry.fileCount, 'file'));
        const failure = entry.failure ? [paint('red', entry.failure.message)] : [];
        return [...failure, dim(`— ${dotted(t(labels[entry.state]), files, cost && t(cost))}`)];
      }
    }
  }
}

function toolLines({ title, kind, status, output, diffs }: ToolCall): string[] {
  if (status === 'running') return kind === 'execute' ? [dim(`▸ ${oneLine(title, 200)}`)] : [];
  const changes = diffs.flatMap(({ path, added, removed, hunks }) => [
    dim(`  ${path} +${added} −${removed}`),
    ...hunks
      .flatMap(({ lines }) => lines.filter((line) => /^[+-]/.test(line)))
      .slice(0, mostLines.diff)
      .map((line) => paint(line.startsWith('+') ? 'green' : 'red', `  ${line.replace(/\r$/, '')}`)),
  ]);
  const tail = kind === 'execute' || status === 'failed' ? output?.trimEnd().split(/\r?\n/) : undefined;
  return [
    `${status === 'failed' ? paint('red', '✗') : paint('green', '✓')} ${oneLine(title, 200)}`,
    ...(status === 'failed' ? [] : changes),
    ...(tail?.slice(-mostLines.output).map((line) => dim(`  ${line}`)) ?? []),
  ];
}

function answersTo({ ask }: ApprovalSummary, t: Translator): { label: string; answer: Answer }[] {
  const [lone, second] = ask.kind === 'questions' ? ask.questions : [];
  return [
    ...(lone && !second ? lone.options : []).map(({ label }) => ({
      label,
      answer: { decision: 'choose' as const, choices: [[label]] },
    })),
    ...choicesOf(ask).map(({ label, answer }) => ({ label: t(label), answer })),
  ];
}

function approvalLines(approval: ApprovalSummary, t: Translator): string[] {
  return [
    paint('yellow', t`${approval.agentName} asks, in ${approval.directory}`),
    approval.command.replace(/^/gm, '  │ '),
    ...answersTo(approval, t).map(({ label }, at) => `  ${at + 1}. ${oneLine(label, 300)}`),
    dim(t`Type a number to answer.`),
  ];
}
