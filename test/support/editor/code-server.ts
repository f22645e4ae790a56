import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { codeServer } from '../../../scripts/parts';
import { writeFiles } from '../scratch';
import { until } from '../until';
import { vsix } from './package';
import { writeSignIn } from './sign-in';

const quietSettings = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  // The font decides how many lines a terminal shows. Debian installs this one with Chromium.
  'editor.fontFamily': 'DejaVu Sans Mono, monospace',
  'typescript.disableAutomaticTypeAcquisition': true,
  'chat.disableAIFeatures': true,
  'remote.autoForwardPorts': false,
  'security.workspace.trust.startupPrompt': 'never',
  // On a busy machine a terminal or a webview takes the keyboard late, which would close the next box.
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.hover.delay': 60_000,
  // Puts a terminal's text in the page.
  'terminal.integrated.gpuAcceleration': 'off',
};

/** Of the editor's own extensions, those that Devam or the tests' files meet. The rest only slow a window's start. */
const builtIns =
  `git git-base merge-conflict theme-defaults theme-seti markdown-basics media-preview css javascript json
  json-language-features python`.split(/\s+/);

function linkBuiltIns(directory, names) {
  const all = path.join(codeServer.entry, '../../../lib/vscode/extensions');
  const some = path.join(directory, 'built-ins');
  fs.mkdirSync(some);
  for (const name of names) fs.symlinkSync(path.join(all, name), path.join(some, name));
  writeSignIn(path.join(some, 'sign-in'));
  return some;
}

/** A real VS Code server on loopback, with its profile in `directory` and the packaged extension installed. `isBare` leaves out git and the languages. */
export async function installCodeServer({ directory, environment, settings, asksTrust, isBare }) {
  const env = { ...environment, EXTENSIONS_GALLERY: '{}' };
  const extensions = path.join(directory, 'extensions');
  const base = [
    codeServer.entry,
    `--user-data-dir=${path.join(directory, 'data')}`,
    `--extensions-dir=${extensions}`,
    `--builtin-extensions-dir=${linkBuiltIns(directory, isBare ? ['theme-defaults'] : builtIns)}`,
  ];
  const flags = [
    '--auth=none',
    '--disable-telemetry',
    '--disable-update-check',

    '--disable-getting-started-override',
    '--ignore-last-opened',
    ...(asksTrust ? [] : ['--disable-workspace-trust']),
  ];
  writeFiles(directory, { 'data/User/settings.json': JSON.stringify({ ...quietSettings, ...settings }) });
  await promisify(execFile)(codeServer.node, [...base, '--install-extension', vsix], { env });

  let server;
  /** The same after a restart, since the editor's storage is named after its address. */
  let port = '0';
  return {
    url: () => `http://127.0.0.1:${port}`,

    async start() {
      server = spawn(codeServer.node, [...base, ...flags, `--bind-addr=127.0.0.1:${port}`], {
        env,
        detached: true,
      });
      let output = '';
      for (const stream of [server.stdout, server.stderr]) stream.on('data', (data) => (output += data));
      port = await until(() => /listening on http:\/\/127\.0\.0\.1:(\d+)/.exec(output)?.[1], {
        describe: () => output,
      });
    },

    /** Kills the server and its extension hosts. Keepers are not in its process group. */
    async stop() {
      if (!server || server.exitCode !== null || server.signalCode !== null) return;
      process.kill(-server.pid, 'SIGKILL');
      await once(server, 'exit');
    },
  };
}
