import axe from 'axe-core';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { launchBrowser } from './launch-browser';
import { root } from './scratch';

let shared;

/** One browser for all the tests of a worker. It ends with the worker. */
export const sharedBrowser = () => (shared ??= launchBrowser());

/**
 * A page in a profile of its own, closed when the test ends. `options` are Playwright's for a context.
 * `complaints` collects uncaught errors and what the console calls an error, a breach of the CSP included.
 */
export async function openPage(browser, options = {}) {
  const profile = await browser.newContext({ reducedMotion: 'reduce', ...options });
  onTestFinished(() => profile.close());
  profile.setDefaultTimeout(60_000);
  // The pages' short pauses (between two reads, after typing, before a new request can be answered) pass ten times as fast.
  await profile.addInitScript(
    '{ const wait = setTimeout; setTimeout = (act, ms, ...rest) => wait(act, ms <= 2000 ? ms / 10 : ms, ...rest); }',
  );
  const page = await profile.newPage();
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  return { page, complaints };
}

/** What axe finds wrong with a page or a frame as it stands, one line for each element. Expect `[]`. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate('"axe" in globalThis'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary.replace(/\s+/g, ' ')}`),
  );
}

/** Saves `test-results/<name>.png`, for a person to look at. */
export async function screenshot(page, name, options = {}) {
  const file = path.join(root, 'test-results', `${name}.png`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  await page.screenshot({ path: file, scale: 'css', ...options });
}
