import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { connect } from '../../src/contract/connect';
import { claimOwnership } from '../../src/main/owner';
import { homeAt } from '../../src/platform/paths';
import { agentEnvironment } from '../support/agent-home';
import { startModel } from '../support/model/server';

export const dist = path.join(__dirname, '../../dist');

/** Runs `measure` with an owner in this process, one project, and the pinned agents on the scripted model. */
export async function withRealAgents(measure, settings = undefined) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'devam-bench-')));
  const directory = path.join(root, 'shop');
  fs.mkdirSync(directory);
  const model = await startModel();
  const environment = agentEnvironment({
    home: path.join(root, 'home'),
    modelUrl: model.url,
    directories: [directory],
  });
  const home = homeAt(environment.DEVAM_HOME);
  const log = { info: () => undefined, warn: console.error };
  const owner = await claimOwnership({ home, dist, kind: 'window', log });
  const devam = await connect(home, { channel: 'cli', trusted: true });
  const stopAll = async () => {
    const tasks = await devam.call('task.list', { part: 'all' });
    await Promise.all(tasks.map(({ number }) => devam.call('run.stop', { task: number })));
  };
  try {
    await devam.call('project.open', { folder: directory, environment, settings });
    return await measure({ devam, home, directory, environment, stopAll });
  } finally {
    await stopAll();
    await owner.close();
    model.close();
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
