import { expect } from 'vitest';
import { accessibilityFaults, openPage, screenshot } from './browser';

const phoneSize = {
  viewport: { width: 390, height: 844 },
  isMobile: true,
  hasTouch: true,
};

/**
 * The web page in a person's hands, paired through `url` (from `devam pair`). `options` are Playwright's for a
 * context, and default to a phone's. Every step waits for what it needs to appear.
 */
export async function openPhone(browser, url, { name = 'Phone', options = phoneSize as object } = {}) {
  const { page, complaints } = await openPage(browser, options);
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const reply = page.getByRole('region', { name: 'Devam’s reply' });
  const summary = () => reply.locator('.reply-summary').innerText();

  const phone = {
    page,
    complaints,
    button,
    reply,
    box: page.getByRole('textbox', { name: 'Say something' }),

    /** Waits until `text` is on the screen. */
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),

    /** Waits until the header says `Online` or `Unreachable`. */
    reaches: (state) => page.getByRole('banner').getByRole('status').filter({ hasText: state }).waitFor(),

    /** Nothing for axe to say, nothing wider than the screen, and a picture to look at. */
    async inspect(name) {
      await screenshot(page, `web-${name}`);
      expect(await accessibilityFaults(page), name).toEqual([]);
      const spills = () =>
        [...document.querySelectorAll('html, .panes, .pane')].some(
          (each) => each.scrollWidth > each.clientWidth,
        );
      expect(await page.evaluate(spills), name).toBe(false);
    },

    /** Keeps the page's calls of an operation from leaving, until the function that it resolves to is called. */
    async delay(operation) {
      let resolve;
      const promise = new Promise((done) => (resolve = done));
      await page.route(`**/api/call/${operation}`, (route) => promise.then(() => route.fallback()));
      return resolve;
    },

    goHome: () =>
      page
        .getByRole('banner')
        .getByRole('link', { name: /^Devam/ })
        .click(),

    openTask: (task) =>
      page
        .getByRole('navigation')
        .getByRole('link', { name: new RegExp(`^#${task} `) })
        .click(),

    /** Returns the reply's first line. `agent` and `project` are names as the page shows them. */
    async newTask(prompt, { agent = undefined, project = undefined } = {}) {
      await page.getByRole('link', { name: 'New task' }).click();
      await page.getByLabel('What should it do?').fill(prompt);
      if (project) await page.getByRole('combobox', { name: 'Project' }).selectOption({ label: project });
      if (agent) await page.getByRole('combobox', { name: 'Agent' }).selectOption({ label: agent });
      await button('Start').click();
      return summary();
    },

    /** Says `words` in the box, and returns the reply's first line. */
    async say(words) {
      if (await reply.isVisible()) await button('Close', reply).click();
      await phone.box.fill(words);
      await button('Send').click();
      return summary();
    },

    /** Taps one of the choices of a question, and returns the first line of the reply that follows. */
    async choose(label) {
      const choice = reply.getByRole('button', { name: label });
      await choice.click();
      await choice.waitFor({ state: 'detached' });
      return summary();
    },

    /** The approval card that shows `command`. */
    approval: (command) => page.getByRole('group').filter({ has: page.locator('pre', { hasText: command }) }),

    /** Allows it, and waits until the agent has taken the answer. */
    async allow(command) {
      await button('Allow once', phone.approval(command)).click();
      await phone.approval(command).waitFor({ state: 'detached' });
    },
  };

  await page.goto(url);
  await page.getByLabel('Name of this device').fill(name);
  await button('Pair').click();
  await phone.reaches('Online');
  return phone;
}
