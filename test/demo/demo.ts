// `npm run demo`: a sample repository in code-server, with the pinned agents on the scripted model. It needs no account.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { serveEditor } from '../../scripts/open-editor';
import { homeAt } from '../../src/platform/paths';
import { agentEnvironment } from '../support/agent-home';
import { startModel } from '../support/model/server';
import { commitAll, writeFiles } from '../support/repository';
import { stopKeepers } from '../support/stop-keepers';
import { sampleFiles, scriptSample } from './sample';

const settings = {
  'window.title': 'Devam demo · real agents, scripted model',
  'workbench.startupEditor': 'readme',
  'security.workspace.trust.enabled': false,
  'chat.disableAIFeatures': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'devam.claude.arguments': ['--allowedTools', 'Bash(printf:*)'],
};

async function demo() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-demo-')));
  const folder = path.join(root, 'shop');
  commitAll(folder, sampleFiles);
  const model = await startModel({ title: 'Login redirect' });
  scriptSample(model);
  const environment = agentEnvironment({
    home: path.join(root, 'home'),
    modelUrl: model.url,
    directories: [folder],
  });
  const profile = path.join(root, 'editor');
  writeFiles(profile, { 'data/User/settings.json': JSON.stringify(settings) });
  try {
    console.log(
      'The demo runs the real Claude Code and Codex on a scripted model. Nothing leaves this machine.',
    );
    process.exitCode = await serveEditor({ folder, environment, profile, port: process.env.PORT ?? '0' });
  } finally {
    await stopKeepers(homeAt(environment.DEVAM_HOME));
    model.close();
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

demo().catch((error) => {
  console.error(`The demo could not start. ${error.message}`);
  process.exitCode = 1;
});
