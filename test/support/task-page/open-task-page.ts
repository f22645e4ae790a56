import path from 'node:path';
import { PageHost } from '../../../src/editor/task-page/page-host';
import { pageHtml } from '../../../src/editor/task-page/page-html';
import { openPage } from '../browser';
import { dist } from '../scratch';
import themes from './themes.json';

/** No server is behind it: every request is answered from `dist`, or recorded as a stray. */
const origin = 'http://127.0.0.1';

/** By the class that VS Code gives a webview's body: the variables of its own four themes that the page reads. */
export const themeNames = Object.keys(themes);

/** The built task page in Chromium, under its own CSP, with the real host between it and a real owner. */
export async function openTaskPage(browser, devam, task, { presence = 'watched', spot = {} } = {}) {
  const { page, complaints } = await openPage(browser, { viewport: { width: 1200, height: 900 } });
  const [actions, strays] = [[], []];
  let drafts = {};
  const host = new PageHost({
    task,
    call: (name, input) => devam.call(name, input),
    drafts: { read: () => drafts, write: (next) => (drafts = next) },
    // As in VS Code, a message is JSON, and one for a page that has gone is dropped.
    post: (message) =>
      page.evaluate((json) => postMessage(JSON.parse(json)), JSON.stringify(message)).catch(() => undefined),
    act: (subject, action) => actions.push(subject === task ? action : { ...action, of: subject }),
    onRecord: () => undefined,
  });
  devam.onEvent((event) => host.hear(event));
  host.setPresence(presence);
  host.reveal(spot);

  await page.exposeFunction('toHost', (json) => host.receive(JSON.parse(json)));
  await page.addInitScript(
    'globalThis.acquireVsCodeApi = () => ({ postMessage: (sent) => void toHost(JSON.stringify(sent)), setState() {} })',
  );
  await page.route('**/*', (route) => {
    const url = route.request().url();
    const file = url.replace(`${origin}/`, '');
    if (file.startsWith('task-page.')) return route.fulfill({ path: path.join(dist, 'webview', file) });
    if (file === '')
      return route.fulfill({
        contentType: 'text/html',
        body: pageHtml({ script: 'task-page.js', style: 'task-page.css', origin }),
      });
    strays.push(url);
    return route.abort();
  });

  const setTheme = (name) =>
    page.evaluate(
      ([name, variables]) => {
        document.documentElement.style.cssText = Object.entries(variables)
          .map((pair) => pair.join(':'))
          .join(';');
        document.body.className = document.body.dataset.vscodeThemeKind = name;
      },
      [name, themes[name]],
    );
  const load = async () => {
    await page.goto(origin);
    await setTheme('vscode-dark');
  };
  await load();
  return {
    page,
    host,
    actions,
    strays,
    complaints,
    setTheme,
    reload: load,
    button: (name, within = page) => within.getByRole('button', { name }),
  };
}
