import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { keeperRecords } from '../../../src/keeper/client/list-keepers';
import { homeAt } from '../../../src/platform/home';
import { endProcessTree, signalProcess } from '../../../src/platform/process-tree';
import { agentEnvironment } from '../agent-home';
import { launchBrowser } from '../browser';
import { startModel } from '../model/server';
import { repository, root, scratch } from '../scratch';
import { installCodeServer } from './code-server';
import { EditorWindow, patience } from './editor-window';

/**
 * The packaged extension in a real VS Code, with the pinned agents on the scripted model, and a repository of `files`
 * as `folder`. Screenshots go to `test-results/<name>`. Everything is ended when the test is.
 */
export async function startEditor(
  name,
  {
    files = undefined,
    settings = {},
    asksTrust = false,
    title = undefined,
    extraEnvironment = {},
    forwardsPorts = false,
  } = {},
) {
  const directory = scratch();
  const folder = repository(files, path.join(directory, 'shop'));
  const model = await startModel({ title });
  const environment = {
    ...agentEnvironment({ home: path.join(directory, 'home'), modelUrl: model.url, directories: [folder] }),
    // Sockets that killed processes leave go with the scratch folder.
    TMPDIR: directory,
    ...extraEnvironment,
  };
  // Codex's spinner sends about 30 frames a second. A starved browser queues them, and the tree's updates behind them.
  fs.appendFileSync(path.join(environment.CODEX_HOME, 'config.toml'), '\n[tui]\nanimations = false\n');
  const home = homeAt(environment.DEVAM_HOME);
  const shots = path.join(root, 'test-results', name);
  fs.rmSync(shots, { recursive: true, force: true });

  const server = await installCodeServer({ directory, environment, settings, asksTrust, forwardsPorts });
  const browser = await launchBrowser();
  const profile = await browser.newContext({
    viewport: { width: 1400, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    reducedMotion: 'reduce',
    // The server would compress the whole editor anew for each window.
    extraHTTPHeaders: { 'accept-encoding': 'identity' },
  });
  profile.setDefaultTimeout(patience * 1000);

  let shotCount = 0;
  const shoot = (page, step) =>
    page.screenshot({ path: path.join(shots, `${String(++shotCount).padStart(2, '0')}-${step}.png`) });

  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') {
      await Promise.allSettled(profile.pages().map((page) => shoot(page, 'failed')));
      fs.cpSync(path.join(directory, 'data/logs'), path.join(shots, 'logs'), { recursive: true });
    }
    await browser.close();
    await server.stop();
    for (const keeper of keeperRecords(home)) {
      signalProcess(keeper.process, 'SIGKILL');
      if (keeper.tree) await endProcessTree(keeper.tree);
    }
    model.close();
  });
  await server.start();

  return {
    folder,
    model,
    home,
    environment,
    /** Where the extension is installed. */
    extension: () =>
      path.join(
        server.extensions,
        fs.readdirSync(server.extensions).find((entry) => entry.startsWith('devam.')),
      ),

    /** Opens another window. `null` opens one with no folder. */
    async open(opened = folder) {
      const page = await profile.newPage();
      await page.goto(`${server.url()}/?${opened ? `folder=${encodeURIComponent(opened)}` : 'ew=true'}`);
      const window = new EditorWindow(page, (step) => shoot(page, step));
      await window.ready();
      return window;
    },

    /** Closes every window, ends the editor, and starts it again with none open. */
    async restart() {
      for (const page of profile.pages()) await page.close();
      await server.stop();
      await server.start();
    },
  };
}
