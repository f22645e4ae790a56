import {
  env,
  QuickPickItemKind,
  ThemeIcon,
  UIKind,
  window,
  type QuickInputButton,
  type QuickPickItem,
} from 'vscode';
import { dotted } from '../../model/text';
import { t } from './labels';
import type { ErrorReporter } from './notifications';
import type { WindowState } from './window-state';

export type Button = QuickInputButton & { run: () => unknown };

interface Question<Row> {
  title: string;
  placeholder?: string;
  buttons?: Button[];
  rows: Row[] | Promise<Row[]>;
  needsText?: boolean;
}

/**
 * A quick pick in which the person writes a message. Its rows are ranked by the caller, not filtered. What is typed
 * is kept until it has been sent, and so are the line breaks of a paste, which the box itself shows as spaces.
 */
export class DraftBox<Row extends QuickPickItem> {
  readonly pick = window.createQuickPick<Row>();

  /** What was typed, with its line breaks. */
  text: string;

  private title = '';
  private buttons: Button[] = [];
  private unreadPaste = false;
  private accepting = false;
  private sent = false;
  private rowsAreDrawn = false;

  constructor(
    private readonly services: { windowState: WindowState; errors: ErrorReporter },
    protected readonly draft: string,
    initial = '',
  ) {
    this.text = services.windowState.get('drafts')[draft] ?? initial;
    // Otherwise the editor lifts a row that quotes the typed text above better ones. `sortByLabel` is missing from its typings.
    Object.assign(this.pick, { sortByLabel: false });
    this.pick.value = flatten(this.text);
    this.pick.onDidChangeValue((value) => this.edited(value));
    this.pick.onDidChangeActive(([active]) => {
      this.rowsAreDrawn ||=
        active === this.pick.items.find(({ kind }) => kind !== QuickPickItemKind.Separator);
    });
    this.pick.onDidTriggerButton((pressed) => {
      Promise.resolve((pressed as Button).run()).catch(this.fail);
    });
    this.pick.onDidHide(() => {
      this.keep(this.sent ? '' : this.text);
      this.pick.dispose();
    });
  }

  /**
   * The chosen row, once VS Code has drawn the current list (it then makes the first row active). It reports a choice by
   * position, so one made in the previous list would otherwise pick a row that the person never saw.
   */
  get chosen(): Row | undefined {
    return this.rowsAreDrawn ? this.pick.selectedItems[0] : undefined;
  }

  head(title = this.title, buttons = this.buttons): void {
    this.title = title;
    this.buttons = buttons;
    const lines = this.text.split('\n').length;
    const keepLines = button('newline', t`Keep the Pasted Line Breaks`, () => this.readPaste());
    // It comes last, as the editor reports a click by position, and one may be on its way.
    const shown = [...buttons, ...(this.unreadPaste ? [keepLines] : [])];
    // The editor loses a click on a button that it is drawing again.
    const namesOf = (list: readonly QuickInputButton[]) => list.map(({ tooltip }) => tooltip).join();
    if (namesOf(shown) !== namesOf(this.pick.buttons)) this.pick.buttons = shown;
    this.pick.title = dotted(
      title,
      lines > 1 && t`${lines} lines`,
      this.unreadPaste && t`pasted lines are joined unless you press ↵ here`,
    );
  }

  /** The first row is the one that Enter takes. */
  list(rows: Row[]): void {
    this.rowsAreDrawn = false;
    this.pick.items = rows.map((row) => ({ ...row, alwaysShow: true }));
    this.pick.busy = false;
  }

  /** Shows fixed rows. Enter closes the box and sends to the active one, after which the draft is forgotten. */
  ask(
    { title, placeholder, buttons, rows, needsText }: Question<Row>,
    send: (row: Row) => Promise<unknown>,
  ): void {
    this.head(title, buttons);
    this.pick.placeholder = placeholder;
    this.pick.busy = true;
    Promise.resolve(rows).then((found) => this.list(found), this.fail);
    this.onAccept(async () => {
      if (needsText && !this.text.trim()) {
        this.head(t`${title}: type what is to be done first`);
        return;
      }
      const [selected] = this.pick.selectedItems;
      this.pick.hide();
      // Enter may come before the rows do. A failure to list them has been shown already.
      const row = selected ?? (await Promise.resolve(rows).catch(() => []))[0];
      if (!row) return;
      await send(row);
      this.markSent();
    });
    this.pick.show();
  }

  /** Calls `accept` on Enter, once at a time. Its failure closes the box and keeps the draft. */
  onAccept(accept: () => Promise<void>): void {
    this.pick.onDidAccept(() => {
      if (this.accepting) return;
      this.accepting = true;
      accept()
        .catch(this.fail)
        .finally(() => (this.accepting = false));
    });
  }

  readonly fail = (error: unknown): void => {
    this.pick.hide();
    this.services.errors.show(error);
  };

  /** Forgets the draft, unless another has been begun meanwhile. */
  markSent(): void {
    this.sent = true;
    if (this.services.windowState.get('drafts')[this.draft] === this.text) this.keep('');
  }

  protected keep(text: string): void {
    const drafts = Object.entries({ ...this.services.windowState.get('drafts'), [this.draft]: text });
    this.services.windowState.set('drafts', Object.fromEntries(drafts.filter(([, kept]) => kept)));
  }

  private edited(value: string): void {
    const { text, inserted } = insertion(this.text, value);
    this.text = text;
    this.keep(text);
    const mayHaveLines = inserted.trim().includes(' ');
    // A browser asks before it lets the clipboard be read, so there it is read only on request.
    if (mayHaveLines && env.uiKind === UIKind.Desktop) this.services.errors.quietly(this.readPaste());
    else this.unreadPaste = value !== '' && (this.unreadPaste || mayHaveLines);
    this.head();
  }

  private async readPaste(): Promise<void> {
    const pasted = await env.clipboard.readText();
    this.text = withLinesOf(pasted, this.text);
    this.unreadPaste = false;
    this.head();
  }
}

export function button(icon: string, tooltip: string, run: () => unknown): Button {
  return { iconPath: new ThemeIcon(icon), tooltip, run };
}

/** `text` as a one-line box shows it. It keeps its length, so that places in the two agree. */
export function flatten(text: string): string {
  return text.replaceAll('\n', ' ');
}

/** Applies the edit that turned the box's text into `value` to `text`, which still has its line breaks. */
export function insertion(text: string, value: string): { text: string; inserted: string } {
  const flat = flatten(text);
  const shorter = Math.min(flat.length, value.length);
  let start = 0;
  while (start < shorter && flat[start] === value[start]) start++;
  let end = 0;
  while (end < shorter - start && flat.at(-1 - end) === value.at(-1 - end)) end++;
  const inserted = value.slice(start, value.length - end);
  return { text: text.slice(0, start) + inserted + text.slice(text.length - end), inserted };
}

/** `text` with the line breaks of `pasted` put back, if it holds that paste. */
export function withLinesOf(pasted: string, text: string): string {
  const lines = pasted.replace(/\r\n?/g, '\n').trim();
  const at = flatten(text).lastIndexOf(flatten(lines));
  return at < 0 ? text : text.slice(0, at) + lines + text.slice(at + lines.length);
}

/** Whether the edit from `before` to `after` kept next to nothing. A letter or two may match by chance. */
export function isRewritten(before: string, after: string): boolean {
  return after.length - insertion(before, flatten(after)).inserted.length < Math.min(3, before.length);
}
