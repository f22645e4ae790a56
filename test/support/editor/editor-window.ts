import type { Page } from 'playwright-core';
import { until } from '../until';

/** Seconds before a wait fails. Lower it while writing a test, to see a failure sooner. */
export const patience = Number(process.env.DEVAM_TEST_PATIENCE ?? 60);

const keys = { 'New Task': 'Control+Alt+N', 'Continue Task': 'Control+Alt+K' };

const plain = (text) => text.replaceAll('\u00a0', ' ');
const holds = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));

/** One window, as a person uses it. The getters give locators; every method waits for what it needs. */
export class EditorWindow {
  private trusted = false;

  constructor(
    readonly page: Page,
    /** Saves a numbered screenshot of this step. */
    readonly shot: (step: string) => Promise<unknown>,
  ) {}

  get box() {
    return this.page.locator('.quick-input-widget');
  }

  get input() {
    return this.box.locator('.quick-input-box input');
  }

  get choices() {
    return this.box.locator('.monaco-list-row');
  }

  /** The choices that match what was typed. Those of the list before it have nothing highlighted. */
  get matches() {
    return this.choices.filter({ has: this.page.locator('.highlight') });
  }

  get sideBar() {
    return this.page.locator('.part.sidebar');
  }

  get panel() {
    return this.page.locator('.part.panel');
  }

  get activeTab() {
    return this.page.locator('.part.editor .tab.active');
  }

  get status() {
    return this.page.locator('.part.statusbar');
  }

  get terminal() {
    return this.page.locator('.terminal-wrapper.active .xterm-rows');
  }

  get editor() {
    return this.page.locator('.part.editor .editor-instance');
  }

  get toasts() {
    return this.page.locator('.notifications-toasts .notification-list-item');
  }

  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  /** The comment threads that are unfolded. */
  get threads() {
    return this.editor.locator('.review-widget:visible');
  }

  get taskPage() {
    return this.page
      .frameLocator('iframe.webview.ready:visible')
      .frameLocator('#active-frame')
      .locator('body');
  }

  async ready() {
    await this.page.locator('.activitybar a.action-label[aria-label^="Devam"]').waitFor({ timeout: 120_000 });
    // With no graphics card, one spinning icon keeps a whole core busy.
    await this.page.addStyleTag({
      content: '*, *::before { animation: none !important; } .progress-bit { opacity: 0 !important; }',
    });
  }

  /** Waits until `part` shows each of `wanted`, a string or a pattern, and returns its text. */
  async sees(part, ...wanted) {
    const read = async () => plain((await part.allInnerTexts()).join('\n'));
    let text = '';
    await until(async () => ((text = await read()), wanted.every((each) => holds(text, each))), {
      seconds: patience,
      // Each look lays the whole window out.
      everyMs: 100,
      describe: () => `Wanted ${wanted.join(' and ')} in:\n${text}`,
    });
    return text;
  }

  /** Runs a command from the palette. */
  async command(title) {
    await this.page.keyboard.press('F1');
    await this.box.locator('input[placeholder^="Type the name of a command"]').fill(`>${title}`);
    await this.matches
      .filter({ has: this.page.getByText(title, { exact: true }) })
      .first()
      .click();
  }

  /** Trusts the workspace, unless it is trusted already. */
  async trust() {
    const restricted = this.status.getByRole('button', { name: /^Restricted Mode/ });
    if (this.trusted) return;
    this.trusted = true;
    await restricted.click();
    await this.page
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await restricted.waitFor({ state: 'hidden' });
    await this.page.keyboard.press('Escape');
  }

  async tidyUp() {
    await this.command('View: Close All Editors');
    await this.command('Notifications: Clear All Notifications');
  }

  /** Clicks a terminal's tab in the panel, then into the terminal. */
  async showTerminal(name) {
    const tab = this.panel.locator('.tabs-list .monaco-list-row', { hasText: name }).last();
    await tab.click({ position: { x: 30, y: 10 } });
    await this.panel
      .locator(`.terminal-wrapper.active textarea[aria-label*="${name}"]`)
      .waitFor({ state: 'attached' });
    await this.terminal.click({ position: { x: 5, y: 5 }, force: true });
  }

  async openView() {
    if (await this.sideBar.getByRole('heading', { name: /^Devam/ }).isVisible()) return;
    // Forced, since its badge may lie over it.
    await this.page.locator('.activitybar a.action-label[aria-label^="Devam"]').click({ force: true });
  }

  /** A row of the tree, by its accessible name. */
  row(name) {
    return this.sideBar.getByRole('treeitem', { name }).first();
  }

  /** Clicks a task's row, which opens its page, and runs a command from the palette. */
  async commandOn(rowName, command) {
    await this.row(rowName).click({ position: { x: 80, y: 10 } });
    // A page that is still loading takes the keyboard, and drops the keys.
    await this.sees(this.taskPage, new RegExp(`${/#\d+/.exec(rowName.source)[0]}\\s`), 'Goal');
    await this.command(`Devam: ${command}`);
  }

  /** Chooses from a row's context menu. Each further title is in the submenu of the one before. */
  async menu(rowName, ...titles) {
    await this.row(rowName).click({ button: 'right', position: { x: 80, y: 10 } });
    for (const name of titles) {
      await this.page.getByRole('menuitem', { name, exact: true }).hover();
      await this.page.keyboard.press('Enter');
    }
  }

  /** Opens one of Devam's boxes and types into it. */
  async write(command, title, text) {
    await (keys[command] ? this.page.keyboard.press(keys[command]) : this.command(`Devam: ${command}`));
    await this.box.locator('.quick-input-title', { hasText: title }).waitFor();
    await this.input.fill(text);
  }

  /** Whether the first `word` of a label in the side bar is drawn whole, and not cut off by its edge. */
  async isUnclipped(label, word) {
    const end = await label.evaluate((element, length) => {
      const range = new Range();
      range.setStart(element.firstChild, 0);
      range.setEnd(element.firstChild, length);
      return range.getBoundingClientRect().right;
    }, word.length);
    const { x, width } = await this.sideBar.boundingBox();
    return end < x + width;
  }

  async newTask(prompt, agent) {
    await this.write('New Task', 'New Task in', prompt);
    await this.choose(agent);
  }

  async chooseWhen(choice) {
    await this.box.getByRole('button', { name: 'When and Where' }).click();
    await this.sees(this.choices, 'Again and again');
    await this.choose(choice);
  }

  /** Says words in Continue Task. It presses Enter once the first row says `reading`. */
  async say(words, reading) {
    await this.write('Continue Task', 'Continue Task', words);
    await this.sees(this.choices.first(), reading);
    await this.input.press('Enter');
  }

  async choose(label) {
    await this.choices.filter({ hasText: label }).first().click();
  }

  /** Presses a button of the notification that says `text`. */
  async answer(text, button) {
    await this.toasts.filter({ hasText: text }).getByRole('button', { name: button, exact: true }).click();
  }

  /** Presses a button of the dialog, once it says `text`. */
  async confirm(text, button) {
    await this.dialog.filter({ hasText: text }).getByRole('button', { name: button, exact: true }).click();
  }

  /** The editor drops a click on a row that it is redrawing, so this looks for the child and clicks again. */
  async unfold(rowName, childName) {
    const row = this.row(rowName);
    await until(async () => {
      const folded = (await row.getAttribute('aria-expanded')) === 'false';
      if (folded) await row.locator('.monaco-tl-twistie').click();
      await this.row(childName).waitFor({ timeout: 3000 });
      return true;
    });
  }

  /** `place` is a file's name, perhaps with `:line:column`. */
  async openFile(place) {
    const [name] = place.split(':');
    await this.command('Go to File...');
    await this.box.locator('input[placeholder^="Search files"]').fill(place);
    await this.matches
      .filter({ has: this.page.locator('.label-name').getByText(name, { exact: true }) })
      .first()
      .click();
    await this.sees(this.activeTab, name);
    // The tab comes before the keyboard does.
    await this.editor.locator('.monaco-editor.focused').waitFor();
  }

  thread(text) {
    return this.threads.filter({ hasText: text });
  }

  async pressInThread(text, button) {
    await this.thread(text).getByRole('button', { name: button, exact: true }).click();
  }

  /** Comments on the changed line of the diff that holds `code`. */
  async comment(code, text) {
    // A hover offers a comment only once the editor knows which lines take one.
    await this.editor.locator('.editor.modified .comment-range-glyph').first().waitFor({ state: 'attached' });
    await this.editor
      .locator('.editor.modified .view-line', { hasText: code })
      .hover({ position: { x: 5, y: 5 } });
    const glyph = await this.editor.locator('.comment-range-glyph.line-hover').boundingBox();
    await this.page.mouse.click(glyph.x + glyph.width / 2, glyph.y + glyph.height / 2);
    const draft = this.thread('Add Finding');
    await draft.locator('.comment-form .monaco-editor').click();
    await this.page.keyboard.insertText(text);
    await draft.getByRole('button', { name: 'Add Finding' }).click();
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async paste(text) {
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.input.press('Control+V');
  }

  /** Pastes a small picture where the keyboard is. */
  async pasteImage() {
    await this.page.evaluate(async () => {
      const canvas = new OffscreenCanvas(40, 40);
      canvas.getContext('2d').fillRect(0, 0, 20, 20);
      await navigator.clipboard.write([new ClipboardItem({ 'image/png': await canvas.convertToBlob() })]);
    });
    await this.page.keyboard.press('Control+V');
  }

  /** Drops a file from outside the editor on the text in front, with Shift held. */
  async dropFile(name, text) {
    const lines = this.editor.locator('.view-lines');
    const { x, y } = await lines.boundingBox();
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text },
    );
    const event = { dataTransfer, shiftKey: true, clientX: x + 600, clientY: y + 40 };
    for (const type of ['dragenter', 'dragover', 'drop']) await lines.dispatchEvent(type, event);
  }

  async reload() {
    const loaded = this.page.waitForEvent('load');
    await this.command('Developer: Reload Window');
    await loaded;
    await this.ready();
  }

  /** The file names in the multi-file diff that are in sight. */
  async changedFiles() {
    return (
      await this.page.locator('.multiDiffEntry:visible .title.modified .label-name').allInnerTexts()
    ).sort();
  }
}
