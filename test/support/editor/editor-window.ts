import type { Page } from 'playwright-core';
import { until } from '../until';

/** Seconds before a wait fails. Lower it while writing a test, to see a failure sooner. */
export const patience = Number(process.env.DEVAM_TEST_PATIENCE ?? 60);

const plain = (text) => text.replaceAll('\u00a0', ' ');
const holds = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));

/** One window, as a person uses it. The getters give locators; every method waits for what it needs. */
export class EditorWindow {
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

  get sideBar() {
    return this.page.locator('.part.sidebar');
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
    return this.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame').locator('body');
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
      everyMs: 250,
      describe: () => `Wanted ${wanted.join(' and ')} in:\n${text}`,
    });
    return text;
  }

  /** Runs a command from the palette. It tries again, since a view that is still opening can close the palette. */
  async command(title) {
    await until(async () => {
      await this.page.keyboard.press('F1');
      await this.input.fill(`>${title}`, { timeout: 3000 });
      const row = this.choices.filter({ has: this.page.getByText(title, { exact: true }) });
      await row.first().click({ timeout: 5000 });
      // Left where it is, the pointer would raise a tooltip over whatever opens.
      await this.page.mouse.move(24, 600);
      return true;
    });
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

  async menu(rowName, item) {
    await this.row(rowName).click({ button: 'right' });
    await this.page.getByRole('menuitem', { name: item }).hover();
    await this.page.keyboard.press('Enter');
  }

  /** Opens one of Devam's boxes and types into it. */
  async write(command, title, text) {
    // On a busy machine a webview takes the keyboard back from the palette late, which closes the box.
    await until(async () => {
      await this.command(`Devam: ${command}`);
      await this.sees(this.box.locator('.quick-input-title'), title);
      await this.input.fill(text, { timeout: 3000 });
      return this.input.isVisible();
    });
  }

  async widenSideBar(pixels) {
    const { x, width } = await this.sideBar.boundingBox();
    await this.page.mouse.move(x + width, 500);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width + pixels, 500);
    await this.page.mouse.up();
  }

  async hidePanel() {
    await this.page
      .locator('.part.panel')
      .getByRole('button', { name: /^Hide Panel/ })
      .click();
    await this.page.mouse.move(24, 600);
  }

  async newTask(prompt, agent) {
    await this.write('New Task', 'New Task in', prompt);
    await this.choose(agent);
  }

  /** Says words in Continue Task. With `reading`, waits until the first row says that before Enter. */
  async say(words, reading = undefined) {
    await this.write('Continue Task', 'Continue Task', words);
    if (reading) await this.sees(this.choices.first(), reading);
    await this.page.keyboard.press('Enter');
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
    await this.page.mouse.move(24, 600);
  }

  async openFile(name) {
    await until(async () => {
      await this.page.keyboard.press('Control+P');
      await this.input.fill(name, { timeout: 3000 });
      await this.choices.filter({ hasText: name }).first().click({ timeout: 5000 });
      return true;
    });
  }

  thread(text) {
    return this.threads.filter({ hasText: text });
  }

  async pressInThread(text, button) {
    await this.thread(text).getByRole('button', { name: button, exact: true }).click();
    await this.page.mouse.move(24, 600);
  }

  /** Comments on the changed line of the diff that holds `code`. */
  async comment(code, text) {
    await this.editor
      .locator('.editor.modified .view-line', { hasText: code })
      .hover({ position: { x: 5, y: 5 } });
    const glyph = await this.editor.locator('.comment-range-glyph.line-hover').boundingBox();
    await this.page.mouse.click(glyph.x + glyph.width / 2, glyph.y + glyph.height / 2);
    const draft = this.thread('Add Finding');
    await draft.locator('.comment-form .monaco-editor').click();
    await this.page.keyboard.insertText(text);
    await draft.getByRole('button', { name: 'Add Finding' }).click();
    await this.page.mouse.move(24, 600);
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async paste(text) {
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.page.keyboard.press('Control+V');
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
