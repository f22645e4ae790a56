import path from 'node:path';
import { expect, test } from 'vitest';
import { environmentToResume } from '../../../src/work/runs/environment-to-resume';
import { scratch, writeFiles } from '../../support/scratch';

const providerId = '0198c1de-7a10-7000-8000-000000000001';

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR', `projects/shop/${providerId}.jsonl`],
  ['codex', 'CODEX_HOME', `sessions/2026/03/10/rollout-2026-03-10T09-00-00-${providerId}.jsonl`],
])('%s resumes in the config folder that holds the conversation', async (agent, variable, transcript) => {
  const HOME = scratch();
  writeFiles(HOME, { [`work/${transcript}`]: '', [`.${agent}/${transcript}`]: '' });
  const resuming = (folder, environment) =>
    environmentToResume(
      { agent, directory: HOME },
      { providerId, configDirectory: path.join(HOME, folder) },
      environment,
    );
  const atWork = { HOME, [variable]: path.join(HOME, 'work') };

  expect(await resuming('work', { HOME })).toEqual(atWork);
  expect(await resuming(`.${agent}`, atWork)).toEqual({ HOME });
  expect(await resuming('gone', atWork)).toEqual(atWork);
});
