import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Client } from '../../../src/contract/client';
import { keeperRecords } from '../../../src/keeper/folder';
import { isBusy } from '../../../src/model/session';
import { newId } from '../../../src/platform/ids';
import { homeAt } from '../../../src/platform/paths';
import { endProcessTree, signalProcess } from '../../../src/platform/processes';
import { agentEnvironment } from '../agent-home';
import { launchBrowser } from '../launch-browser';
import { startModel } from '../model/server';
import { repository, root } from '../scratch';
import { until } from '../until';
import { installCodeServer } from './code-server';
import { EditorWindow, patience } from './editor-window';

export type Editor = Awaited<ReturnType<typeof startEditor>>;

/**
 * The packaged extension in a real VS Code at a laptop's size, with the pinned agents on the scripted model, and a
 * repository of `files` as `folder`. Screenshots go to `test-results/<name>`. Whoever starts it closes it.
 */
export async function startEditor(
  name,
  {
    files = undefined,
    settings = {},
    asksTrust = false,
    isBare = false,
    title = undefined,
    extraEnvironment = {},
  } = {},
) {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-test-')));
  const folder = repository(files, path.join(directory, 'shop'));
  const model = await startModel({ title });
  const environment = {
    ...agentEnvironment({ home: path.join(directory, 'home'), modelUrl: model.url, directories: [folder] }),
    // Sockets that killed processes leave go with the scratch folder.
    TMPDIR: directory,
    ...extraEnvironment,
  };
  const home = homeAt(environment.DEVAM_HOME);
  const logs = path.join(directory, 'data/logs');
  const shots = path.join(root, 'test-results', name);
  fs.rmSync(shots, { recursive: true, force: true });

  const [server, browser] = await Promise.all([
    installCodeServer({ directory, environment, settings, asksTrust, isBare }),
    launchBrowser(),
  ]);
  const profile = await browser.newContext({
    viewport: { width: 1280, height: 720 },
    permissions: ['clipboard-read', 'clipboard-write'],
    reducedMotion: 'reduce',
    // The server would compress the whole editor anew for each window.
    extraHTTPHeaders: { 'accept-encoding': 'identity' },
  });
  profile.setDefaultTimeout(patience * 1000);
  await server.start();

  let shotCount = 0;
  const shoot = (page, step) =>
    page.screenshot({ path: path.join(shots, `${String(++shotCount).padStart(2, '0')}-${step}.png`) });

  let client: Client;
  /** Calls the owner as the command line would, whichever window that is. */
  const call: Client['call'] = (operation, input) =>
    (client ??= new Client({ home, caller: () => ({ channel: 'cli', trusted: true }) })).call(
      operation,
      input,
    );
  const runsOf = async (task) => (await call('task.summary', { task })).runs;

  return {
    folder,
    model,
    home,
    logs,
    environment,
    browser,
    call,
    runsOf,
    read: (file) => fs.readFileSync(path.join(folder, file), 'utf8'),

    /** Opens another window. `null` opens one with no folder. */
    async open(opened = folder, language = undefined) {
      const page = await profile.newPage();
      // What a language pack sets. None can be installed offline, so the editor's own words stay English.
      if (language) await page.addInitScript(`globalThis._VSCODE_NLS_LANGUAGE = '${language}'`);
      await page.goto(`${server.url()}/?${opened ? `folder=${encodeURIComponent(opened)}` : 'ew=true'}`);
      const window = new EditorWindow(page, (step) => shoot(page, step));
      await window.ready();
      return window;
    },

    /** Kills the server with its extension hosts, does what happens `meanwhile`, and brings `window` back. */
    async restart(window: EditorWindow, meanwhile) {
      const address = window.page.url();
      await server.stop();
      await window.page.goto('about:blank');
      await meanwhile();
      await server.start();
      await window.page.goto(address);
      await window.ready();
    },

    /** Starts a task from outside the window, under a title that its agent does not replace. Returns its number. */
    async begin(title, prompt, agent) {
      const { task } = await call('task.create', { id: newId(), directory: folder, prompt, agent });
      await call('task.rename', { task, title });
      return task;
    },

    /** The number of the open task that was worked on last, once there is one. */
    latestTask: () => until(async () => (await call('task.list', { part: 'recent' }))[0]?.number),

    /** Waits until the owner has settings with this default, and so the rest of that change to them. */
    hasDefaultAgent: (id) =>
      until(async () => (await call('agent.list', { directory: folder }))[0].id === id),

    /** Waits until a run has finished this many turns, and has nothing more to do. */
    finished: (task, run, turns) =>
      until(
        async () => {
          const { turnCount, standing } = (await runsOf(task))[run - 1];
          return turnCount === turns && !isBusy(standing) && standing !== 'waiting';
        },
        { seconds: patience, everyMs: 150, describe: async () => JSON.stringify(await runsOf(task)) },
      ),

    /** Saves what every window shows, and the editor's logs. */
    async saveEvidence() {
      await Promise.allSettled(profile.pages().map((page) => shoot(page, 'failed')));
      fs.cpSync(logs, path.join(shots, 'logs'), { recursive: true });
    },

    async close() {
      client?.close();
      await browser.close();
      await server.stop();
      for (const keeper of keeperRecords(home)) {
        signalProcess(keeper.process, 'SIGKILL');
        if (keeper.tree) await endProcessTree(keeper.tree);
      }
      model.close();
      fs.rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
